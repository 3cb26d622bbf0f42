package faults

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// gatedForWrite is a draft on v1alpha2 as a process leaves it that crashes just before its write.
func gatedForWrite(draft *porchapi.PackageRevision) *porchapi.PackageRevision {
	gated := draft.DeepCopy()
	metav1.SetMetaDataAnnotation(&gated.ObjectMeta, v1alpha1.WritingAnnotation, "after:"+draft.Annotations[porchapi.RenderRequestAnnotation])
	if gate := (porchapi.ReadinessGate{ConditionType: v1alpha1.PendingGate}); !slices.Contains(gated.Spec.ReadinessGates, gate) {
		gated.Spec.ReadinessGates = append(gated.Spec.ReadinessGates, gate)
	}
	return gated
}

// beforeReads is Porch with something that happens just before the controller reads files.
type beforeReads struct {
	faultyAPI
	happen func()
}

func (a beforeReads) GetResources(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error) {
	a.happen()
	return a.faultyAPI.GetResources(ctx, namespace, name)
}

func TestADraftIsGatedAgainIfAnEditHasTakenItsGateOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorldOn(t, 0, setting{version: porchdouble.June2026, onV1Alpha2: true})
		w.faulty = false
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) {
			spec.ApprovalPolicy, spec.Annotations = v1alpha1.ApprovalManual, nil
		})
		w.reconcile()
		// An earlier process gated the draft, and crashed before its write.
		draft, _ := w.newest(*w.variant.Spec.Downstream)
		_, err := w.people.Update(t.Context(), draft, gatedForWrite(draft))
		require.NoError(t, err)
		w.store.Settle()

		w.restartOn(beforeReads{faultyAPI{w}, sync.OnceFunc(func() {
			w.addKey(draft)
			w.store.Settle()
		})})
		w.editSpec(func(spec *v1alpha1.PackageVariantSpec) { w.setChanges(spec, false) })
		w.calmDown()
		w.checkConverged()
		w.checkNothingLost()
	})
}
