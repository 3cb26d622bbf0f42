package porch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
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
	read := func(revision *porchapi.PackageRevision) (krm.Files, error) {
		if plan.IsPublished(revision) {
			return s.Files(ctx, revision)
		}
		resources, err := s.Read(ctx, revision.Namespace, revision.Name)
		if err != nil {
			return nil, err
		}
		return resources.Spec.Resources, nil
	}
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

// RollBack publishes a way back, unless the package has changed since it was found. It first deletes what
// an earlier rollback left unfinished. With an error it returns the revision if that was published all the same.
func (s *Store) RollBack(ctx context.Context, way *WayBack) (*porchapi.PackageRevision, error) {
	revisions, err := s.confirmWay(ctx, way)
	if err != nil {
		return nil, err
	}
	for _, left := range rollback.Unfinished(way.Variant, revisions) {
		if err := s.Delete(ctx, left); err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	name, draft, err := s.createRollback(ctx, way, revisions)
	if err == nil {
		draft, err = s.publishRollback(ctx, way, draft)
	}
	if err != nil && name != "" {
		draft, err = s.discardRollback(ctx, way.From.Namespace, name, err)
	}
	if err != nil {
		return nil, err
	}
	if draft.Spec.Revision > way.From.Spec.Revision+1 {
		err = errors.New("another revision was published at the same moment; look at the package's history")
	}
	return draft, err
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

// confirmWay returns the package's revisions, if going back still does what it did when it was found.
func (s *Store) confirmWay(ctx context.Context, way *WayBack) ([]porchapi.PackageRevision, error) {
	revisions, err := s.WithPushes(ctx, way.actor)
	if err != nil {
		return nil, err
	}
	pkg := plan.Survey(way.Variant, revisions)
	if pkg.Latest == nil || pkg.Latest.Name != way.From.Name {
		return nil, fmt.Errorf("%s is no longer the highest revision: %w", way.From.Name, ErrConflict)
	}
	if !SameVersion(pkg.Head, way.head) {
		_, err = s.rollbackRequest(ctx, way.Variant, revisions)
	}
	return revisions, err
}

// createRollback also returns the name of a draft that failed, and may exist all the same.
func (s *Store) createRollback(ctx context.Context, way *WayBack, revisions []porchapi.PackageRevision) (name string, created *porchapi.PackageRevision, _ error) {
	repository, err := s.Repository(ctx, way.From.Namespace, way.From.Spec.Repository)
	if err != nil {
		return "", nil, err
	}
	for skip := range plan.MaxWorkspaceSkips {
		// It starts from the good revision, because the bad one may not render any more.
		draft := rollback.NewDraft(way.To, rollback.Mark(way.To.Name, way.Fingerprint), revisions, skip)
		if repository.OnV1Alpha2() {
			// The first render of a copy would replace its gate.
			draft.Spec.PackageMetadata, draft.Spec.Tasks = nil, []porchapi.Task{{Type: porchapi.TaskInit, Init: &porchapi.InitTask{Description: emptyDescription}}}
			draft = gatedForWrite(draft, nil)
		}
		if created, err = s.Create(ctx, draft); !errors.Is(err, ErrWorkspaceTaken) && !errors.Is(err, ErrConflict) {
			return plan.RevisionName(draft.Spec.Repository, draft.Spec.PackageName, draft.Spec.WorkspaceName), created, err
		}
	}
	return "", nil, err
}

func (s *Store) publishRollback(ctx context.Context, way *WayBack, created *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	draft, err := s.Live().Current(ctx, plan.Package{Open: created})
	if err != nil {
		return nil, err
	}
	files, err := record.Marked(way.Files, map[string]string{
		v1alpha1.RollbackAnnotation: created.Name + "/" + rollback.Mark(way.To.Name, way.Fingerprint),
		// With this, the fix takes in a revision that somebody publishes just before the rollback.
		v1alpha1.RebasedAnnotation: created.Name + "/" + way.From.Name,
	})
	if err != nil {
		return nil, err
	}
	if err := s.Write(ctx, draft, files); err != nil {
		return nil, err
	}
	revision := draft.Revision
	for _, to := range []porchapi.Lifecycle{porchapi.Proposed, porchapi.Published} {
		if _, err := s.confirmWay(ctx, way); err != nil {
			return nil, err
		}
		if revision, err = s.Get(ctx, revision.Namespace, revision.Name); err != nil {
			return nil, err
		}
		if err := s.checkAsShown(ctx, way, draft, revision); err != nil {
			return nil, err
		}
		if revision, err = s.SetLifecycle(ctx, revision, to); apierrors.IsForbidden(err) && to == porchapi.Published {
			return nil, classified{class: ErrMayNotApprove, cause: err}
		} else if err != nil {
			return nil, err
		}
	}
	return revision, nil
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

// discardRollback deletes a draft that failed for a cause. If the request that failed did publish it, it returns the revision instead.
func (s *Store) discardRollback(ctx context.Context, namespace, name string, cause error) (*porchapi.PackageRevision, error) {
	live, err := s.Get(ctx, namespace, name)
	if errors.Is(err, ErrNotFound) {
		return nil, cause
	}
	if err == nil && plan.IsPublished(live) {
		return live, nil
	}
	if err == nil {
		err = s.Delete(ctx, live)
	}
	return nil, errors.Join(cause, err)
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
