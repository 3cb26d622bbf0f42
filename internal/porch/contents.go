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
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// Contents is a revision with its files. The Store's writes keep it up to date, whether or not they succeed.
type Contents struct {
	Revision *porchapi.PackageRevision
	// Files and Kptfile are the package. Until a draft's first write they are those of the revision that it continues, whatever Porch stores.
	Files   krm.Files
	Kptfile *kptfile.Kptfile
	// Unfinished is true for a draft that needs a write, whatever it holds.
	Unfinished bool

	stored storedFiles
}

// storedFiles are a revision's files as Porch has them.
type storedFiles struct {
	*porchapi.PackageRevisionResources
	kptfile *kptfile.Kptfile
}

// RenderStatus returns what Porch said of the render of the last write, or nil.
func (c *Contents) RenderStatus() *v1alpha1.RenderStatus { return c.stored.Status.RenderStatus }

// set takes the files that Porch has answered with.
func (c *Contents) set(revision *porchapi.PackageRevision, resources *porchapi.PackageRevisionResources) error {
	parsed, err := kptfile.Of(resources.Spec.Resources)
	files, unreadable := withoutRenderFinished(resources.Spec.Resources)
	if err = cmp.Or(err, unreadable); err != nil {
		c.Revision = revision
		return invalidPackage(revision.Name, err)
	}
	c.stored, c.Files, c.Kptfile = storedFiles{resources, parsed}, files, parsed
	if c.Revision = revision; !plan.IsPublished(revision) {
		c.Revision = mirrored(revision, c.stored)
		c.Unfinished = record.IsPending(parsed) || c.Revision.Content() != porchapi.Rendered || awaitsWrite(revision) || isEmptyPackage(c.Files)
	}
	return nil
}

// mirrored returns a draft as Porch shows it beside these files, which saves reading it back: its gates, conditions
// and package annotations follow the Kptfile. On v1alpha2 the gates and the version stay the object's own.
func mirrored(draft *porchapi.PackageRevision, stored storedFiles) *porchapi.PackageRevision {
	if draft.Status.Async == nil && draft.ResourceVersion == stored.ResourceVersion {
		return draft
	}
	shown := draft.DeepCopy()
	if draft.Status.Async == nil {
		shown.ResourceVersion, shown.Spec.ReadinessGates = stored.ResourceVersion, nil
		for _, gate := range stored.kptfile.Gates {
			shown.Spec.ReadinessGates = append(shown.Spec.ReadinessGates, porchapi.ReadinessGate{ConditionType: gate})
		}
	}
	shown.Status.Conditions = nil
	for _, condition := range stored.kptfile.Conditions {
		shown.Status.Conditions = append(shown.Status.Conditions, porchapi.Condition(condition))
	}
	// The files of a draft that has never been written lack the markers that its object has.
	if !isEmptyPackage(stored.Spec.Resources) {
		shown.Spec.PackageMetadata = cmp.Or(shown.Spec.PackageMetadata, &porchapi.PackageMetadata{})
		shown.Spec.PackageMetadata.Annotations = stored.kptfile.Annotations
	}
	return shown
}

// Current returns the package's current revision with its files, for a variant to work on.
// It clears away a draft that Porch could not make, and then fails.
func (r Reader) Current(ctx context.Context, pkg plan.Package) (*Contents, error) {
	if pkg.Open != nil {
		return r.readOpen(ctx, pkg)
	}
	current := pkg.Current()
	// Only a numbered revision is sure never to change.
	if current != pkg.Latest || !r.trustsCache {
		r.store.published.Invalidate(publishedKey(current))
	}
	files, err := r.store.Files(ctx, current)
	if err != nil {
		return nil, err
	}
	contents := &Contents{}
	return contents, contents.set(current, &porchapi.PackageRevisionResources{Spec: porchapi.ResourcesSpec{Resources: files.Clone()}})
}

