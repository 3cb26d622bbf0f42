package v1alpha2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ReleaseSnapshot holds what a set remembers: its history, a release's templates, or the data of one source.
// Only the controller reads it. It is a kind of its own so that no built-in role shows what a template holds.
//
// +kubebuilder:object:root=true
type ReleaseSnapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Data is JSON, compressed with gzip.
	Data []byte `json:"data"`
}

// ReleaseSnapshotList is a list of ReleaseSnapshots.
//
// +kubebuilder:object:root=true
type ReleaseSnapshotList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ReleaseSnapshot `json:"items"`
}
