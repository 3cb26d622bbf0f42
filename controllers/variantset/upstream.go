package variantset

import (
	"context"
	"fmt"
	"time"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// upstreamTimeout frees a worker from a repository that hangs.
const upstreamTimeout = 30 * time.Second

// resolveUpstream trusts the cache only when it agrees with status. A cache
// that lacks the newest revision would otherwise take a tracking fleet back.
func (p *pass) resolveUpstream(ctx context.Context) error {
	upstream, last := *p.set.Spec.Upstream, p.set.Status.Upstream
	var expected []string
	if last != nil && last.Name == plan.RevisionName(upstream.Repo, upstream.Package, last.WorkspaceName) {
		expected = []string{last.Name}
	}
	if cached, err := p.Revisions.Package(p.set.Namespace, upstream.Repo, upstream.Package); err == nil && expected != nil && !p.checkRequested() {
		if p.upstream, err = plan.ResolveUpstream(upstream, cached); err == nil && p.upstream.Name == last.Name {
			return nil
		}
	}
	key := porch.PackageKey{Namespace: p.set.Namespace, Repo: upstream.Repo, Package: upstream.Package}
	ctx, cancel := context.WithTimeout(ctx, upstreamTimeout)
	defer cancel()
	live, err := p.Revisions.Refresh(ctx, key, expected...)
	if err != nil {
		return fmt.Errorf("reading the revisions of %s: %w", key, err)
	}
	p.upstream, err = plan.ResolveUpstream(upstream, live)
	return err
}

// upstreamIdentity changes when anything that children take from the upstream does.
func upstreamIdentity(revision *porchapi.PackageRevision) string {
	return fmt.Sprintf("%q %q %q", revision.Name, revision.Labels, revision.Annotations)
}