func (r Reader) readOpen(ctx context.Context, pkg plan.Package) (*Contents, error) {
	s, open := r.store, pkg.Open
	var err error
	switch {
	case open.Busy():
		_, err = s.await(ctx, open, isIdle)
		return nil, cmp.Or(err, errorWhile("reading", open.Name, ErrConflict))
	case open.Content() == porchapi.CreateFailed:
		return nil, &CreateError{open.Name, errors.Join(contentError(open), s.DeleteUnchanged(ctx, open))}
	case open.Status.Async != nil && open.Content() != porchapi.Rendered && !hasPendingGate(open):
		// Somebody else's write failed, or was proposed before its render. Porch would let it be published.
		if open, err = s.Update(ctx, open, gatedForWrite(open, nil)); err != nil {
			return nil, err
		}
	}
	resources, err := s.readAsSeen(ctx, open)
	if errors.Is(err, ErrNotFound) && open.Status.Async != nil {
		return nil, s.deleteIfOutlived(ctx, open, err)
	}
	if err != nil {
		return nil, err
	}
	if len(resources.Spec.Resources) == 0 {
		return nil, cmp.Or(s.DeleteUnchanged(ctx, open), fmt.Errorf("%s was half-made: %w", open.Name, ErrConflict))
	}
	draft := &Contents{}
	if err := draft.set(open, resources); err != nil {
		return nil, err
	}
	return draft, s.showAsCopied(ctx, draft, cmp.Or(pkg.Latest, pkg.Head))
}

// deleteIfOutlived deletes the object of a draft whose files went with an earlier Repository of the same name. It returns the cause.
func (s *Store) deleteIfOutlived(ctx context.Context, draft *porchapi.PackageRevision, cause error) error {
	repository, err := s.Repository(ctx, draft.Namespace, draft.Spec.Repository)
	if repository != nil && !Discovering(repository) && draft.CreationTimestamp.Before(&repository.CreationTimestamp) {
		err = s.DeleteUnchanged(ctx, draft)
	}
	return cmp.Or(err, cause)
}

// readAsSeen returns a revision's files only if they are the version that decisions were made on.
// On v1alpha2 the two versions are unrelated, and each write has a precondition instead.
func (s *Store) readAsSeen(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevisionResources, error) {
	resources, err := s.Read(ctx, revision.Namespace, revision.Name)
	if err == nil && revision.Status.Async == nil && resources.ResourceVersion != revision.ResourceVersion {
		err = errorWhile("reading the files of", revision.Name, ErrConflict)
	}
	return resources, err
}

// showAsCopied makes a draft that has never been written look the same on every Porch: as an edit of the
// published revision would have made it, with the pending gate. What a person has added to an empty one stays.
func (s *Store) showAsCopied(ctx context.Context, draft *Contents, published *porchapi.PackageRevision) error {
	open, files := draft.Revision, draft.Files
	added := krm.Files{}
	switch {
	case isEmptyPackage(files):
		added = addedToEmpty(files)
	case !record.IsUnwritten(draft.Kptfile) || !startedFromOtherPackage(open):
		return nil
	}
	markers := map[string]string{}
	if open.Spec.PackageMetadata != nil {
		markers[v1alpha1.MarkerAnnotation] = open.Spec.PackageMetadata.Annotations[v1alpha1.MarkerAnnotation]
	}
	if published != nil {
		copied, err := s.Files(ctx, published)
		if err != nil {
			return err
		}
		files = copied.Clone()
		maps.Copy(files, added)
		markers[v1alpha1.RebasedAnnotation] = open.Name + "/" + published.Name
	}
	files, err := record.Marked(files, markers)
	if err == nil {
		err = kptfile.EditIn(files, func(text string) (string, error) { return kptfile.AddGate(text, v1alpha1.PendingGate) })
	}
	if err == nil {
		draft.Files = files
		draft.Kptfile, err = kptfile.Of(files)
	}
	if err != nil {
		return invalidPackage(open.Name, err)
	}
	return nil
}

// emptyDescription is in the Kptfile of a draft that started empty on v1alpha2, until the first write replaces it.
const emptyDescription = "not yet written by its PackageVariant"

func isEmptyPackage(files krm.Files) bool {
	return strings.Contains(files[krm.KptfileName], emptyDescription)
}

func addedToEmpty(files krm.Files) krm.Files {
	added := maps.Clone(files)
	maps.DeleteFunc(added, func(name, _ string) bool {
		return name == krm.KptfileName || name == "README.md" || name == kpt.ContextFile
	})
	return added
}

// IsEmptyDraft reports whether a variant's draft holds nothing of its package yet.
func IsEmptyDraft(r *porchapi.PackageRevision) bool {
	return awaitsWrite(r) && !r.Status.Async.Discovered && plan.Creator(r) != "" && (r.Status.UpstreamLock == nil || r.Status.UpstreamLock.Git == nil)
}

// startedFromOtherPackage recognises a draft of createFromTagged.
func startedFromOtherPackage(draft *porchapi.PackageRevision) bool {
	return plan.Creator(draft) != "" && slices.ContainsFunc(draft.Spec.Tasks, func(task porchapi.Task) bool { return task.Upgrade != nil })
}
