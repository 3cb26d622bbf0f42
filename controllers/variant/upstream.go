package variant

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
	"github.com/pkgvar/pkgvar/pkg/upgrade"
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
	p.upstream = resolved
	if last := p.status.Upstream; last == nil || last.Name != resolved.Name {
		p.status.Upstream = &v1alpha1.ResolvedUpstream{Name: resolved.Name, Revision: resolved.Spec.Revision, WorkspaceName: resolved.Spec.WorkspaceName}
	}
	return nil
}

func (p *pass) upstreamKey() porch.PackageKey {
	return p.key(v1alpha1.Downstream{Repo: p.variant.Spec.Upstream.Repo, Package: p.variant.Spec.Upstream.Package})
}

// mergeUpstream moves the package to the wanted upstream revision, if its lock names another.
func (p *pass) mergeUpstream(ctx context.Context, stored *contents, d *draft) (err error) {
	parsed := stored.kptfile
	if len(d.changes) > 0 {
		if parsed, err = kptfile.Parse(d.files[krm.KptfileName]); err != nil {
			return invalidPackage(err)
		}
	}
	lock := parsed.Lock
	if p.mismatch = p.leaveAsFound(lock); p.mismatch != "" {
		p.upstream, p.status.Upstream = nil, nil
		return nil
	}
	upToDate := func() bool { return lock != nil && plan.UpToDate(*lock, p.upstream, p.status.Upstream) }
	if p.upstream == nil {
		if err := p.resolveUpstream(ctx, false); err != nil {
			return err
		}
		if !upToDate() {
			if err := p.resolveUpstream(ctx, true); err != nil {
				return err
			}
		}
	}
	if upToDate() {
		p.status.Upstream.Commit = lock.Commit
		return nil
	}

	request := upgrade.Request{Local: d.files, Lock: plan.SelfLock(p.upstream), Variant: p.variant, Sources: p.sources}
	if request.Base, err = p.base(ctx, lock); err != nil {
		return err
	}
	if request.Upstream, err = p.filesOf(ctx, p.upstream); err != nil {
		return err
	}
	merged, err := upgrade.Upgrade(request)
	if err != nil {
		return invalidPackage(fmt.Errorf("upgrading to %s: %w", p.upstream.Name, err))
	}
	d.take(merged, "upgraded to "+p.upstream.Name)
	return nil
}

// takenOverAsIs reports whether spec.upstream is still what it was when the package was found.
func (p *pass) takenOverAsIs() bool {
	return p.status.Takeover != nil && equality.Semantic.DeepEqual(&p.status.Takeover.Upstream, p.variant.Spec.Upstream)
}

// leaveAsFound returns the reason to leave a package on the base that it had when the variant found it, or "".
func (p *pass) leaveAsFound(lock *kptfile.Lock) string {
	spec := p.variant.Spec
	switch {
	case lock != nil && p.takenOverAsIs() && plan.StockIgnoredRevision(*lock, *spec.Upstream):
		return v1alpha1.ReasonLockedToBranchHead
	case lock != nil, spec.Upgrade != nil && spec.Upgrade.Base != nil:
		p.status.Takeover = nil
	case p.takenOverAsIs(), p.status.Takeover == nil && p.status.Upstream == nil:
		p.status.Takeover = &v1alpha1.Takeover{Upstream: *spec.Upstream}
		return v1alpha1.ReasonNoUpstreamLock
	}
	return ""
}

// base returns the files that the package was made from. It never guesses.
func (p *pass) base(ctx context.Context, lock *kptfile.Lock) (krm.Files, error) {
	var policy v1alpha1.Upgrade
	if p.variant.Spec.Upgrade != nil {
		policy = *p.variant.Spec.Upgrade
	}
	problem := "the Kptfile has no upstreamLock"
	key := p.upstreamKey()
	if lock != nil {
		locked, err := p.lockedRevision(ctx, *lock)
		if err != nil {
			return nil, err
		}
		if locked != nil {
			return p.filesOf(ctx, locked)
		}
		problem = fmt.Sprintf("no published revision is at the locked commit %s (%s)", lock.Commit, lock.Ref)
		key = p.lockedPackage(*lock)
	}
	if policy.Base == nil {
		if policy.Strategy == v1alpha1.ForceDeleteReplace {
			return nil, nil
		}
		return nil, fmt.Errorf("%w: %s; set spec.upgrade.base to the upstream revision that the package was made from", errBaseNotFound, problem)
	}
	revisions, err := p.Revisions.Refresh(ctx, key)
	if err != nil {
		return nil, err
	}
	chosen, err := plan.ResolveUpstream(v1alpha1.Upstream{Repo: key.Repo, Package: key.Package, Revision: policy.Base}, revisions)
	if errors.Is(err, plan.ErrUpstreamNotFound) {
		return nil, fmt.Errorf("%w: spec.upgrade.base: %s", errBaseNotFound, err.Error())
	}
	if err != nil {
		return nil, err
	}
	return p.filesOf(ctx, chosen)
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
