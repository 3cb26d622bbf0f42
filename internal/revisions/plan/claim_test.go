package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func TestClaim(t *testing.T) {
	head := revision("main", porch.BranchHead)
	for _, c := range []struct {
		reason   string
		adopt    bool
		released []string
		seen     revisions
		want     []string
		obstacle error
	}{
		{reason: "an empty target needs nothing"},
		{reason: "a lone draft is in the way", seen: revisions{revision("a", 0)}, obstacle: plan.ErrForeignPackage},
		{reason: "so is a package pushed with git", seen: revisions{head}, obstacle: plan.ErrForeignPackage},
		{reason: "but not the head that our deleted revisions left", seen: revisions{revision("main", porch.BranchHead, markedAs("a"))}},
		{reason: "people's work on our package blocks nothing", seen: revisions{revision("a", 1, ownedBy(ours)), revision("b", 2), revision("c", 0)}},
		{reason: "a draft that lost its owner is mended", seen: revisions{revision("a", 0, markedAs("a"))}, want: []string{"mended a: Draft, owned true"}},
		{reason: "a person's copy is not", seen: revisions{revision("a", 1, ownedBy(ours)), revision("b", 0, markedAs("a"))}},
		{reason: "a released revision is reclaimed, and its deletion withdrawn", released: []string{"edge.app.a"},
			seen: revisions{revision("a", 1, in(porch.DeletionProposed))}, want: []string{"reclaimed a: Published, owned true"}},
		{reason: "a person's deletion proposal stands", seen: revisions{revision("a", 1, ownedBy(ours), in(porch.DeletionProposed))}},
		{reason: "adoption takes what is published, and neither head nor draft", adopt: true,
			seen: revisions{head, revision("a", 1), revision("b", 0)}, want: []string{"adopted a: Published, owned true"}},
		{reason: "adoption takes one draft when nothing is published", adopt: true,
			seen: revisions{revision("b", 0), revision("a", 0)}, want: []string{"adopted a: Draft, owned true"}},
		{reason: "adoption never takes from another variant", adopt: true,
			seen: revisions{revision("a", 1, ownedBy(theirs)), revision("b", 2)}, obstacle: plan.ErrOwnedByOther},
		{reason: "of two owners, that of the older revision yields",
			seen: revisions{revision("packagevariant-1", 1, ownedBy(ours)), revision("packagevariant-2", 0, ownedBy(theirs))}, obstacle: plan.ErrOwnedByOther},
		{reason: "and that of the newer goes on", seen: revisions{revision("packagevariant-1", 1, ownedBy(theirs)), revision("packagevariant-2", 0, ownedBy(ours))}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			variant := newVariant()
			variant.Status.Released = []v1alpha1.PackageRevisions{{Downstream: edgeApp, Names: c.released}}
			if c.adopt {
				variant.Spec.AdoptionPolicy = v1alpha1.AdoptExisting
			}
			changes, err := plan.Claim(variant, c.seen)
			require.ErrorIs(t, err, c.obstacle)
			assert.Equal(t, c.want, describe(changes))
		})
	}
}

func TestMendingAddsLabelsAndOverwritesNone(t *testing.T) {
	variant := newVariant()
	variant.Spec.Labels = map[string]string{"lost": "ours", "changed": "ours", porch.LatestLabel: "true"}
	draft := revision("a", 0, ownedBy(ours), markedAs("a"))
	draft.Labels = map[string]string{"changed": "theirs"}

	changes, err := plan.Claim(variant, revisions{draft})
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, map[string]string{"lost": "ours", "changed": "theirs"}, changes[0].Wanted.Labels)
}

func TestRelease(t *testing.T) {
	seen := revisions{
		revision("old", 1, ownedBy(ours)), revision("hotfix", 2, markedAs("old")), revision("open", 0, ownedBy(ours), in(porch.Proposed)),
		revision("cut-short", 0, markedAs("cut-short"), gated(v1alpha1.PendingGate, "")), revision("orphan", 0, markedAs("orphan")),
		revision("person", 0, markedAs("old")),
	}
	orphaned := []string{"orphaned old: Published, owned false", "orphaned open: Proposed, owned false"}
	for policy, want := range map[v1alpha1.DeletionPolicy][]string{
		"":                      {"proposed deleting old: DeletionProposed, owned false", "deleted open", "deleted cut-short"},
		v1alpha1.DeletionOrphan: orphaned,
		"Orphan (a typo)":       orphaned,
	} {
		variant := newVariant()
		variant.Spec.DeletionPolicy = policy
		assert.Equal(t, want, describe(plan.Disown(variant, seen)), "policy %q", policy)
	}

	variant := newVariant()
	variant.Finalizers = []string{"orphan"}
	assert.Equal(t, orphaned, describe(plan.Disown(variant, seen)), "--cascade=orphan overrides the policy")
}

func TestAnAdoptionIsTheSameOnceStatusHasRecordedIt(t *testing.T) {
	variant, seen := newVariant(), revisions{revision("a", 1)}
	variant.Spec.AdoptionPolicy = v1alpha1.AdoptExisting
	before, err := plan.Claim(variant, seen)
	require.NoError(t, err)

	variant.Status.Owned = []v1alpha1.PackageRevisions{{Downstream: edgeApp, Names: []string{"edge.app.a"}}}
	after, err := plan.Claim(variant, seen)
	require.NoError(t, err)
	require.Len(t, after, 1)
	assert.Equal(t, before[0].Wanted, after[0].Wanted)
}
