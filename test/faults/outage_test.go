package faults

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// Random steps reach this order of events about once in 10,000 seeds.
func TestACrashAMoveAndAnOutageDoNotSkipTheCleanUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 0)
		w.faulty = false
		first, second := targets[0], targets[2]
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.Downstream = &first })
		w.store.Subscribe(func(porchdouble.Event) { w.crashed = w.variant.DeletionTimestamp == nil })
		w.reconcile()
		require.Len(t, w.revisions(first), 1, "the controller crashed just after its create")

		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.Downstream = &second })
		w.deleteVariant()
		w.store.SetUnreachable(namespace, first.Repo, true)
		w.reconcile()
		require.NotNil(t, w.variant, "the deletion waits for the repository")

		w.store.SetUnreachable(namespace, first.Repo, false)
		for range 2 { // One pass releases the draft, and a later one confirms that.
			time.Sleep(time.Hour)
			w.reconcile()
		}
		require.Nil(t, w.variant)
	})
}
