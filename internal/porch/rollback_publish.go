package porch

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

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

// createRollback creates the rollback's draft. It returns the name even with an error, since the draft may exist all the same.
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
