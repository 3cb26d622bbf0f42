package variantset

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// identifyUpstreamFiles reads the upstream once for each commit, so that a commit which alters no file ends no halt.
func (p *pass) identifyUpstreamFiles(ctx context.Context) error {
	spec, revision, commit := p.set.Spec.Upstream, p.upstream, p.upstream.Commit()
	staysOnBranch := p.set.Spec.Rollout != nil && spec.Track == "" && spec.Commit == "" && plan.IsBranchHead(revision)
	if p.upstreamFiles = p.memory.saved.history.UpstreamFiles(spec.Package, commit); p.upstreamFiles != "" || staysOnBranch || commit == "" || p.upstreamGone != nil {
		return nil
	}
	if spec.Commit != "" {
		revision = origin.AtCommit(commit, p.Revisions.Known(porch.PackageKey{Namespace: p.set.Namespace, Repo: spec.Repo, Package: spec.Package}))
	}
	if revision == nil {
		p.upstreamFiles = commit // Porch shows no files for a commit that has no revision.
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, upstreamTimeout)
	defer cancel()
	files, err := p.ReadUpstream(ctx, revision)
	if errors.Is(err, porch.ErrConflict) {
		return cmp.Or(p.refreshUpstream(ctx), errCacheBehind)
	} else if err != nil {
		return fmt.Errorf("reading the upstream: %w", err)
	}
	// The children report a Kptfile that cannot be read.
	if content, err := record.Content(files); err == nil {
		files = content
	}
	p.upstreamFiles = krm.Digest(files)
	return nil
}
