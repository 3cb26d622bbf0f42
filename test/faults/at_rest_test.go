package faults

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func TestTheRevisionBehindADiscardedDraftIsMendedInTheSamePass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 0)
		w.faulty = false
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.ApprovalPolicy = v1alpha1.ApprovalPublish })
		w.reconcile()
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy = v1alpha1.ApprovalManual
			w.setChanges(spec, false)
		})
		w.reconcile()

		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.Pipeline, spec.PackageContext = w.undone.Pipeline, w.undone.PackageContext
			spec.Annotations = map[string]string{"review": "by-hand"}
		})
		w.reconcile()
		open, latest := w.newest(*w.variant.Spec.Downstream)
		require.Nil(t, open)
		require.Equal(t, "by-hand", latest.Annotations["review"])
		w.checkAtRest()
	})
}

// Porch's own controller gives a draft no anchor, and one is not worth a write until it is published.
func TestADraftWithNoAnchorGetsOneWhenItIsPublished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 0)
		w.faulty = false
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy, spec.DeletionPolicy = v1alpha1.ApprovalManual, v1alpha1.DeletionOrphan
		})
		w.reconcile()
		draft, _ := w.newest(*w.variant.Spec.Downstream)
		draft.OwnerReferences = draft.OwnerReferences[:1]
		_, err := w.store.Update(t.Context(), draft)
		require.NoError(t, err)

		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.ApprovalPolicy = v1alpha1.ApprovalPublish })
		w.reconcile()
		_, latest := w.newest(*w.variant.Spec.Downstream)
		require.True(t, plan.Anchored(latest))
		w.checkAtRest()
	})
}
