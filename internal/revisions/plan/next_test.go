package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func TestNext(t *testing.T) {
	first := revision("first", 1, ownedBy(ours))
	open := func(traits ...trait) revisions {
		return revisions{first, revision("open", 0, append(traits, ownedBy(ours), editOf("first"))...)}
	}
	nephio := func(r *porch.PackageRevision) {
		r.Annotations = map[string]string{"approval.nephio.org/policy": "always"}
	}
	proposed := in(porch.Proposed)
	differs := plan.Facts{Differs: true}
	propose, publish := plan.Facts{Policy: v1alpha1.ApprovalPropose}, plan.Facts{Policy: v1alpha1.ApprovalPublish, MayPublish: true}
	for _, c := range []struct {
		reason string
		seen   revisions
		facts  plan.Facts
		want   plan.Step
	}{
		{"nothing differs", open(), plan.Facts{}, plan.Rest},
		{"a draft takes the change", open(), differs, plan.WriteDraft},
		{"a person's draft does not", revisions{first, revision("person", 0)}, differs, plan.OpenDraft},
		{"a person reviews the proposal first", open(proposed), differs, plan.AwaitReview},
		{"also when we proposed it", open(proposed), plan.Facts{Differs: true, Policy: v1alpha1.ApprovalPropose}, plan.AwaitReview},
		{"Nephio would approve a stale proposal", open(proposed, nephio), differs, plan.Withdraw},
		{"so would we", open(proposed), plan.Facts{Differs: true, Policy: v1alpha1.ApprovalPublish, MayPublish: true}, plan.Withdraw},
		{"the proposal would revert a hotfix", append(open(proposed), revision("hotfix", 2)), differs, plan.Withdraw},
		{"true gates let a draft be proposed", open(gated("g", "True")), propose, plan.Propose},
		{"a false gate does not", open(gated("g", "False")), propose, plan.Rest},
		{"no condition meets the pending gate", open(gated(v1alpha1.PendingGate, "True")), publish, plan.Rest},
		{"propose stops at the proposal", open(proposed), propose, plan.Rest},
		{"publish goes on", open(proposed), publish, plan.Publish},
		{"unless the controller may not", open(), plan.Facts{Policy: v1alpha1.ApprovalPublish}, plan.RefusePublish},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, c.want, plan.Next(plan.Survey(newVariant(), c.seen), c.facts))
		})
	}
}

func TestNewDraftFollowsTheHighestWorkspaceAndKeepsGates(t *testing.T) {
	variant := newVariant()
	pkg := plan.Survey(variant, revisions{revision("packagevariant-9", 1, ownedBy(ours)), revision("packagevariant-10", 0), revision("hotfix", 2)})
	draft := plan.NewDraft(variant, pkg.NextWorkspace(0), pkg.Current(), []string{v1alpha1.PendingGate, "inherited"}, true)
	draft.Name = "edge.app.packagevariant-11"

	assert.Equal(t, "packagevariant-11", draft.Spec.WorkspaceName)
	assert.Equal(t, "edge.app.hotfix", plan.StartedFrom(draft))
	assert.Equal(t, []string{"inherited", v1alpha1.PendingGate}, plan.UnmetGates(draft))
	assert.Equal(t, ours, plan.Creator(draft))
	assert.True(t, plan.OwnedBy(draft, ours))
}
