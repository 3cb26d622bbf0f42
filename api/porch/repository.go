package porch

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Repository registers a git repository with Porch.
//
// +kubebuilder:object:root=true
type Repository struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RepositorySpec   `json:"spec,omitzero"`
	Status RepositoryStatus `json:"status,omitzero"`
}

// RepositoryList is a list of Repositories.
//
// +kubebuilder:object:root=true
type RepositoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Repository `json:"items"`
}

// RepositorySpec says where a repository is, and whether its packages are deployed.
type RepositorySpec struct {
	Type       string         `json:"type,omitempty"`
	Deployment bool           `json:"deployment,omitempty"`
	Git        *GitRepository `json:"git,omitempty"`
}

// GitRepository is the address of a repository's packages.
type GitRepository struct {
	Repo      string `json:"repo"`
	Branch    string `json:"branch,omitempty"`
	Directory string `json:"directory,omitempty"`
	// SecretRef names the credentials. Only Porch reads them.
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// SecretRef names a Secret in the same namespace.
type SecretRef struct {
	Name string `json:"name"`
}

// RepositoryStatus says whether Porch can reach a repository.
type RepositoryStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ObservedGeneration is set only by a Porch after v1.5, once a sync has succeeded.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// DefaultBranch is the branch of a repository that names none.
const DefaultBranch = "main"

// OnV1Alpha2 reports whether the repository's revisions are served by v1alpha2. It is false for nil.
func (r *Repository) OnV1Alpha2() bool {
	return r != nil && r.Annotations[MigrationAnnotation] == "true"
}

// SyncedByController reports whether the repository is in a Porch after v1.5. It is false for nil.
func (r *Repository) SyncedByController() bool {
	return r != nil && r.Status.ObservedGeneration > 0
}

// Synced reports whether the status shows that Porch has read the repository from git.
func (r *Repository) Synced() bool {
	return r.SyncedByController() || meta.IsStatusConditionTrue(r.Status.Conditions, "Ready")
}

// Syncing reports whether Porch is reading the repository from git.
func (r *Repository) Syncing() bool {
	ready := meta.FindStatusCondition(r.Status.Conditions, "Ready")
	return ready != nil && ready.Status == metav1.ConditionFalse && ready.Reason == "Reconciling"
}
