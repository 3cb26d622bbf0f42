package variant

import (
	"context"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/derive"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// resolveUpstream sets p.upstream. The cache will do, except before taking content from an upstream that can move.
func (p *pass) resolveUpstream(ctx context.Context, taking bool) error {
	upstream := *p.variant.Spec.Upstream
	resolved := p.cachedUpstream()
	if resolved == nil || p.distrustCaches || (taking && (upstream.Track != "" || plan.IsBranchHead(resolved))) {
		revisions, err := p.Revisions.Refresh(ctx, p.upstreamKey())
		if err != nil {
			return err
		}
		if resolved, err = plan.ResolveUpstream(upstream, revisions); err != nil {
			return fmt.Errorf("%w; waiting for it to be published", err)
		}
	}
	if plan.SelfLock(resolved).Commit == "" {
		return fmt.Errorf("%s has no status.selfLock; pkgvar needs a git repository on Porch v1.5.7 or later", resolved.Name)
	}
	p.upstream, p.upstreamIsCurrent = resolved, taking
	if last := p.status.Upstream; last == nil || last.Name != resolved.Name {
		p.status.Upstream = &v1alpha1.ResolvedUpstream{Name: resolved.Name, Revision: resolved.Spec.Revision, WorkspaceName: resolved.Spec.WorkspaceName}
	}
	return nil
}

func (p *pass) upstreamKey() porch.PackageKey {
	return p.key(v1alpha1.Downstream{Repo: p.variant.Spec.Upstream.Repo, Package: p.variant.Spec.Upstream.Package})
}

// upstreams serves the engine the upstream revisions that Porch shows.
type upstreams struct {
	*pass
	ctx context.Context // the engine is pure, and takes none
}

func (u upstreams) Wanted(taking bool) (*porchapi.PackageRevision, error) {
	if u.upstream == nil || (taking && !u.upstreamIsCurrent) {
		if err := u.resolveUpstream(u.ctx, taking); err != nil {
			return nil, unreadable(err)
		}
	}
	return u.upstream, nil
}

func (u upstreams) Revisions(lock kptfile.Lock) ([]porchapi.PackageRevision, error) {
	revisions, err := u.pass.Revisions.Refresh(u.ctx, u.lockedPackage(lock))
	return slices.DeleteFunc(revisions, func(r porchapi.PackageRevision) bool { return !lock.SameSource(plan.SelfLock(&r)) }), unreadable(err)
}

func (u upstreams) Read(revision *porchapi.PackageRevision) (krm.Files, error) {
	files, err := u.filesOf(u.ctx, revision)
	return files, unreadable(err)
}

func (u upstreams) ReadLocked(lock kptfile.Lock) (krm.Files, error) {
	locked, err := u.lockedRevision(u.ctx, lock)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case locked == nil:
		return nil, fmt.Errorf("%w: no published revision is at the locked commit %s (%s)", derive.ErrBaseNotFound, lock.Commit, lock.Ref)
	}
	return u.Read(locked)
}

// lockedRevision returns the revision at a lock's commit, or nil if there is none any more.
func (p *pass) lockedRevision(ctx context.Context, lock kptfile.Lock) (*porchapi.PackageRevision, error) {
	key := p.lockedPackage(lock)
	if cached, _ := p.Revisions.Package(key.Namespace, key.Repo, key.Package); !p.distrustCaches {
		if found := plan.AtCommit(lock, cached); found != nil {
			return found, nil
		}
	}
	revisions, err := p.Revisions.Refresh(ctx, key)
	if err != nil {
		return nil, err
	}
	return plan.AtCommit(lock, revisions), nil
}

// lockedPackage is the package that a lock points to, which is another than spec.upstream after a switch.
func (p *pass) lockedPackage(lock kptfile.Lock) porch.PackageKey {
	isSource := func(r *porchapi.PackageRevision) bool { return lock.SameSource(plan.SelfLock(r)) }
	if p.upstream == nil || !isSource(p.upstream) {
		if key, found := p.Revisions.Find(p.variant.Namespace, isSource); found {
			return key
		}
	}
	return p.upstreamKey()
}
