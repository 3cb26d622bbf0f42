package variant

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
)

// noteBehind records in status.upstream which files the package takes, and what is newer.
func (p *pass) noteBehind(ctx context.Context, step *engine.Step) {
	status, spec, among := p.status.Upstream, *p.variant.Spec.Upstream, p.inputs.upstreams.resolved.Among
	if status == nil || step.Lock == nil {
		return
	}
	status.Behind = origin.NewerTag(spec, among)
	head, taken := origin.HeadToWatch(spec, among), step.Lock.Commit
	if head == nil && spec.Track != v1alpha1.TrackHead {
		return
	}
	// Files that cannot be read have no digest. That costs at most a needless draft, and must not fail a package that stays.
	digestOf := func(revision *porchapi.PackageRevision) string {
		files, err := p.Store.LockedFiles(ctx, revision)
		if err != nil {
			log.FromContext(ctx).Info("Could not read an upstream revision", "revision", revision.Name, "error", err.Error())
			return ""
		}
		return engine.UpstreamDigest(taken, files)
	}
	if shown := origin.AtCommit(taken, among); shown != nil {
		status.Digest = digestOf(shown)
	}
	if head == nil || step.Action == engine.Revert {
		return
	}
	if at := head.Commit(); at != taken && at != spec.Commit && (status.Digest == "" || digestOf(head) != status.Digest) {
		status.Behind = origin.HeadMoved(head, taken)
	}
}
