package porch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// maxSends bounds the repeats of a write over which Porch stores the render of earlier files.
const maxSends = 4

// Write replaces the files of a draft unless it has changed since it was read, and makes draft what Porch rendered of them.
// The draft cannot be published with these files before they are known to render.
func (s *Store) Write(ctx context.Context, draft *Contents, files krm.Files) error {
	if err := CheckWritable(files); err != nil {
		return err
	}
	sent, err := kptfile.Of(files)
	if err != nil {
		return invalidPackage(draft.Revision.Name, err)
	}
	if showsFailedWrites(draft.Revision) && !record.IsPending(sent) {
		// The digest tells this write's render from that of earlier gated files.
		gated, err := record.Gated(files, v1alpha1.ReasonProgressing, fmt.Sprintf("the variant has yet to check that its changes render (%.12s)", krm.Digest(files)))
		if err != nil {
			return invalidPackage(draft.Revision.Name, err)
		}
		if err := s.renderGated(ctx, draft, gated); err != nil {
			return err
		}
	}
	if err := s.renderGated(ctx, draft, files); err != nil {
		return err
	}
	return s.Accept(ctx, draft)
}

// showsFailedWrites reports whether a write that does not render takes the draft's gates with it.
func showsFailedWrites(draft *porchapi.PackageRevision) bool {
	return draft.Annotations[porchapi.PushOnRenderFailureAnnotation] == "true" || rendersLater(draft)
}

// rendersLater recognises a draft of a v1alpha1 with the option asyncRendering.
func rendersLater(draft *porchapi.PackageRevision) bool {
	return draft.Status.Async == nil && slices.ContainsFunc(draft.Status.Conditions, func(c porchapi.Condition) bool { return c.Type == porchapi.RenderFinishedCondition })
}

// withoutRenderFinished takes out a condition that is about one render, and no part of the package.
func withoutRenderFinished(files krm.Files) (krm.Files, error) {
	if !strings.Contains(files[krm.KptfileName], porchapi.RenderFinishedCondition) {
		return files, nil
	}
	files = files.Clone()
	return files, kptfile.EditIn(files, kptfile.Readiness{RemoveConditions: []string{porchapi.RenderFinishedCondition}}.Apply)
}

// renderGated is render for a draft whose object, on v1alpha2, must be gated before each request.
func (s *Store) renderGated(ctx context.Context, draft *Contents, files krm.Files) error {
	return s.renderAfter(ctx, draft, files, s.gateForWrite)
}

// render has Porch store and render files.
func (s *Store) render(ctx context.Context, draft *Contents, files krm.Files) error {
	return s.renderAfter(ctx, draft, files, func(context.Context, *Contents, *kptfile.Kptfile) error { return nil })
}

func (s *Store) renderAfter(ctx context.Context, draft *Contents, files krm.Files, prepare func(context.Context, *Contents, *kptfile.Kptfile) error) error {
	if err := CheckWritable(files); err != nil {
		return err
	}
	if draft.Revision.Status.Async == nil {
		return s.renderOnV1Alpha1(ctx, draft, files)
	}
	sent, err := kptfile.Of(files)
	if err != nil {
		return invalidPackage(draft.Revision.Name, err)
	}
	for sends := range maxSends {
		before := draft.stored.Spec.Resources
		if err := prepare(ctx, draft, sent); err != nil {
			return err
		}
		if err := s.renderOnV1Alpha2(ctx, draft, files); err != nil {
			return err
		}
		// Changes that the pipeline undoes look the same as a write that Porch overwrote. Only the first happens twice.
		undone := sends == 0 && krm.Equal(draft.Files, before) && !krm.Equal(files, before)
		if isRenderOf(sent, draft.stored) && !undone {
			return stored(contentError(draft.Revision), draft, files)
		}
	}
	return fmt.Errorf("Porch keeps storing other files over the write to %s; does a function edit the Kptfile?", draft.Revision.Name) //nolint:staticcheck // Porch is a name.
}

// stored marks the failure of a render that left the draft with what was sent.
func stored(failure error, draft *Contents, sent krm.Files) error {
	if failure != nil && krm.Equal(draft.Files, sent) {
		return classified{class: ErrStored, cause: failure}
	}
	return failure
}

