package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PackageVariant derives a downstream package from an upstream one and keeps it current.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pkgvar
// +kubebuilder:printcolumn:name="Upstream",type=string,JSONPath=`.status.upstream.name`
// +kubebuilder:printcolumn:name="Repository",type=string,JSONPath=`.spec.downstream.repo`
// +kubebuilder:printcolumn:name="Package",type=string,JSONPath=`.spec.downstream.package`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Published",type=string,JSONPath=`.status.conditions[?(@.type=="Published")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PackageVariant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which package to derive, where to put it and what to change.
	Spec PackageVariantSpec `json:"spec,omitempty"`
	// Status is what the controller last saw and did.
	// +optional
	// +kubebuilder:default={}
	Status PackageVariantStatus `json:"status,omitzero"`
}

// PackageVariantList is a list of PackageVariants.
//
// +kubebuilder:object:root=true
type PackageVariantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PackageVariant `json:"items"`
}

// PackageVariantSpec says which package to derive, where to put it and what to change.
type PackageVariantSpec struct {
	// Upstream is the published package revision to derive from.
	Upstream *Upstream `json:"upstream,omitempty"`
	// Downstream is the package to create and keep current.
	Downstream *Downstream `json:"downstream,omitempty"`
	// AdoptionPolicy says what to do when the downstream package already exists:
	// adoptNone (default) stalls, adoptExisting takes it over.
	AdoptionPolicy AdoptionPolicy `json:"adoptionPolicy,omitempty"`
	// DeletionPolicy says what happens to the package when the variant is deleted or moved:
	// delete (default) removes drafts and proposes deletion of published revisions, orphan lets go.
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// ApprovalPolicy says how far a draft whose readiness gates are all True is taken:
	// manual (default), propose, or publish, which needs the controller flag --allow-publish.
	ApprovalPolicy ApprovalPolicy `json:"approvalPolicy,omitempty"`
	// ReadinessGates are put on each draft, and are unmet again whenever the variant changes the package.
	ReadinessGates []ReadinessGate `json:"readinessGates,omitempty"`
	// Release is written by a set, to pace its child.
	Release *ReleaseOrder `json:"release,omitempty"`
	// Suspend stops all writes to Porch while it is true.
	Suspend bool `json:"suspend,omitempty"`
	// Upgrade says how a new upstream revision is merged with local edits.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Labels are set on the package revisions that the variant creates or adopts.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are set on the package revisions that the variant creates or adopts.
	Annotations map[string]string `json:"annotations,omitempty"`
	// PackageContext edits the package's kptfile.kpt.dev ConfigMap.
	PackageContext *PackageContext `json:"packageContext,omitempty"`
	// Pipeline lists functions to add to the Kptfile's pipeline.
	Pipeline *Pipeline `json:"pipeline,omitempty"`
	// Injectors choose the objects that fill the package's injection points. The first match wins.
	Injectors []Injector `json:"injectors,omitempty"`
	// Resources are templates of resources to add to the package.
	Resources []ResourceTemplate `json:"resources,omitempty"`
	// NamespaceLabels are layers of labels for every Namespace in the package. A later layer wins.
	NamespaceLabels []LabelLayer `json:"namespaceLabels,omitempty"`
	// Patches change resources, in order, after the other mutations and before the pipeline.
	Patches []Patch `json:"patches,omitempty"`
	// Images change the images of containers, in order, after the patches.
	Images []Image `json:"images,omitempty"`
	// KustomizationPolicy says what is listed in the package's kustomization.yaml: update (default) lists
	// the templated resources in one that the package has, generate keeps one that lists all that is to be deployed.
	KustomizationPolicy KustomizationPolicy `json:"kustomizationPolicy,omitempty"`
}

// Downstream names the package that a variant writes.
type Downstream struct {
	// Repo is the name of a Repository in the variant's namespace.
	Repo string `json:"repo,omitempty"`
	// Package is the package's path in that repository.
	Package string `json:"package,omitempty"`
}

// ReadinessGate names a condition that must be True in a draft's Kptfile before the draft is published.
type ReadinessGate struct {
	// ConditionType is the type of the condition.
	ConditionType string `json:"conditionType"`
}

// AdoptionPolicy says what to do with a downstream package that already exists.
type AdoptionPolicy string

// The adoption policies.
const (
	AdoptNone     AdoptionPolicy = "adoptNone"
	AdoptExisting AdoptionPolicy = "adoptExisting"
)

// DeletionPolicy says what happens to a package that its variant leaves.
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete DeletionPolicy = "delete"
	DeletionOrphan DeletionPolicy = "orphan"
)

// ApprovalPolicy says how far the controller takes a finished draft.
//
// +kubebuilder:validation:Enum=manual;propose;publish
type ApprovalPolicy string

// The approval policies.
const (
	ApprovalManual  ApprovalPolicy = "manual"
	ApprovalPropose ApprovalPolicy = "propose"
	ApprovalPublish ApprovalPolicy = "publish"
)
