package fanout

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// child is a variant that a set wants.
type child struct {
	target string
	entry  *entry
	wave   int
	spec   v1alpha1.PackageVariantSpec
}

func (c *child) failed(err error) *TargetError {
	failed := &TargetError{Target: c.target, Err: err, wave: c.wave}
	if c.spec.Downstream != nil {
		failed.downstream = *c.spec.Downstream
	}
	return failed
}

// variant returns the object to apply. It inherits no label or annotation from the set:
// one that Argo CD or Flux tracks by would get it pruned.
func (c *child) variant(set *v1alpha2.PackageVariantSet, name string) *v1alpha1.PackageVariant {
	variant := &v1alpha1.PackageVariant{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Namespace:   set.Namespace,
			Annotations: map[string]string{v1alpha2.TargetAnnotation: c.target},
		},
		Spec: *c.spec.DeepCopy(),
	}
	if c.spec.Suspend {
		variant.Annotations[v1alpha2.SuspendedAnnotation] = "true"
	}
	if set.UID != "" { // a set that is read from a file has none
		variant.Labels = map[string]string{v1alpha2.SetLabel: string(set.UID)}
		variant.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: v1alpha2.GroupVersion.String(), Kind: v1alpha2.Kind, Name: set.Name, UID: set.UID, Controller: new(true),
		}}
	}
	return variant
}

// Parent returns the UID of the set that a variant belongs to, or "".
// The owner reference decides; a variant that has no controller belongs to the set in its label.
func Parent(variant metav1.Object) types.UID {
	owner := metav1.GetControllerOfNoCopy(variant)
	switch {
	case owner == nil:
		return types.UID(variant.GetLabels()[v1alpha2.SetLabel])
	case owner.Kind == v1alpha2.Kind:
		return owner.UID
	}
	return ""
}

func suspendedByPerson(variant *v1alpha1.PackageVariant) bool {
	return variant.Spec.Suspend && variant.Annotations[v1alpha2.SuspendedAnnotation] == ""
}

func (c *child) hasSpec(variant *v1alpha1.PackageVariant) bool {
	want := c.spec
	want.Suspend = want.Suspend || suspendedByPerson(variant)
	return equality.Semantic.DeepEqual(&want, &variant.Spec)
}

func (c *child) hasMetadata(set *v1alpha2.PackageVariantSet, variant *v1alpha1.PackageVariant) bool {
	return variant.Annotations[v1alpha2.TargetAnnotation] == c.target &&
		(variant.Annotations[v1alpha2.SuspendedAnnotation] != "") == c.spec.Suspend &&
		variant.Labels[v1alpha2.SetLabel] == string(set.UID) && metav1.IsControlledBy(variant, set)
}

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
