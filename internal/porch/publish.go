package porch

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Propose proposes a draft, if it is still as it was read and its gates are met. Porch does not enforce them.
func (s *Store) Propose(ctx context.Context, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return s.advance(ctx, draft, porchapi.Proposed)
}

// Publish publishes a variant's proposal, unless that would revert work which has reached the branch since pkg was read.
// Porch has no precondition for that, so the caller must look again afterwards.
func (s *Store) Publish(ctx context.Context, variant *v1alpha1.PackageVariant, pkg plan.Package) (*porchapi.PackageRevision, error) {
	revisions, err := s.Revisions(ctx, variant, DownstreamKey(variant), pkg.Owned...)
	if err != nil {
		return nil, err
	}
	if now := plan.Survey(variant, revisions); !SameVersion(now.Latest, pkg.Latest) || !SameVersion(now.Head, pkg.Head) {
		return nil, fmt.Errorf("%s has changed on its branch: %w", DownstreamKey(variant), ErrConflict)
	}
	published, err := s.advance(ctx, pkg.Open, porchapi.Published)
	// On v1alpha2 whoever may patch may publish, and a refusal is the webhook's.
	if apierrors.IsForbidden(err) && pkg.Open.Status.Async == nil {
		err = classified{class: ErrMayNotApprove, cause: err}
	}
	return published, err
}

// SameVersion reports whether two readings of a revision, either of which may be nil, have the same files.
func SameVersion(a, b *porchapi.PackageRevision) bool {
	return a == b || a != nil && b != nil && a.Name == b.Name && a.ResourceVersion == b.ResourceVersion && a.Commit() == b.Commit()
}

func (s *Store) advance(ctx context.Context, read *porchapi.PackageRevision, to porchapi.Lifecycle) (*porchapi.PackageRevision, error) {
	live, err := s.Get(ctx, read.Namespace, read.Name)
	if err != nil {
		return nil, err
	}
	if live.ResourceVersion != read.ResourceVersion || live.Spec.Lifecycle != read.Spec.Lifecycle || len(plan.UnmetGates(live)) > 0 {
		return nil, errorWhile("checking the gates of", read.Name, ErrConflict)
	}
	return s.SetLifecycle(ctx, live, to)
}

// UpdateMetadata is Update for labels, annotations and owners. v1alpha1 renders a draft on every update:
// rerendered is true if that has changed its files, because the pipeline has then run twice.
func (s *Store) UpdateMetadata(ctx context.Context, read, wanted *porchapi.PackageRevision) (updated *porchapi.PackageRevision, rerendered bool, _ error) {
	if read.Status.Async != nil || read.Spec.Lifecycle != porchapi.Draft {
		updated, err := s.Update(ctx, read, wanted)
		return updated, false, err
	}
	before, err := s.readAsSeen(ctx, read)
	if err != nil {
		return nil, false, err
	}
	if updated, err = s.Update(ctx, read, wanted); err != nil {
		return nil, false, err
	}
	after, err := s.Read(ctx, read.Namespace, read.Name)
	// Files that cannot be read back may have changed.
	return updated, err != nil || !krm.Equal(before.Spec.Resources, after.Spec.Resources), nil
}
