// Package unserved keeps version v1alpha1 in the PackageVariantSet CRD. Early Porch releases
// stored it, and Kubernetes refuses a CRD that drops a version in its status.storedVersions.
//
// +groupName=config.porch.kpt.dev
// +versionName=v1alpha1
package unserved

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PackageVariantSet is no longer served in this version. Use v1alpha2.
//
// +kubebuilder:unservedversion
// +kubebuilder:pruning:PreserveUnknownFields
type PackageVariantSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}
