package faults

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func moveAway(w *world) {
	w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { spec.Downstream = &targets[2] })
}

// In Porch's CR cache, a read that overlaps the removal of an owner can store that owner again.
func TestAnOwnerThatComesBackUnannouncedIsRemovedAgain(t *testing.T) {
	for reason, c := range map[string]struct {
		policy v1alpha1.DeletionPolicy
		leave  func(*world)
	}{
		"deleted":  {v1alpha1.DeletionDelete, (*world).deleteVariant},
		"orphaned": {v1alpha1.DeletionOrphan, (*world).deleteVariant},
		"moved":    {v1alpha1.DeletionOrphan, moveAway},
	} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, first := newWorld(t, 0), targets[0]
				w.faulty = false
				w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
					spec.Downstream, spec.ApprovalPolicy, spec.DeletionPolicy = &first, v1alpha1.ApprovalPublish, c.policy
				})
				w.reconcile()
				_, owned := w.newest(first)
				require.NotEmpty(t, owned.OwnerReferences)

				c.leave(w)
				w.reconcile()
				w.resync()
				require.NotNil(t, w.variant, "the finalizer stays until the release is confirmed")
				released, err := w.store.Get(t.Context(), namespace, owned.Name)
				require.NoError(t, err)
				require.Empty(t, released.OwnerReferences)
				released.OwnerReferences = owned.OwnerReferences
				_, err = w.store.Update(t.Context(), released)
				require.NoError(t, err)
				w.events = nil

				for range 2 {
					time.Sleep(time.Minute)
					w.reconcile()
				}
				released, err = w.store.Get(t.Context(), namespace, owned.Name)
				require.NoError(t, err)
				assert.Empty(t, released.OwnerReferences)
				assert.True(t, w.variant == nil || len(w.revisions(targets[2])) == 1, "the deletion or the move has finished")
			})
		})
	}
}
