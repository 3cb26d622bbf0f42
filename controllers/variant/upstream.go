package variant

import (
	"context"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// resolveUpstream sets p.upstream. The cache will do, except before taking content from an upstream that can move.
func (p *pass) resolveUpstream(ctx context.Context, taking bool) error {
	upstream := *p.variant.Spec.Upstream
	revisions, err := p.Revisions.Package(p.variant.Namespace, upstream.Repo, upstream.Package)
	resolved, _ := plan.ResolveUpstream(upstream, revisions)
	if err != nil || resolved == nil || p.distrustCaches || p.hasMigrated(ctx, resolved) || (taking && (upstream.Track != "" || upstream.Commit != "" || plan.IsBranchHead(resolved))) {
		if revisions, err = p.Revisions.Refresh(ctx, p.upstreamKey(), p.lastUpstream()...); err != nil {
			return err
		}
		p.retryUnnumbered(ctx, revisions)
		if resolved, err = plan.ResolveUpstream(upstream, revisions); err != nil {
			return fmt.Errorf("%w; waiting for it to be published", err)
		}
	}
	if resolved.Commit() == "" {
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

// hasMigrated reports whether a cached revision is of the API that its repository has left.
func (p *pass) hasMigrated(ctx context.Context, cached *porchapi.PackageRevision) bool {
	repository, _ := p.Cluster.Repository(ctx, p.variant.Namespace, cached.Spec.Repository)
	return p.variant.Spec.Upstream.Commit == "" && repository.OnV1Alpha2() != (cached.Status.Async != nil)
}

// lastUpstream names the revision that spec.upstream last resolved to, if it is of the same package. A list may lack it.
func (p *pass) lastUpstream() []string {
	spec, last := p.variant.Spec.Upstream, p.status.Upstream
	if last == nil || spec.Commit != "" || last.Name != plan.RevisionName(spec.Repo, spec.Package, last.WorkspaceName) {
		return nil
	}
	return []string{last.Name}
}

// cloneSource returns the revision that a first draft on v1alpha1 can be cloned from. A pinned commit may have none.
func (p *pass) cloneSource() *porchapi.PackageRevision {
	source := p.upstream
	if commit := p.variant.Spec.Upstream.Commit; commit != "" {
		source = origin.AtCommit(commit, p.upstreamRevisions)
	}
	if source == nil || source.Status.Async != nil {
		return nil
	}
	return source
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
	files, err := u.upstreamFiles(u.ctx, revision)
	return files, unreadable(err)
}
