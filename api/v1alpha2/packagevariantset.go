package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// DefaultMaxDeletions is how many children one pass may delete when spec.maxDeletions is not set.
const DefaultMaxDeletions = 5

// PackageVariantSet keeps one PackageVariant for each of its targets.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pkgvarset
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.status.desired`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.ready`
// +kubebuilder:printcolumn:name="Published",type=integer,JSONPath=`.status.published`
// +kubebuilder:printcolumn:name="Failing",type=integer,JSONPath=`.status.failing`
// +kubebuilder:printcolumn:name="Wave",type=integer,JSONPath=`.status.currentWave`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PackageVariantSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which package to fan out, and where to.
	Spec PackageVariantSetSpec `json:"spec,omitempty"`
	// Status summarises the children.
	// +optional
	// +kubebuilder:default={}
	Status PackageVariantSetStatus `json:"status,omitzero"`
}

// PackageVariantSetList is a list of PackageVariantSets.
//
// +kubebuilder:object:root=true
type PackageVariantSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PackageVariantSet `json:"items"`
}

// PackageVariantSetSpec says which package to fan out, and where to.
type PackageVariantSetSpec struct {
	// Upstream is the revision that every child derives from. With track, the set resolves
	// the revision and pins its children to it.
	Upstream *v1alpha1.Upstream `json:"upstream,omitempty"`
	// Targets say which children to make. The entries add up.
	Targets []Target `json:"targets,omitempty"`
	// Overrides change the template for some of the targets, in order. They make no child.
	Overrides []Override `json:"overrides,omitempty"`
	// Suspend stops the set from creating, changing and deleting children while it is true.
	Suspend bool `json:"suspend,omitempty"`
	// MaxDeletions is how many children may be deleted at once without confirmation. The default is 5.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	MaxDeletions *int32 `json:"maxDeletions,omitempty"`
	// Rollout paces changes. Without it, a change reaches every child at once.
	Rollout *Rollout `json:"rollout,omitempty"`
}

// Target chooses targets with exactly one of repositories, repositorySelector and objectSelector.
type Target struct {
	// Repositories lists repositories, and the packages to make in each.
	Repositories []RepositoryTarget `json:"repositories,omitempty"`
	// RepositorySelector selects Repositories in the set's namespace by label.
	RepositorySelector *metav1.LabelSelector `json:"repositorySelector,omitempty"`
	// ObjectSelector selects objects of any kind in the set's namespace.
	// An object's name is the default name of its downstream repository.
	ObjectSelector *ObjectSelector `json:"objectSelector,omitempty"`
	// Template gives the fields of these targets' children.
	Template *Template `json:"template,omitempty"`
}

// Override is an exception for the targets that it matches. Give either selector or repositories.
type Override struct {
	// Selector matches targets by label, as a wave does.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Repositories matches the children in these repositories, or only their listed packages.
	Repositories []RepositoryTarget `json:"repositories,omitempty"`
	// Template is merged onto the target's: maps by key, scalars replaced, lists appended or replaced by name.
	Template *Template `json:"template,omitempty"`
}

// RepositoryTarget is a repository and the packages to make in it.
type RepositoryTarget struct {
	// Name of a Repository in the set's namespace.
	Name string `json:"name"`
	// PackageNames are the packages to make. The default is the upstream's name.
	PackageNames []string `json:"packageNames,omitempty"`
}

// ObjectSelector selects the objects of a kind that match all of its fields.
type ObjectSelector struct {
	metav1.LabelSelector `json:",inline"`

	// APIVersion of the objects.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the objects.
	Kind string `json:"kind,omitempty"`
	// Name limits the selection to one object.
	Name string `json:"name,omitempty"`
}
