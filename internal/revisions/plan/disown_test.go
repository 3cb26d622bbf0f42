package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func TestDisownProposesDeletingOnlyAHeadThatIsTheVariants(t *testing.T) {
	head := revision("main", porch.BranchHead, markedAs("a"))
	for reason, c := range map[string]struct {
		seen     revisions
		proposed bool
	}{
		"it published the package":        {revisions{revision("a", 1, ownedBy(ours)), head}, true},
		"a person published on top":       {revisions{revision("a", 1, ownedBy(ours)), revision("b", 2), head}, true},
		"its revisions were deleted":      {revisions{head}, true},
		"it has released its revisions":   {revisions{revision("a", 1), head}, false},
		"it has only a draft":             {revisions{revision("b", 0, ownedBy(ours)), revision("main", porch.BranchHead)}, false},
		"another variant has the package": {revisions{revision("a", 1, ownedBy(ours)), revision("b", 2, ownedBy(theirs)), head}, false},
	} {
		variant := newVariant()
		variant.Status.Owned = []v1alpha1.PackageRevisions{{Downstream: edgeApp}}
		changes := describe(plan.Disown(variant, c.seen))
		assert.Equal(t, c.proposed, len(changes) > 0 && changes[0] == "proposed deleting main: DeletionProposed, owned false", reason)
	}
}

func childOf(set, uid types.UID) *v1alpha1.PackageVariant {
	variant := newVariant()
	variant.UID = uid
	variant.OwnerReferences = []metav1.OwnerReference{{Kind: v1alpha2.Kind, UID: set, Controller: new(true)}}
	return variant
}

func TestOnlyItsOwnSetTakesAReleasedPackageBack(t *testing.T) {
	first := childOf("set", "first")
	made := revision("a", 1, ownedBy("first"))
	made.Spec.PackageMetadata = plan.NewDraft(first, "a", &made, nil, false).Spec.PackageMetadata
	adopted := revision("a", 1, ownedBy("first"))
	for reason, c := range map[string]struct {
		revision     porch.PackageRevision
		unregistered bool
	}{"made": {made, false}, "adopted": {adopted, false}, "made, and the Repository was registered anew": {made, true}} {
		t.Run(reason, func(t *testing.T) {
			var left revisions
			for _, change := range plan.Disown(first, revisions{c.revision, revision("main", porch.BranchHead)}) {
				if c.unregistered {
					change.Wanted.Annotations = nil
				}
				left = append(left, *change.Wanted)
			}
			changes, err := plan.Claim(childOf("set", ours), left)
			require.NoError(t, err)
			assert.Equal(t, []string{"reclaimed main: Published, owned false", "reclaimed a: Published, owned true"}, describe(changes))

			for _, other := range []*v1alpha1.PackageVariant{childOf("another", ours), newVariant()} {
				_, err = plan.Claim(other, left)
				require.ErrorIs(t, err, plan.ErrForeignPackage)
			}
		})
	}
}

func TestWhatLeavesTheSpecLeavesTheOpenDraft(t *testing.T) {
	variant := newVariant()
	variant.Spec.Annotations = map[string]string{"removed": "a", "changed": "a", "kept": "a", "overridden": "a"}
	variant.Status.DraftMetadata = plan.DraftMetadata(variant, v1alpha1.DraftMetadata{})
	draft := revision("a", 0, ownedBy(ours))
	draft.Annotations = map[string]string{"removed": "a", "changed": "a", "kept": "a", "overridden": "theirs", "other": "theirs"}
	published := revision("b", 1, ownedBy(ours))
	published.Annotations = draft.Annotations
	variant.Spec.Annotations = map[string]string{"changed": "b", "kept": "a"}

	changes, err := plan.Claim(variant, revisions{draft, published})
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, map[string]string{"changed": "b", "kept": "a", "overridden": "theirs", "other": "theirs"}, changes[0].Wanted.Annotations)
}

func TestNephiosPolicyInitialApprovesOnlyAFirstRevision(t *testing.T) {
	proposal := revision("b", 0, ownedBy(ours), in(porch.Proposed), editOf("a"))
	proposal.Annotations = map[string]string{"approval.nephio.org/policy": "initial"}
	next := func(seen ...porch.PackageRevision) plan.Step {
		return plan.Next(plan.Survey(newVariant(), seen), plan.Facts{Differs: true})
	}
	assert.Equal(t, plan.Withdraw, next(proposal))
	assert.Equal(t, plan.AwaitReview, next(proposal, revision("a", 1)))
}

func TestPublishedRevisionsOfEarlierVersionsAreAnchored(t *testing.T) {
	seen := revisions{revision("a", 1, ownedBy(ours), markedAs("a")), revision("b", 2, ownedBy(ours)), revision("c", 0, ownedBy(ours), markedAs("c"))}
	for policy, want := range map[v1alpha1.DeletionPolicy][]string{
		v1alpha1.DeletionDelete: {"anchored a: Published, owned true"},
		v1alpha1.DeletionOrphan: {"anchored a: Published, owned true", "anchored b: Published, owned true"},
	} {
		variant := newVariant()
		variant.Spec.DeletionPolicy = policy
		changes, err := plan.Claim(variant, seen)
		require.NoError(t, err)
		assert.Equal(t, want, describe(changes))
		assert.True(t, plan.Anchored(changes[0].Wanted))
	}
}
