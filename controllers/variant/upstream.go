package variant

import (
	"context"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// upstreams serves the engine the upstream revisions that Porch shows, and notes in status which one the spec names.
type upstreams struct {
	pass *pass
	ctx  context.Context // the engine is pure, and takes none

	resolved porch.Upstream
	// current is true once resolved has been checked for having moved.
	current bool
}

func (u *upstreams) Wanted(taking bool) (*porchapi.PackageRevision, error) {
	p := u.pass
	if u.resolved.Revision == nil || taking && !u.current {
		resolved, err := p.reader.Upstream(u.ctx, p.withStatus(), taking)
		if err != nil {
			return nil, unreadable(err)
		}
		u.resolved, u.current = resolved, taking
		p.noteUpstream(resolved.Revision)
	}
	repository, err := p.Store.Repository(u.ctx, p.variant.Namespace, p.variant.Spec.Upstream.Repo)
	return origin.WithFullLock(u.resolved.Revision, repository, p.status.ClonedFrom), unreadable(err)
}

func (p *pass) noteUpstream(resolved *porchapi.PackageRevision) {
	last := p.status.Upstream
	if last != nil && last.Name == resolved.Name {
		return
	}
	p.status.Upstream = &v1alpha1.ResolvedUpstream{Name: resolved.Name, Revision: resolved.Spec.Revision, WorkspaceName: resolved.Spec.WorkspaceName}
	if last != nil {
		p.status.Upstream.Digest = last.Digest // It is that of the package's lock, which has not moved yet.
	}
}

func (u *upstreams) Read(revision *porchapi.PackageRevision) (krm.Files, error) {
	files, err := u.pass.Store.LockedFiles(u.ctx, revision)
	return files, unreadable(err)
}

func (u *upstreams) Revisions(lock kptfile.Lock) ([]porchapi.PackageRevision, error) {
	revisions, err := u.pass.reader.RevisionsAt(u.ctx, u.pass.withStatus(), lock)
	return revisions, unreadable(err)
}

func (u *upstreams) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	base, err := u.pass.reader.Base(u.ctx, u.pass.withStatus(), lock)
	if err != nil {
		return nil, unreadable(err)
	}
	return u.Read(base)
}
