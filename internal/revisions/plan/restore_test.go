package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// recorded gives a revision a record, and the marker that a variant which is gone put on the named workspace.
func recorded(workspace string, by record.Owner) trait {
	return func(r *porch.PackageRevision) {
		annotations := map[string]string{v1alpha1.MarkerAnnotation: "gone/edge.app." + workspace}
		if by.Variant != "" {
			annotations[v1alpha1.RecordAnnotation] = fmt.Sprintf(`{"variant": %q, "set": %q, "path": %q}`, by.Variant, by.Set, by.Path)
		}
		r.Spec.PackageMetadata = &porch.PackageMetadata{Annotations: annotations}
	}
}

func TestTakingBackByRecord(t *testing.T) {
	var (
		us     = record.Owner{Variant: "default/pv", Path: "edge/app"}
		other  = record.Owner{Variant: "default/other", Path: "edge/app"}
		oldSet = record.Owner{Variant: "default/old-edge-app", Set: "default/old", Path: "edge/app"}
		farSet = record.Owner{Variant: "far/old-edge-app", Set: "far/old", Path: "edge/app"}
		by     = func(b record.Owner, workspace string, number int64, traits ...trait) porch.PackageRevision {
			return revision(workspace, number, append(traits, recorded(workspace, b))...)
		}
		tookA, tookDraft = "reclaimed a: Published, owned true", "reclaimed packagevariant-3: Draft, owned true"
	)
	for _, c := range []struct {
		reason       string
		child, adopt bool
		seen         revisions
		want         []string
		obstacle     error
	}{
		{reason: "its revisions and its newest draft, but no person's", want: []string{tookA, tookDraft}, seen: revisions{
			by(us, "a", 1), revision("hotfix", 2, recorded("a", us)), by(us, "packagevariant-2", 0), by(us, "packagevariant-3", 0), revision("copy", 0, recorded("a", us))}},
		{reason: "a first draft", seen: revisions{by(us, "packagevariant-3", 0)}, want: []string{tookDraft}},
		{reason: "a draft that has no record yet", seen: revisions{by(us, "a", 1), by(record.Owner{}, "packagevariant-3", 0)}, want: []string{tookA, tookDraft}},
		{reason: "the draft, after a crash between the two", seen: revisions{by(us, "a", 1, ownedBy(ours)), by(us, "packagevariant-3", 0)}, want: []string{tookDraft}},
		{reason: "no second draft", seen: revisions{revision("open", 0, ownedBy(ours)), by(us, "packagevariant-3", 0)}},
		{reason: "not another variant's draft", seen: revisions{by(us, "a", 1), by(other, "packagevariant-3", 0)}, want: []string{tookA}},
		{reason: "a package that is only on its branch", seen: revisions{revision("main", porch.BranchHead, recorded("a", us))}},
		{reason: "in another namespace", seen: revisions{by(record.Owner{Variant: "old/pv", Path: "edge/app"}, "a", 1)}, want: []string{tookA}},
		{reason: "not a clone of its package", seen: revisions{by(record.Owner{Variant: "default/pv", Path: "west/app"}, "a", 1)}, obstacle: plan.ErrForeignPackage},
		{reason: "not what another has written since", seen: revisions{by(us, "a", 1), by(other, "b", 2), by(us, "packagevariant-3", 0)}, obstacle: plan.ErrForeignPackage},
		{reason: "not from a living owner", seen: revisions{by(us, "a", 1, ownedBy(theirs))}, obstacle: plan.ErrOwnedByOther},
		{reason: "its draft of a package that it adopts again", adopt: true, seen: revisions{revision("a", 1), by(us, "packagevariant-3", 0)},
			want: []string{tookDraft, "adopted a: Published, owned true"}},
		{reason: "from another set, with the deletions withdrawn", child: true, want: []string{"reclaimed main: Published, owned false", tookA},
			seen: revisions{by(oldSet, "a", 1, in(porch.DeletionProposed)), revision("main", porch.BranchHead, in(porch.DeletionProposed))}},
		{reason: "the head, whose deletion a release that was cut short proposed", want: []string{"reclaimed main: Published, owned false", tookA},
			seen: revisions{by(us, "a", 1), revision("main", porch.BranchHead, in(porch.DeletionProposed))}},
		{reason: "not from a set of another namespace", child: true, seen: revisions{by(farSet, "a", 1)}, obstacle: plan.ErrForeignPackage},
		{reason: "not a plain variant from a set", seen: revisions{by(oldSet, "a", 1)}, obstacle: plan.ErrForeignPackage},
		{reason: "not a set from a plain variant", child: true, seen: revisions{by(other, "a", 1)}, obstacle: plan.ErrForeignPackage},
	} {
		t.Run(c.reason, func(t *testing.T) {
			variant := newVariant()
			if c.child {
				variant.OwnerReferences = []metav1.OwnerReference{{Kind: v1alpha2.Kind, Name: "new", UID: "new", Controller: new(true)}}
			}
			if c.adopt {
				variant.Spec.AdoptionPolicy = v1alpha1.AdoptExisting
			}
			changes, err := plan.Claim(variant, c.seen)
			require.ErrorIs(t, err, c.obstacle)
			assert.Equal(t, c.want, describe(changes))
			if err != nil {
				assert.NotContains(t, err.Error(), "delete")
			}
		})
	}
}

func TestNoMachineApprovesAKeptDraft(t *testing.T) {
	draft := revision("a", 0, ownedBy(ours))
	draft.Annotations = map[string]string{"approval.nephio.org/policy": "always"}
	kept := plan.Kept(newVariant(), &draft).Wanted
	assert.False(t, plan.ApprovedByMachine(kept))
	assert.Empty(t, kept.OwnerReferences)
}
