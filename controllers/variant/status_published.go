package variant

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// describePublished says which revision the clusters should run, for the checks of the variant's set.
func (p *pass) describePublished(failed *failure) {
	revision := cmp.Or(p.pkg.Latest, p.pkg.Head)
	if revision == nil {
		p.status.Published = nil
		return
	}
	published := &v1alpha1.PublishedRevision{
		Name: revision.Name, Revision: revision.Spec.Revision, Commit: revision.Commit(), Time: revision.Status.PublishedAt,
	}
	if last := p.status.Published; last != nil && last.Name == published.Name && (published.Revision > 0 || last.Commit == published.Commit) {
		published.SpecDigest, published.BranchCommit, published.Time = last.SpecDigest, last.BranchCommit, last.Time
	} else if last != nil || p.notice != nil || meta.IsStatusConditionFalse(p.variant.Status.Conditions, v1alpha1.ConditionPublished) {
		// Until its next sync Porch gives the time at which the draft was made, and health from then must not count.
		published.Time = metav1.Now().Rfc3339Copy()
	}
	if failed == nil && p.pkg.Open == nil || p.wasReadyAt(published.Name) {
		published.SpecDigest = p.variant.Spec.Digest()
	}
	if branch := p.status.Branch; failed == nil && branch != nil && branch.Held == published.Revision && branch.Highest == published.Revision && branch.Commit != published.Commit {
		published.BranchCommit = branch.Commit
	}
	p.status.Published = published
}

// wasReadyAt reports whether the last pass found that a revision carries the present spec. It may have been
// a draft then, and an injected object may have changed before this pass, which then opens the next at once.
func (p *pass) wasReadyAt(name string) bool {
	last := p.stored
	return last.ObservedGeneration == p.variant.Generation && meta.IsStatusConditionTrue(last.Conditions, v1alpha1.ConditionReady) &&
		len(last.DownstreamTargets) == 1 && last.DownstreamTargets[0].Name == name
}
