package plan

import (
	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// nephioPolicyAnnotation has Nephio's approver publish a revision with no person involved.
const nephioPolicyAnnotation = "approval.nephio.org/policy"

// nephioInitialPolicy limits that to a package's first revision.
const nephioInitialPolicy = "initial"

// Step is what a variant does next with its current revision.
type Step int

// The steps.
const (
	Rest Step = iota
	WriteDraft
	OpenDraft
	Withdraw
	AwaitReview
	Propose
	Publish
	RefusePublish
)

// Facts is what Next needs to know beyond the revisions.
type Facts struct {
	// Differs is true when the current revision's files are not the wanted ones.
	Differs bool
	// Reverts is true when they lack work that is on the branch, or that an earlier revision was published over.
	Reverts bool
	// Needless is true when the open revision holds only a change that has been taken back.
	Needless bool
	// Policy is the variant's approval policy.
	Policy v1alpha1.ApprovalPolicy
	// MayPublish is true when the controller is allowed to publish.
	MayPublish bool
}

// Next returns the next step for a package that has a current revision.
func Next(p Package, facts Facts) Step {
	if facts.Differs {
		return nextForChange(p, facts)
	}
	switch {
	case p.Open == nil, facts.Policy != v1alpha1.ApprovalPropose && facts.Policy != v1alpha1.ApprovalPublish:
		return Rest
	case facts.Policy == v1alpha1.ApprovalPublish && !facts.MayPublish:
		return RefusePublish
	case len(UnmetGates(p.Open)) > 0:
		return Rest
	case p.Open.Spec.Lifecycle == porch.Draft:
		return Propose
	case facts.Policy == v1alpha1.ApprovalPublish:
		return Publish
	}
	return Rest
}

func nextForChange(p Package, facts Facts) Step {
	if p.Open == nil {
		return OpenDraft
	}
	if p.Open.Spec.Lifecycle == porch.Draft {
		return WriteDraft
	}
	// A stale proposal may wait only where a person will see it, and approving it reverts nothing.
	_, overtaken := p.Overtaken()
	abandoned := facts.Needless && !ApprovedByMachine(p.Open)
	if overtaken || facts.Reverts || abandoned || p.openIsApprovedByMachine() || (facts.Policy == v1alpha1.ApprovalPublish && facts.MayPublish) {
		return Withdraw
	}
	return AwaitReview
}

func (p Package) openIsApprovedByMachine() bool {
	first := p.Latest == nil && p.Head == nil
	return ApprovedByMachine(p.Open) && (first || p.Open.Annotations[nephioPolicyAnnotation] != nephioInitialPolicy)
}

// ApprovedByMachine reports whether a revision has a policy for Nephio's approver.
func ApprovedByMachine(r *porch.PackageRevision) bool {
	_, annotated := r.Annotations[nephioPolicyAnnotation]
	return annotated
}

// NephioWarning says why Nephio's approver would ignore a variant that asks for it, or returns "".
// The Repository is that of the downstream, and may be nil.
func NephioWarning(variant *v1alpha1.PackageVariant, repository *porch.Repository) string {
	_, asks := variant.Spec.Annotations[nephioPolicyAnnotation]
	switch upstream := variant.Spec.Upstream; {
	case !asks:
	case repository.OnV1Alpha2():
		return "Nephio's approver does not watch Porch's v1alpha2, which the Repository " + repository.Name + " is on; use approvalPolicy or pkgvar approve"
	case upstream != nil && upstream.Revision != nil && !upstream.Revision.IsInteger:
		return "Nephio's approver skips a variant whose spec.upstream.revision is a string; give an integer or a workspaceName"
	}
	return ""
}
