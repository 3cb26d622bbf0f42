package fleet

import (
	"context"
	"fmt"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

func (p *porchStore) revisions(_ context.Context, at packageRef) ([]porch.PackageRevision, error) {
	seen := p.namespaces[at.Namespace]
	return origin.View{Repository: seen.repositories[at.Repo]}.WithFullLocks(seen.revisions[at]), nil
}

func (*porchStore) withHeadAsWritten(_ packageRef, revisions []porch.PackageRevision) []porch.PackageRevision {
	return revisions
}

func (*porchStore) asUpstream(_ string, pkg *folder.Package) *folder.Package { return pkg }

func (*porchStore) chooseLock(*target, *upstreams) {}

// read returns no files for a pinned commit that no revision shows, since a package that is on it needs none.
func (p *porchStore) read(ctx context.Context, at packageRef, revision *porch.PackageRevision) (*folder.Package, error) {
	if commit := revision.Commit(); revision.Spec.WorkspaceName == commit {
		if revision = origin.AtCommit(commit, p.namespaces[at.Namespace].revisions[at]); revision == nil {
			return &folder.Package{}, nil
		}
	}
	resources, err := p.porch.Read(ctx, at.Namespace, plan.ContentName(revision))
	if err != nil {
		return nil, err
	}
	return &folder.Package{Files: resources.Spec.Resources}, nil
}

func (p *porchStore) repositoriesIn(namespace string) []porch.Repository {
	var repositories []porch.Repository
	for _, repository := range p.namespaces[namespace].repositories {
		repositories = append(repositories, *repository)
	}
	return repositories
}

func (p *porchStore) viewsOf(j *job, lock kptfile.Lock) []origin.View {
	return origin.Views(lock, j.variant.PackageVariant, p.repositoriesIn(j.variant.Namespace))
}

func (p *porchStore) readBase(ctx context.Context, j *job, lock kptfile.Lock) (*folder.Package, error) {
	for _, view := range p.viewsOf(j, lock) {
		at := packageRef{Namespace: j.variant.Namespace, Repo: view.Repository.Name, Package: view.Package}
		if revision := origin.AtCommit(lock.Commit, p.namespaces[at.Namespace].revisions[at]); revision != nil {
			return p.read(ctx, at, revision)
		}
	}
	return nil, fmt.Errorf("no revision in Porch has the commit %.12s; the controller would have Porch clone it, which a diff may not", lock.Commit)
}

func (p *porchStore) revisionsAt(_ context.Context, j *job, lock kptfile.Lock) (all []porch.PackageRevision, _ error) {
	for _, view := range p.viewsOf(j, lock) {
		if at := (packageRef{Namespace: j.variant.Namespace, Repo: view.Repository.Name, Package: view.Package}); view.HasAddress {
			all = append(all, view.WithFullLocks(p.namespaces[at.Namespace].revisions[at])...)
		}
	}
	return all, nil
}
