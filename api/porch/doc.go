// Package porch declares the parts of Porch's wire types that pkgvar uses.
// They are partial, so they are never written back whole: updates are sent as patches.
//
// +kubebuilder:object:generate=true
// +kubebuilder:skip
package porch

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// GroupVersion is Porch's aggregated API. Repository is a CRD in v1alpha1.GroupVersion.
var GroupVersion = schema.GroupVersion{Group: "porch.kpt.dev", Version: "v1alpha1"}

// AddToScheme registers the revision types and Repository.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PackageRevision{}, &PackageRevisionList{}, &PackageRevisionResources{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	scheme.AddKnownTypeWithName(ObjectGroupVersion.WithKind("PackageRevision"), &RevisionObject{})
	scheme.AddKnownTypeWithName(ObjectGroupVersion.WithKind("PackageRevisionList"), &RevisionObjectList{})
	metav1.AddToGroupVersion(scheme, ObjectGroupVersion)
	scheme.AddKnownTypes(v1alpha1.GroupVersion, &Repository{}, &RepositoryList{})
	metav1.AddToGroupVersion(scheme, v1alpha1.GroupVersion)
	return nil
}
