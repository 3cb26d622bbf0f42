package fleet

import (
	"context"
	"fmt"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// upstreams serves the engine one job's upstream revisions.
type upstreams struct {
	ctx    context.Context // the engine is pure, and takes none
	store  store
	job    *job
	wanted version
}

// Wanted gives files as they stand their digest as a commit.
func (u *upstreams) Wanted(bool) (*porch.PackageRevision, error) {
	revision, lock := *u.job.upstream.revision, porch.GitLock(u.wanted.lock)
	revision.Status.SelfLock = &porch.Lock{Git: &lock}
	return &revision, nil
}

func (u *upstreams) Revisions(lock kptfile.Lock) ([]porch.PackageRevision, error) {
	return u.store.revisionsAt(u.ctx, u.job, lock)
}

func (u *upstreams) Read(revision *porch.PackageRevision) (krm.Files, error) {
	if plan.SelfLock(revision) == u.wanted.lock {
		return u.wanted.Files, nil
	}
	at := packageRef{Namespace: u.job.variant.Namespace, Repo: revision.Spec.Repository, Package: revision.Spec.PackageName}
	pkg, err := u.store.read(u.ctx, at, revision)
	if err == nil {
		pkg, err = withoutRecord(pkg)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", revision.Name, err)
	}
	return pkg.Files, nil
}

func (u *upstreams) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	base, err := u.locked(lock)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", engine.ErrBaseNotFound, err)
	}
	return base.Files, nil
}

func (u *upstreams) locked(lock kptfile.Lock) (*folder.Package, error) {
	// In Porch, a pinned commit that no revision shows has no files.
	if lock.Same(u.wanted.lock) && u.wanted.Files != nil {
		return u.wanted.Package, nil
	}
	read := func() (*folder.Package, error) {
		base, err := u.store.readBase(u.ctx, u.job, lock)
		if err != nil {
			return nil, err
		}
		return withoutRecord(base)
	}
	if folder.IsDigest(lock.Commit) {
		return read() // Each repository keeps its own.
	}
	return u.job.upstream.bases.Get(lock, read)
}

// baseOf returns the upstream that a package is locked to, or nil if it cannot be had.
func (u *upstreams) baseOf(pkg *folder.Package) *folder.Package {
	parsed, err := kptfile.Of(pkg.Files)
	if err != nil || parsed.Lock == nil {
		return nil
	}
	base, _ := u.locked(*parsed.Lock)
	return base
}
