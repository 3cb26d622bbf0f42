package fanout

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Health is all that a set reads of a child's status. It describes the child's current generation.
type Health struct {
	// Ready and Published say which conditions are True. Published implies Ready.
	Ready, Published bool
	// Failing is true when the child is Stalled or has met an error.
	Failing bool
	// Stalled is true when the child needs a person.
	Stalled bool
	// Reason and Message explain a child that is not published.
	Reason, Message string
}

// HealthOf reads a variant's conditions, and ignores those of an earlier generation.
func HealthOf(variant *v1alpha1.PackageVariant) Health {
	current := func(conditionType string) metav1.Condition {
		found := meta.FindStatusCondition(variant.Status.Conditions, conditionType)
		if found == nil || found.ObservedGeneration != variant.Generation {
			return metav1.Condition{}
		}
		return *found
	}
	ready, stalled, published := current(v1alpha1.ConditionReady), current(v1alpha1.ConditionStalled), current(v1alpha1.ConditionPublished)
	switch {
	case stalled.Status == metav1.ConditionTrue:
		return Health{Failing: true, Stalled: true, Reason: stalled.Reason, Message: stalled.Message}
	case ready.Status != metav1.ConditionTrue:
		return Health{Failing: ready.Reason == v1alpha1.ReasonError, Reason: ready.Reason, Message: ready.Message}
	case published.Status != metav1.ConditionTrue:
		return Health{Ready: true, Reason: published.Reason, Message: published.Message}
	}
	return Health{Ready: true, Published: true}
}
