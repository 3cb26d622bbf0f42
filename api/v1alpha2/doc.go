// Package v1alpha2 holds the PackageVariantSet API.
//
// Fields that Porch's own CRD has carry no validation beyond its own, so that every
// object it accepted stays readable, updatable and deletable.
//
// +kubebuilder:object:generate=true
// +groupName=config.porch.kpt.dev
package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the kind of a PackageVariantSet.
const Kind = "PackageVariantSet"

// GroupVersion is the API group and version of PackageVariantSet.
var GroupVersion = schema.GroupVersion{Group: "config.porch.kpt.dev", Version: "v1alpha2"}

// AddToScheme registers PackageVariantSet.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PackageVariantSet{}, &PackageVariantSetList{}, &ReleaseSnapshot{}, &ReleaseSnapshotList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
