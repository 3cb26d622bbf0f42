package porch

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ObjectGroupVersion is the API in which a revision is an object of a CRD. Its files stay in GroupVersion.
var ObjectGroupVersion = schema.GroupVersion{Group: GroupVersion.Group, Version: "v1alpha2"}

// The names that Porch uses on v1alpha2.
const (
	// MigrationAnnotation, if "true", puts a Repository on v1alpha2.
	MigrationAnnotation = "porch.kpt.dev/v1alpha2-migration"
	// RenderRequestAnnotation is set to the resourceVersion of each write of a revision's files.
	RenderRequestAnnotation = "porch.kpt.dev/render-request"
	// ObjectLatestLabel is LatestLabel's counterpart.
	ObjectLatestLabel = "porch.kpt.dev/latest-revision"
)

// RevisionObject is a PackageRevision of v1alpha2. Package internal/porch shows it to the rest as a PackageRevision.
//
// +kubebuilder:object:root=true
type RevisionObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ObjectSpec   `json:"spec,omitzero"`
	Status ObjectStatus `json:"status,omitzero"`
}

// RevisionObjectList is a list of RevisionObjects.
//
// +kubebuilder:object:root=true
type RevisionObjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RevisionObject `json:"items"`
}

// ObjectSpec identifies a revision and says what is wanted of it.
type ObjectSpec struct {
	Repository    string `json:"repository,omitempty"`
	PackageName   string `json:"packageName,omitempty"`
	WorkspaceName string `json:"workspaceName,omitempty"`
	// Lifecycle is what is asked for. No field holds the stage that the revision has reached.
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`
	// Source is nil if Porch made the object for a revision that existed already.
	Source *ObjectSource `json:"source,omitempty"`
	// ReadinessGates never reach the Kptfile. A render replaces them with the Kptfile's, if that has any.
	ReadinessGates  []ReadinessGate  `json:"readinessGates,omitempty"`
	PackageMetadata *PackageMetadata `json:"packageMetadata,omitempty"`
}

// ObjectSource is how a revision is made. One field is set.
type ObjectSource struct {
	Init      *InitTask      `json:"init,omitempty"`
	CloneFrom *CloneSource   `json:"cloneFrom,omitempty"`
	CopyFrom  *RevisionRef   `json:"copyFrom,omitempty"`
	Upgrade   *ObjectUpgrade `json:"upgrade,omitempty"`
}

// ObjectUpgrade is Porch's own merge.
type ObjectUpgrade struct {
	CurrentPackage RevisionRef `json:"currentPackage"`
}

// ObjectStatus is what Porch's controller has done.
type ObjectStatus struct {
	// Revision and the locks vanish while the condition Ready reports a failure.
	Revision     int64       `json:"revision,omitempty"`
	UpstreamLock *Lock       `json:"upstreamLock,omitempty"`
	SelfLock     *Lock       `json:"selfLock,omitempty"`
	PublishedAt  metav1.Time `json:"publishedAt,omitzero"`
	// CreationSource is set once the files exist.
	CreationSource string `json:"creationSource,omitempty"`
	// RenderedRequest is the last value of RenderRequestAnnotation whose render has ended.
	RenderedRequest string `json:"observedPrrResourceVersion,omitempty"`
	// Conditions are Porch's own, Ready and Rendered. PackageConditions are the Kptfile's.
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
	PackageConditions []Condition        `json:"packageConditions,omitempty"`
}
