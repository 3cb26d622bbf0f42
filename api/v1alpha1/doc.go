// Package v1alpha1 holds the PackageVariant API.
//
// Fields that Porch's own CRD has carry no validation beyond its own, so that every
// object it accepted stays readable, updatable and deletable.
//
// +kubebuilder:object:generate=true
// +groupName=config.porch.kpt.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the kind of a PackageVariant.
const Kind = "PackageVariant"

// GroupVersion is the API group and version of PackageVariant.
var GroupVersion = schema.GroupVersion{Group: "config.porch.kpt.dev", Version: "v1alpha1"}

// AddToScheme registers PackageVariant.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PackageVariant{}, &PackageVariantList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
