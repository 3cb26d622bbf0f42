package v1alpha2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ControllingSet returns the reference to the set that controls a variant, or nil. The caller does not change it.
func ControllingSet(variant metav1.Object) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(variant); owner != nil && owner.Kind == Kind {
		return owner
	}
	return nil
}
