package faults

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/porchdouble"
)

// Where Porch stores a failed render, the gate comes off only after the same files have rendered with it.
func TestTheRenderOfEarlierGatedFilesDoesNotVouchForAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorldOn(t, 0, setting{version: porchdouble.June2026, onV1Alpha2: true})
		w.faulty = false
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy, spec.Annotations = v1alpha1.ApprovalManual, map[string]string{porchapi.PushOnRenderFailureAnnotation: "true"}
		})
		w.reconcile()
		target := *w.variant.Spec.Downstream
		draft, _ := w.newest(target)
		w.editFile(draft.Name, krm.KptfileName, func(text string) string {
			text, err := kptfile.AddGate(text, v1alpha1.PendingGate)
			require.NoError(t, err)
			text, err = kptfile.SetCondition(text, kptfile.Condition{Type: v1alpha1.PendingGate, Status: "False"})
			require.NoError(t, err)
			return text
		})
		w.store.Settle()

		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { w.setChanges(spec, true) })
		w.store.OverwriteWrites(namespace, target.Repo, 1)
		w.reconcile()
		require.Contains(t, w.files(draft.Name)[krm.KptfileName], brokenImage)
		draft, _ = w.newest(target)
		require.False(t, publishable(draft))
	})
}