// isRenderOf notices a write over which Porch has stored the render of earlier files, by what no pipeline changes.
func isRenderOf(sent *kptfile.Kptfile, rendered storedFiles) bool {
	got := rendered.kptfile
	ours := func(annotations map[string]string) map[string]string {
		kept := maps.Clone(annotations)
		maps.DeleteFunc(kept, func(key, _ string) bool { return !strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") })
		return kept
	}
	sameLock := sent.Lock == got.Lock || sent.Lock != nil && got.Lock != nil && *sent.Lock == *got.Lock
	sameGate := record.IsPending(sent) == record.IsPending(got) && sent.Condition(v1alpha1.PendingGate).Message == got.Condition(v1alpha1.PendingGate).Message
	return sameLock && sameGate && maps.Equal(ours(sent.Annotations), ours(got.Annotations)) && !isEmptyPackage(rendered.Spec.Resources)
}

// send writes files on the API that the draft was read from. v1alpha2 would store a write meant for v1alpha1, and never render it.
func (s *Store) send(ctx context.Context, draft *Contents, files krm.Files) (written *porchapi.PackageRevisionResources, _ error) {
	r, read := draft.Revision, draft.stored.PackageRevisionResources
	err := s.alone(r.Namespace, r.Spec.Repository, func() error {
		repository, err := s.Repository(ctx, r.Namespace, r.Spec.Repository)
		if err = cmp.Or(err, checkSameAPI(r, repository)); err != nil {
			return err
		}
		wanted := *read
		wanted.Spec.Resources = files
		written, err = s.api.UpdateResources(ctx, read, &wanted)
		return err
	})
	return written, errorWhile("writing", r.Name, err)
}

func (s *Store) renderOnV1Alpha1(ctx context.Context, draft *Contents, files krm.Files) error {
	later := rendersLater(draft.Revision)
	// What an earlier render said must not vouch for these files.
	sent, err := withoutRenderFinished(keepingComments(draft.stored.Spec.Resources, files))
	if err != nil {
		return invalidPackage(draft.Revision.Name, err)
	}
	written, err := s.send(ctx, draft, sent)
	if errors.Is(err, ErrRender) && showsFailedWrites(draft.Revision) {
		return stored(errors.Join(err, s.readBack(ctx, draft)), draft, files)
	}
	if err != nil {
		return err
	}
	if err := draft.set(draft.Revision, written); err != nil || !later && !rendersLater(draft.Revision) {
		return err
	}
	finished, err := s.await(ctx, draft.Revision, func(r *porchapi.PackageRevision) bool { return rendersLater(r) && !r.Busy() })
	if err != nil {
		return err
	}
	if written, err = s.readAsSeen(ctx, finished); err != nil {
		return err
	}
	return cmp.Or(draft.set(finished, written), stored(contentError(finished), draft, files))
}

// readBack looks at what v1alpha1 kept of a write whose render failed, and tells the cache ahead of the watch.
func (s *Store) readBack(ctx context.Context, draft *Contents) error {
	resources, err := s.Read(ctx, draft.Revision.Namespace, draft.Revision.Name)
	if err != nil {
		return err
	}
	if err = draft.set(draft.Revision, resources); err == nil {
		s.Cache.Observe(draft.Revision, false)
	}
	return err
}

// renderOnV1Alpha2 returns once the render has ended, whether or not it succeeded.
func (s *Store) renderOnV1Alpha2(ctx context.Context, draft *Contents, files krm.Files) error {
	before := draft.Revision
	written, err := s.send(ctx, draft, files)
	if err != nil {
		return err
	}
	requested, err := s.awaitRequest(ctx, before, written.ResourceVersion)
	if err != nil {
		return err
	}
	rendered, err := s.await(ctx, requested, isIdle)
	if err != nil {
		return err
	}
	if renderRequest(rendered) != written.ResourceVersion || rendered.Spec.Lifecycle != porchapi.Draft {
		return errorWhile("writing", before.Name, ErrConflict)
	}
	resources, err := s.Read(ctx, before.Namespace, before.Name)
	if err != nil {
		return err
	}
	return draft.set(rendered, resources)
}

// awaitRequest returns a draft once it shows a later render request than before. Porch makes that
// before it answers the write, but only logs a failure to, so a live read that lacks it is final.
func (s *Store) awaitRequest(ctx context.Context, before *porchapi.PackageRevision, request string) (*porchapi.PackageRevision, error) {
	changed, stop := s.Cache.changesOf(KeyOf(before))
	defer stop()
	for known := before; ; {
		later, err := s.next(ctx, known, changed, 0)
		switch {
		case err != nil || renderRequest(later) != renderRequest(before):
			return later, err
		case later.Status.Async.ObjectVersion == known.Status.Async.ObjectVersion:
			return s.patch(ctx, later, withRenderRequest(later, request))
		}
		known = later
	}
}
