package porch

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Upstream is what a variant's spec.upstream names, and the revisions that it was chosen from.
type Upstream struct {
	// Revision is nil if none matches.
	Revision *porchapi.PackageRevision
	Among    []porchapi.PackageRevision
}

// KnownUpstream resolves spec.upstream from the cache alone.
func (s *Store) KnownUpstream(variant *v1alpha1.PackageVariant) Upstream {
	revisions := s.Cache.Known(UpstreamKey(variant))
	resolved, err := plan.ResolveUpstream(*variant.Spec.Upstream, revisions)
	if err != nil {
		return Upstream{Among: revisions} // Reader.Upstream says why.
	}
	return Upstream{resolved, revisions}
}

// Upstream resolves spec.upstream. The cache will do, except before taking content from an upstream that can move.
func (r Reader) Upstream(ctx context.Context, variant *v1alpha1.PackageVariant, taking bool) (Upstream, error) {
	spec := *variant.Spec.Upstream
	repository, err := r.store.Repository(ctx, variant.Namespace, spec.Repo)
	if err != nil {
		return Upstream{}, err
	}
	found := r.store.KnownUpstream(variant)
	if known := found.Revision; known == nil || !r.trusts(variant.Namespace) ||
		spec.Commit == "" && checkSameAPI(known, repository) != nil ||
		taking && (spec.Track != "" || spec.Commit != "" || plan.IsBranchHead(known)) {
		if found, err = r.store.liveUpstream(ctx, variant); err != nil {
			return Upstream{}, err
		}
	}
	if found.Revision.Commit() == "" {
		return Upstream{}, fmt.Errorf("%s has no status.selfLock; pkgvar needs a git repository on Porch v1.5.7 or later", found.Revision.Name)
	}
	return found, nil
}

func (s *Store) liveUpstream(ctx context.Context, variant *v1alpha1.PackageVariant) (Upstream, error) {
	spec := *variant.Spec.Upstream
	// A list may lack the revision that the spec last resolved to.
	var expected []string
	if last := variant.Status.Upstream; last != nil && spec.Commit == "" && last.Name == plan.RevisionName(spec.Repo, spec.Package, last.WorkspaceName) {
		expected = []string{last.Name}
	}
	revisions, err := s.Cache.Refresh(ctx, UpstreamKey(variant), expected...)
	if err != nil {
		return Upstream{}, err
	}
	// A whole fleet shares the upstream, so none of its variants waits for Porch to number a revision again.
	for i := range revisions {
		if r := &revisions[i]; r.Stuck() && r.Status.Async.Unnumbered {
			if _, err := s.retry(ctx, r); err != nil && !errors.Is(err, ErrConflict) {
				return Upstream{}, err
			}
		}
	}
	resolved, err := plan.ResolveUpstream(spec, revisions)
	if err != nil {
		return Upstream{}, fmt.Errorf("%w; waiting for it to be published", err)
	}
	return Upstream{resolved, revisions}, nil
}

func (s *Store) viewsOf(ctx context.Context, variant *v1alpha1.PackageVariant, lock kptfile.Lock) ([]origin.View, error) {
	repositories, err := s.Repositories(ctx, variant.Namespace)
	return origin.Views(lock, variant, repositories), err
}

func viewKey(view origin.View) PackageKey {
	return PackageKey{Namespace: view.Repository.Namespace, Repo: view.Repository.Name, Package: view.Package}
}

// RevisionsAt returns the live revisions of the package that a lock points into, in each Repository with its address.
func (r Reader) RevisionsAt(ctx context.Context, variant *v1alpha1.PackageVariant, lock kptfile.Lock) (all []porchapi.PackageRevision, _ error) {
	views, err := r.store.viewsOf(ctx, variant, lock)
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		if view.HasAddress && view.Package != "" {
			revisions, err := r.store.Cache.Refresh(ctx, viewKey(view))
			if err != nil {
				return nil, err
			}
			all = append(all, view.WithFullLocks(revisions)...)
		}
	}
	return all, nil
}

// Base returns a revision at a lock's commit in any Repository, or an error that matches engine.ErrBaseNotFound.
// The cache will do for one that shows it. Porch is asked again only where the commit is likely to be.
func (r Reader) Base(ctx context.Context, variant *v1alpha1.PackageVariant, lock kptfile.Lock) (*porchapi.PackageRevision, error) {
	views, err := r.store.viewsOf(ctx, variant, lock)
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		if view.Package == "" {
			continue
		}
		found := origin.AtCommit(lock.Commit, view.WithFullLocks(r.store.Cache.Known(viewKey(view))))
		if found == nil && view.IsLikely() || found != nil && !r.trustsCache {
			revisions, err := r.store.Cache.Refresh(ctx, viewKey(view))
			if err != nil {
				return nil, err
			}
			found = origin.AtCommit(lock.Commit, view.WithFullLocks(revisions))
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("%w: no published revision is at the commit %s (%s)", engine.ErrBaseNotFound, lock.Commit, lock.Ref)
}
