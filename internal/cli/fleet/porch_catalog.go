package fleet

import (
	"context"
	"errors"
	"fmt"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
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

func (*porchStore) chooseLock(*target, *upstreams) {}

// read returns no files for a pinned commit that no revision shows, since a package that is on it needs none.
func (p *porchStore) read(ctx context.Context, at packageRef, revision *porch.PackageRevision) (*folder.Package, error) {
	if commit := revision.Commit(); revision.Spec.WorkspaceName == commit {
		if revision = origin.AtCommit(commit, p.namespaces[at.Namespace].revisions[at]); revision == nil {
			return &folder.Package{}, nil
		}
	}
	if !plan.IsPublished(revision) {
		resources, err := p.porch.Read(ctx, at.Namespace, revision.Name)
		if err != nil {
			return nil, err
		}
		return &folder.Package{Files: resources.Spec.Resources}, nil
	}
	files, err := p.porch.LockedFiles(ctx, revision)
	if err != nil {
		return nil, err
	}
	return &folder.Package{Files: files.Clone()}, nil
}

func (p *porchStore) repositoriesIn(namespace string) []porch.Repository {
	var repositories []porch.Repository
	for _, repository := range p.namespaces[namespace].repositories {
		repositories = append(repositories, *repository)
	}
	return repositories
}

func (p *porchStore) readBase(ctx context.Context, j *job, lock kptfile.Lock) (*folder.Package, error) {
	base, err := p.porch.Cached().Base(ctx, j.variant.PackageVariant, lock)
	if errors.Is(err, engine.ErrBaseNotFound) {
		return nil, fmt.Errorf("no revision in Porch has the commit %.12s; the controller would have Porch clone it, which a diff may not", lock.Commit)
	}
	if err != nil {
		return nil, err
	}
	return p.read(ctx, porchclient.KeyOf(base), base)
}

func (p *porchStore) revisionsAt(ctx context.Context, j *job, lock kptfile.Lock) ([]porch.PackageRevision, error) {
	return p.porch.Cached().RevisionsAt(ctx, j.variant.PackageVariant, lock)
}
