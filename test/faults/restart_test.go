package faults

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestANewProcessChecksAStalledVariantAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 0)
		w.faulty = false
		w.reconcile()
		require.NotEmpty(t, w.variant.Status.Checked)
		// An earlier version, with a fault that this one lacks, came to another verdict on the same inputs.
		meta.SetStatusCondition(&w.variant.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue})

		w.restart()
		w.reconcile()
		require.False(t, meta.IsStatusConditionTrue(w.variant.Status.Conditions, v1alpha1.ConditionStalled))
	})
}
