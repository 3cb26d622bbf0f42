package porch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// WayBack is a rollback that has yet to be published.
type WayBack struct {
	*engine.WayBack
	Variant *v1alpha1.PackageVariant
	// From is the highest revision, whose files are Before. To is the revision whose release comes back.
	From, To *porchapi.PackageRevision
	Before   krm.Files

	head  *porchapi.PackageRevision
	actor *v1alpha1.PackageVariant
}

// FindWayBack derives the rollback to the first of the candidates that has another release than the package. It returns nil if none has.
// Scratch drafts are made for actor: the variant itself, or AsCommand of it.
func (s *Store) FindWayBack(ctx context.Context, variant, actor *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision, candidates []*porchapi.PackageRevision) (_ *WayBack, err error) {
	request, err := s.rollbackRequest(ctx, variant, revisions)
	if err != nil {
		return nil, err
	}
	scratch := s.Scratch(ctx, actor, variant.Spec.Downstream.Repo)
	defer func() { err = errors.Join(err, scratch.Close()) }()
	request.Renderer = scratch
	pkg := plan.Survey(variant, revisions)
	for _, to := range candidates {
		good, err := s.Files(ctx, to)
		if err != nil {
			return nil, err
		}
		edits := func() ([]engine.PublishedEdit, error) { return s.editsSince(ctx, variant, revisions, to) }
		way, err := engine.RollBack(request, engine.Past{Good: &engine.Package{Files: good}, Edits: edits})
		if errors.Is(err, engine.ErrSameRelease) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("going back to %s: %w", to.Name, err)
		}
		return &WayBack{WayBack: way, Variant: variant, From: pkg.Latest, To: to, Before: cmp.Or(request.Published, request.Current).Files, head: pkg.Head, actor: actor}, nil
	}
	return nil, nil
}

// AsCommand returns a variant whose scratch draft is not the one that the controller derives in.
func AsCommand(variant *v1alpha1.PackageVariant) *v1alpha1.PackageVariant {
	command := *variant
	command.UID = ""
	return &command
}

// rollbackRequest describes a package to the engine, unless its branch has work that the highest revision lacks.
func (s *Store) rollbackRequest(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision) (engine.Request, error) {
	read := s.ReaderOfFiles(ctx)
	repository, err := s.Repository(ctx, variant.Namespace, variant.Spec.Downstream.Repo)
	if err != nil {
		return engine.Request{}, err
	}
	request := engine.Request{Variant: variant, Upstreams: pastUpstreams{ctx, s, variant}, Deployment: repository != nil && repository.Spec.Deployment}
	published := request
	if err := published.SetPackages(slices.DeleteFunc(slices.Clone(revisions), func(r porchapi.PackageRevision) bool { return !plan.IsPublished(&r) }), read); err != nil {
		return request, err
	}
	if strays := published.Unmerged(); len(strays) > 0 {
		return request, fmt.Errorf("%s has work that the highest revision lacks, and a rollback would lose it; first publish that work as a revision", strays[0].Name)
	}
	// The controller may give up its draft at any moment.
	if err := request.SetPackages(revisions, read); errors.Is(err, ErrNotFound) || err == nil && len(request.Current.Files) == 0 {
		return published, nil
	} else if err != nil {
		return request, err
	}
	return request, nil
}

func (s *Store) editsSince(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision, good *porchapi.PackageRevision) (edits []engine.PublishedEdit, _ error) {
	numbered := rollback.Numbered(revisions)
	for i, revision := range slices.Backward(numbered) {
		if revision.Spec.Revision <= good.Spec.Revision || !rollback.IsEdit(variant, revision) {
			continue
		}
		before, errBefore := s.Files(ctx, numbered[i+1])
		after, errAfter := s.Files(ctx, revision)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return nil, err
		}
		edits = append(edits, engine.PublishedEdit{Before: before, After: after})
	}
	return edits, nil
}

// WithPushes returns the live revisions of a variant's package, after a look for a push to its branch that Porch does not show.
func (s *Store) WithPushes(ctx context.Context, variant *v1alpha1.PackageVariant) ([]porchapi.PackageRevision, error) {
	revisions, err := s.Revisions(ctx, variant, DownstreamKey(variant))
	if err != nil {
		return nil, err
	}
	if news, err := s.LookForPush(ctx, variant, revisions); err != nil || !news {
		return revisions, err
	}
	return s.Revisions(ctx, variant, DownstreamKey(variant))
}

// checkAsShown fails if somebody has written to a rollback's draft, or if it holds rendered files that a further render has changed.
func (s *Store) checkAsShown(ctx context.Context, way *WayBack, written *Contents, live *porchapi.PackageRevision) error {
	want := written.Files
	if way.Rendered {
		want = way.Content
	} else if live.Spec.Lifecycle != porchapi.Draft {
		return nil // Porch renders every proposal again, as it did that of the good release.
	}
	stored, err := s.Read(ctx, live.Namespace, live.Name)
	if err != nil {
		return err
	}
	if err := engine.CheckExactCopy(want, stored.Spec.Resources); err != nil {
		return fmt.Errorf("%s cannot be published again exactly: %w; take the change back in the spec instead", way.To.Name, err)
	}
	return nil
}

// pastUpstreams serves a rollback the upstream revisions that the locks of a package's revisions name.
type pastUpstreams struct {
	ctx     context.Context // the engine is pure, and takes none
	store   *Store
	variant *v1alpha1.PackageVariant
}

func (u pastUpstreams) Wanted(bool) (*porchapi.PackageRevision, error) {
	upstream, err := u.store.Cached().Upstream(u.ctx, u.variant, false)
	if err != nil {
		return nil, err
	}
	repository, err := u.store.Repository(u.ctx, u.variant.Namespace, u.variant.Spec.Upstream.Repo)
	return origin.WithFullLock(upstream.Revision, repository, u.variant.Status.ClonedFrom), err
}

func (u pastUpstreams) Revisions(lock kptfile.Lock) ([]porchapi.PackageRevision, error) {
	return u.store.Cached().RevisionsAt(u.ctx, u.variant, lock)
}

func (u pastUpstreams) Read(revision *porchapi.PackageRevision) (krm.Files, error) {
	return u.store.LockedFiles(u.ctx, revision)
}

func (u pastUpstreams) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	base, err := u.store.Cached().Base(u.ctx, u.variant, lock)
	if err != nil {
		return nil, err
	}
	return u.Read(base)
}
