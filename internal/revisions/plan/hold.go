package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// v1alpha2 stores a write before it renders it, and shows the Kptfile's gates only if the render succeeds.
// So a draft is held by the pending gate on its object, from before a write until the render has been checked.

func heldValue(r *porch.PackageRevision) string {
	return "after:" + r.Annotations[porch.RenderRequestAnnotation]
}

// HasPendingGate reports whether a revision shows the gate that only the variant removes.
func HasPendingGate(r *porch.PackageRevision) bool {
	return slices.Contains(r.Spec.ReadinessGates, porch.ReadinessGate{ConditionType: v1alpha1.PendingGate})
}

// AwaitsWrite reports whether no render has been requested since a draft was held. Its files may
// have been written all the same: Porch drops the request when the writer hangs up.
func AwaitsWrite(r *porch.PackageRevision) bool {
	return r.Status.Async != nil && r.Annotations[v1alpha1.HeldAnnotation] == heldValue(r)
}

// Held returns a draft as it must be before a write. The gates of its Kptfile come off
// the object meanwhile, because Porch would not remove the last of them.
func Held(draft *porch.PackageRevision, kptfileGates []string) *porch.PackageRevision {
	held := draft.DeepCopy()
	metav1.SetMetaDataAnnotation(&held.ObjectMeta, v1alpha1.HeldAnnotation, heldValue(draft))
	if !HasPendingGate(held) {
		others := slices.DeleteFunc(held.Spec.ReadinessGates, func(gate porch.ReadinessGate) bool { return slices.Contains(kptfileGates, gate.ConditionType) })
		held.Spec.ReadinessGates = append(others, porch.ReadinessGate{ConditionType: v1alpha1.PendingGate})
	}
	return held
}

// Rebased returns a draft whose object repeats a Kptfile's RebasedAnnotation, which Porch does not always show.
func Rebased(draft *porch.PackageRevision, kptfileAnnotations map[string]string) *porch.PackageRevision {
	rebased := draft.DeepCopy()
	if value := kptfileAnnotations[v1alpha1.RebasedAnnotation]; value != "" {
		metav1.SetMetaDataAnnotation(&rebased.ObjectMeta, v1alpha1.RebasedAnnotation, value)
	}
	return rebased
}

// Unheld returns a draft as it must be once its rendered Kptfile has been checked.
func Unheld(draft *porch.PackageRevision, rendered *kptfile.Kptfile) *porch.PackageRevision {
	unheld := Rebased(draft, rendered.Annotations)
	delete(unheld.Annotations, v1alpha1.HeldAnnotation)
	unheld.Spec.ReadinessGates = slices.DeleteFunc(unheld.Spec.ReadinessGates, func(gate porch.ReadinessGate) bool {
		return gate.ConditionType == v1alpha1.PendingGate && !slices.Contains(rendered.Gates, v1alpha1.PendingGate)
	})
	for _, name := range rendered.Gates {
		if gate := (porch.ReadinessGate{ConditionType: name}); !slices.Contains(unheld.Spec.ReadinessGates, gate) {
			unheld.Spec.ReadinessGates = append(unheld.Spec.ReadinessGates, gate)
		}
	}
	return unheld
}
