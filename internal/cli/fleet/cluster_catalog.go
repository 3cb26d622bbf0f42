package fleet

import (
	"context"
	"fmt"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/origin"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/localrepo"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

func (c *cluster) revisions(_ context.Context, at packageRef) ([]porch.PackageRevision, error) {
	seen := c.namespaces[at.Namespace]
	return origin.View{Repository: seen.repositories[at.Repo]}.WithFullLocks(seen.revisions[at]), nil
}

func (*cluster) withHeadAsWritten(_ packageRef, revisions []porch.PackageRevision) []porch.PackageRevision {
	return revisions
}

func (*cluster) asUpstream(_ string, pkg *localrepo.Package) *localrepo.Package { return pkg }

func (*cluster) chooseLock(*target, *upstreams) {}

// read returns no files for a pinned commit that no revision shows, since a package that is on it needs none.
func (c *cluster) read(ctx context.Context, at packageRef, revision *porch.PackageRevision) (*localrepo.Package, error) {
	if commit := plan.SelfLock(revision).Commit; revision.Spec.WorkspaceName == commit {
		if revision = origin.AtCommit(commit, c.namespaces[at.Namespace].revisions[at]); revision == nil {
			return &localrepo.Package{}, nil
		}
	}
	resources, err := c.porch.Read(ctx, at.Namespace, revision.Name)
	if err != nil {
		return nil, err
	}
	return &localrepo.Package{Files: resources.Spec.Resources}, nil
}

func (c *cluster) repositoriesIn(namespace string) []porch.Repository {
	var repositories []porch.Repository
	for _, repository := range c.namespaces[namespace].repositories {
		repositories = append(repositories, *repository)
	}
	return repositories
}

func (c *cluster) viewsOf(j *job, lock kptfile.Lock) []origin.View {
	return origin.Views(lock, j.variant.PackageVariant, c.repositoriesIn(j.variant.Namespace))
}

func (c *cluster) readBase(ctx context.Context, j *job, lock kptfile.Lock) (*localrepo.Package, error) {
	for _, view := range c.viewsOf(j, lock) {
		at := packageRef{Namespace: j.variant.Namespace, Repo: view.Repository.Name, Package: view.Package}
		if revision := origin.AtCommit(lock.Commit, c.namespaces[at.Namespace].revisions[at]); revision != nil {
			return c.read(ctx, at, revision)
		}
	}
	return nil, fmt.Errorf("no revision in the cluster has the commit %.12s; the controller would have Porch clone it, which a diff may not", lock.Commit)
}

func (c *cluster) revisionsAt(_ context.Context, j *job, lock kptfile.Lock) (all []porch.PackageRevision, _ error) {
	for _, view := range c.viewsOf(j, lock) {
		if at := (packageRef{Namespace: j.variant.Namespace, Repo: view.Repository.Name, Package: view.Package}); view.HasAddress {
			all = append(all, view.WithFullLocks(c.namespaces[at.Namespace].revisions[at])...)
		}
	}
	return all, nil
}
