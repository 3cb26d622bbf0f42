package variant

import (
	"context"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
)

// noteBehind records in status.upstream which files the package takes, and what is newer.
func (p *pass) noteBehind(ctx context.Context, step *engine.Step) {
	status, spec := p.status.Upstream, *p.variant.Spec.Upstream
	if status == nil || step.Lock == nil {
		return
	}
	status.Behind = origin.NewerTag(spec, p.upstreamRevisions)
	head, taken := origin.HeadToWatch(spec, p.upstreamRevisions), step.Lock.Commit
	if head == nil && spec.Track != v1alpha1.TrackHead {
		return
	}
	// Files that cannot be read have no digest. That costs at most a needless draft, and must not fail a package that stays.
	digestOf := func(revision *porchapi.PackageRevision) string {
		files, err := p.upstreamFiles(ctx, revision)
		if err != nil {
			return ""
		}
		return engine.UpstreamDigest(taken, files)
	}
	if shown := origin.AtCommit(taken, p.upstreamRevisions); shown != nil {
		status.Digest = digestOf(shown)
	}
	if head == nil || step.Action == engine.Revert {
		return
	}
	if at := head.Commit(); at != taken && at != spec.Commit && (status.Digest == "" || digestOf(head) != status.Digest) {
		status.Behind = origin.HeadMoved(head, taken)
	}
}

// upstreamNews returns what an idle variant must hear of besides its own revision: where that is in git, and what is newer.
func (p *pass) upstreamNews(ctx context.Context) []string {
	spec, revisions := *p.variant.Spec.Upstream, p.upstreamRevisions
	if p.upstream == nil {
		revisions, _ = p.Revisions.Package(p.variant.Namespace, spec.Repo, spec.Package)
	}
	repository, _ := p.Cluster.Repository(ctx, p.variant.Namespace, spec.Repo)
	news := []string{origin.PathIn(repository, spec.Package), origin.NewerTag(spec, revisions)}
	if head := origin.HeadToWatch(spec, revisions); head != nil {
		news = append(news, head.Commit())
	}
	return news
}
