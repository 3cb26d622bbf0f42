package variant

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// repositoryLister is a Cluster that can look beyond the Repository that a variant names.
type repositoryLister interface {
	// Repositories returns those of a namespace. Callers must not change them.
	Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error)
}

func (c *kubeCluster) Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error) {
	var list porchapi.RepositoryList
	err := c.client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// repositories returns the upstream's Repository, or all in which a lock may be looked for.
func (p *pass) repositories(ctx context.Context, all bool) ([]porchapi.Repository, error) {
	if lister, lists := p.Cluster.(repositoryLister); lists && all {
		return lister.Repositories(ctx, p.variant.Namespace)
	}
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.variant.Spec.Upstream.Repo)
	if repository == nil {
		return nil, err
	}
	return []porchapi.Repository{*repository}, nil
}

// noteClonedFrom records what a lock of Porch's stands for, before status.upstream stops telling.
func (p *pass) noteClonedFrom(ctx context.Context, stored *contents) error {
	var lock *kptfile.Lock
	if stored != nil {
		lock = stored.kptfile.Lock
	}
	repositories, err := p.repositories(ctx, lock != nil && p.status.ClonedFrom == "")
	if err == nil {
		p.status.ClonedFrom = origin.ClonedFrom(p.withStatus(), lock, repositories)
	}
	return err
}

func (p *pass) viewsOf(ctx context.Context, lock kptfile.Lock) ([]origin.View, error) {
	repositories, err := p.repositories(ctx, true)
	return origin.Views(lock, p.withStatus(), repositories), err
}

func (p *pass) revisionsIn(ctx context.Context, view origin.View, live bool) (revisions []porchapi.PackageRevision, err error) {
	if view.Package == "" {
		return nil, nil
	}
	key := p.upstreamKey()
	if key.Repo, key.Package = view.Repository.Name, view.Package; live {
		revisions, err = p.Revisions.Refresh(ctx, key)
	} else {
		revisions, _ = p.Revisions.Package(key.Namespace, key.Repo, key.Package)
	}
	return view.WithFullLocks(revisions), err
}

func (u upstreams) Revisions(lock kptfile.Lock) (all []porchapi.PackageRevision, _ error) {
	views, err := u.viewsOf(u.ctx, lock)
	for _, view := range views {
		if err == nil && view.HasAddress {
			var revisions []porchapi.PackageRevision
			revisions, err = u.revisionsIn(u.ctx, view, true)
			all = append(all, revisions...)
		}
	}
	return all, unreadable(err)
}

func (u upstreams) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	locked, err := u.lockedRevision(u.ctx, lock)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case locked == nil:
		return nil, fmt.Errorf("%w: no published revision is at the commit %s (%s)", engine.ErrBaseNotFound, lock.Commit, lock.Ref)
	}
	return u.Read(locked)
}

// lockedRevision returns a revision at a lock's commit in any Repository, or nil if there is none any more.
// The cache will do for one that shows it. Porch is asked again only where the commit is likely to be.
func (p *pass) lockedRevision(ctx context.Context, lock kptfile.Lock) (*porchapi.PackageRevision, error) {
	views, err := p.viewsOf(ctx, lock)
	if err != nil {
		return nil, err
	}
	for _, view := range views {
		revisions, _ := p.revisionsIn(ctx, view, false)
		found := origin.AtCommit(lock.Commit, revisions)
		if (found == nil && view.IsLikely()) || (found != nil && p.distrustCaches) {
			if revisions, err = p.revisionsIn(ctx, view, true); err != nil {
				return nil, err
			}
			found = origin.AtCommit(lock.Commit, revisions)
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, nil
}
