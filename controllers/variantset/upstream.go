package variantset

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// upstreamTimeout frees a worker from a repository that hangs.
const upstreamTimeout = 30 * time.Second

// resolveUpstream trusts the cache only when it agrees with status. A cache
// that lacks the newest revision would otherwise take a tracking fleet back.
func (p *pass) resolveUpstream(ctx context.Context) error {
	upstream, last := *p.set.Spec.Upstream, p.set.Status.Upstream
	var expected []string
	if upstream.Commit == "" && last != nil && last.Name == plan.RevisionName(upstream.Repo, upstream.Package, last.WorkspaceName) {
		expected = []string{last.Name}
	}
	if cached, err := p.Revisions.Package(p.set.Namespace, upstream.Repo, upstream.Package); err == nil && expected != nil && !p.checkRequested() {
		if p.upstream, err = plan.ResolveUpstream(upstream, cached); err == nil && p.upstream.Name == last.Name && p.trackedCommit() == last.Commit {
			p.behind = origin.NewerTag(upstream, cached)
			return nil
		}
	}
	return p.refreshUpstream(ctx, expected...)
}

func (p *pass) refreshUpstream(ctx context.Context, expected ...string) error {
	upstream := *p.set.Spec.Upstream
	key := porch.PackageKey{Namespace: p.set.Namespace, Repo: upstream.Repo, Package: upstream.Package}
	ctx, cancel := context.WithTimeout(ctx, upstreamTimeout)
	defer cancel()
	live, err := p.Revisions.Refresh(ctx, key, expected...)
	if err != nil {
		return fmt.Errorf("reading the revisions of %s: %w", key, err)
	}
	p.upstream, err = plan.ResolveUpstream(upstream, live)
	p.behind = origin.NewerTag(upstream, live)
	return err
}

// recallUpstream goes on with the upstream of the newest release if that has been deleted, since the release may have to be rolled back.
func (p *pass) recallUpstream(ctx context.Context, cause error) bool {
	digest := p.memory.saved.history.LatestTemplates()
	if !errors.Is(cause, plan.ErrUpstreamNotFound) || digest == "" {
		return false
	}
	data, err := p.loadSnapshot(ctx, digest)
	if err != nil {
		return false
	}
	templates, err := fanout.TemplatesOfSnapshot(data)
	if err != nil || !equality.Semantic.DeepEqual(templates.Spec.Upstream, p.set.Spec.Upstream) {
		return false
	}
	p.upstream, p.upstreamGone = templates.Upstream, cause
	return true
}

// trackedCommit returns the commit that a set which tracks the head pins its children to, or "".
func (p *pass) trackedCommit() string {
	if p.set.Spec.Upstream.Track != v1alpha1.TrackHead {
		return ""
	}
	return p.upstream.Commit()
}

func (p *pass) upstreamStatus() *v1alpha1.ResolvedUpstream {
	spec := p.upstream.Spec
	return &v1alpha1.ResolvedUpstream{Name: p.upstream.Name, Revision: spec.Revision, WorkspaceName: spec.WorkspaceName, Commit: p.trackedCommit(), Behind: p.behind}
}

// upstreamIdentity changes when anything that children take from the upstream does.
func (p *pass) upstreamIdentity() string {
	return fmt.Sprintf("%q %q %q %s", p.upstream.Name, p.upstream.Labels, p.upstream.Annotations, p.upstream.Commit())
}
