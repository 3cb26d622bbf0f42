package variant

import (
	"context"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/origin"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// resolveUpstream sets p.upstream. The cache will do, except before taking content from an upstream that can move.
func (p *pass) resolveUpstream(ctx context.Context, taking bool) error {
	upstream := *p.variant.Spec.Upstream
	revisions, err := p.Revisions.Package(p.variant.Namespace, upstream.Repo, upstream.Package)
	resolved, _ := plan.ResolveUpstream(upstream, revisions)
	if err != nil || resolved == nil || p.distrustCaches || (taking && (upstream.Track != "" || upstream.Commit != "" || plan.IsBranchHead(resolved))) {
		if revisions, err = p.Revisions.Refresh(ctx, p.upstreamKey()); err != nil {
			return err
		}
		if resolved, err = plan.ResolveUpstream(upstream, revisions); err != nil {
			return fmt.Errorf("%w; waiting for it to be published", err)
		}
	}
	if plan.SelfLock(resolved).Commit == "" {
		return fmt.Errorf("%s has no status.selfLock; pkgvar needs a git repository on Porch v1.5.7 or later", resolved.Name)
	}
	p.upstream, p.upstreamRevisions, p.upstreamIsCurrent = resolved, revisions, taking
	if last := p.status.Upstream; last == nil || last.Name != resolved.Name {
		p.status.Upstream = &v1alpha1.ResolvedUpstream{Name: resolved.Name, Revision: resolved.Spec.Revision, WorkspaceName: resolved.Spec.WorkspaceName}
		if last != nil {
			p.status.Upstream.Digest = last.Digest // It is that of the package's lock, which has not moved yet.
		}
	}
	return nil
}

// cloneSource returns the revision that a first draft can be cloned from. A pinned commit may have none.
func (p *pass) cloneSource() *porchapi.PackageRevision {
	if commit := p.variant.Spec.Upstream.Commit; commit != "" {
		return origin.AtCommit(commit, p.upstreamRevisions)
	}
	return p.upstream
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
	repository, err := u.Cluster.Repository(u.ctx, u.variant.Namespace, u.upstream.Spec.Repository)
	return origin.WithFullLock(u.upstream, repository, u.status.ClonedFrom), unreadable(err)
}

func (u upstreams) Read(revision *porchapi.PackageRevision) (krm.Files, error) {
	files, err := u.filesOf(u.ctx, revision)
	return files, unreadable(err)
}
