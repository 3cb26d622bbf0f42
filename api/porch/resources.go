package porch

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// PackageRevisionResources holds the files of the PackageRevision of the same name.
//
// +kubebuilder:object:root=true
type PackageRevisionResources struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ResourcesSpec   `json:"spec,omitzero"`
	Status ResourcesStatus `json:"status,omitzero"`
}

// ResourcesSpec holds a revision's files by path.
type ResourcesSpec struct {
	Repository    string            `json:"repository,omitempty"`
	PackageName   string            `json:"packageName,omitempty"`
	WorkspaceName string            `json:"workspaceName,omitempty"`
	Revision      int64             `json:"revision,omitempty"`
	Resources     map[string]string `json:"resources,omitempty"`
}

// ResourcesStatus is filled in the answer to a write.
type ResourcesStatus struct {
	RenderStatus *v1alpha1.RenderStatus `json:"renderStatus,omitempty"`
}
