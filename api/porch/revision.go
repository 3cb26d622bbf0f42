package porch

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BranchHead is the revision number under which Porch lists a package as it stands on its branch.
const BranchHead = -1

// LatestLabel is set by Porch on a package's highest published revision.
const LatestLabel = "kpt.dev/latest-revision"

// PackageRevision is one revision of a package.
//
// +kubebuilder:object:root=true
type PackageRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RevisionSpec   `json:"spec,omitzero"`
	Status RevisionStatus `json:"status,omitzero"`
}

// PackageRevisionList is a list of PackageRevisions.
//
// +kubebuilder:object:root=true
type PackageRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PackageRevision `json:"items"`
}

// RevisionSpec identifies a revision and says how it was made.
type RevisionSpec struct {
	Repository    string `json:"repository,omitempty"`
	PackageName   string `json:"packageName,omitempty"`
	WorkspaceName string `json:"workspaceName,omitempty"`
	// Revision is 0 until the revision is published.
	Revision        int64            `json:"revision,omitempty"`
	Lifecycle       Lifecycle        `json:"lifecycle,omitempty"`
	Tasks           []Task           `json:"tasks,omitempty"`
	ReadinessGates  []ReadinessGate  `json:"readinessGates,omitempty"`
	PackageMetadata *PackageMetadata `json:"packageMetadata,omitempty"`
}

// Lifecycle is a revision's stage of review.
type Lifecycle string

// The lifecycles.
const (
	Draft            Lifecycle = "Draft"
	Proposed         Lifecycle = "Proposed"
	Published        Lifecycle = "Published"
	DeletionProposed Lifecycle = "DeletionProposed"
)

// Task is how a revision was made. Type names the field that is set.
type Task struct {
	Type    TaskType     `json:"type"`
	Init    *InitTask    `json:"init,omitempty"`
	Clone   *CloneTask   `json:"clone,omitempty"`
	Edit    *EditTask    `json:"edit,omitempty"`
	Upgrade *UpgradeTask `json:"upgrade,omitempty"`
}

// TaskType is the kind of a Task.
type TaskType string

// The task types.
const (
	TaskInit    TaskType = "init"
	TaskClone   TaskType = "clone"
	TaskEdit    TaskType = "edit"
	TaskUpgrade TaskType = "upgrade"
)

// InitTask makes an empty package.
type InitTask struct {
	Description string `json:"description,omitempty"`
}

// CloneTask makes a package's first revision from another package.
type CloneTask struct {
	Upstream CloneSource `json:"upstreamRef"`
}

// CloneSource is the package that a CloneTask copies.
type CloneSource struct {
	Ref *RevisionRef `json:"upstreamRef,omitempty"`
	// Type is "git" if Git is set.
	Type string      `json:"type,omitempty"`
	Git  *GitPackage `json:"git,omitempty"`
}

// GitPackage is a package by its git address. Ref may be a branch, a tag or a commit.
type GitPackage struct {
	Repo      string    `json:"repo"`
	Ref       string    `json:"ref"`
	Directory string    `json:"directory"`
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// EditTask copies a published revision of the same package.
type EditTask struct {
	Source *RevisionRef `json:"sourceRef,omitempty"`
}

// UpgradeTask is Porch's own merge, which its stock controller uses.
type UpgradeTask struct {
	OldUpstream RevisionRef `json:"oldUpstreamRef,omitzero"`
	NewUpstream RevisionRef `json:"newUpstreamRef,omitzero"`
	Local       RevisionRef `json:"localPackageRevisionRef"`
}

// RevisionRef names a PackageRevision in the same namespace.
type RevisionRef struct {
	Name string `json:"name"`
}

// ReadinessGate names a condition that must be True before a revision is published.
type ReadinessGate struct {
	ConditionType string `json:"conditionType"`
}

// PackageMetadata mirrors the labels and annotations of the Kptfile.
type PackageMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// RevisionStatus mirrors the Kptfile's lock and conditions.
type RevisionStatus struct {
	// Async is nil on v1alpha1.
	Async *Async `json:"-"`
	// UpstreamLock is the commit that this revision is based on.
	UpstreamLock *Lock `json:"upstreamLock,omitempty"`
	// SelfLock is the lock that a clone of this revision gets.
	SelfLock   *Lock       `json:"selfLock,omitempty"`
	Deployment bool        `json:"deployment,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// PublishedAt is when the revision was published.
	PublishedAt metav1.Time `json:"publishTimestamp,omitzero"`
}

// Lock is the place of a package in git.
type Lock struct {
	Type string   `json:"type,omitempty"`
	Git  *GitLock `json:"git,omitempty"`
}

// GitLock is a directory at a commit.
type GitLock struct {
	Repo      string `json:"repo,omitempty"`
	Directory string `json:"directory,omitempty"`
	Ref       string `json:"ref,omitempty"`
	Commit    string `json:"commit,omitempty"`
}

// Condition is a condition in a Kptfile.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Commit returns the commit that a revision is at, or "" if Porch shows none.
func (r *PackageRevision) Commit() string {
	if r.Status.SelfLock == nil || r.Status.SelfLock.Git == nil {
		return ""
	}
	return r.Status.SelfLock.Git.Commit
}
