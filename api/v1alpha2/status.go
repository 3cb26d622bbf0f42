package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// PackageVariantSetStatus summarises a set's children. Its size does not depend on their number.
type PackageVariantSetStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Reconciling and Stalled.
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	Counts `json:",inline"`

	// CurrentWave is the first wave, counted from 1, that has not published the change, passed its checks and soaked.
	// It is absent when there is no rollout or the rollout is complete.
	CurrentWave int32 `json:"currentWave,omitempty"`
	// Rollout describes the waves of a set that has spec.rollout.
	Rollout *RolloutStatus `json:"rollout,omitempty"`
	// Releases are the last ten, the newest first.
	Releases []Release `json:"releases,omitempty"`
	// Upstream is the revision that spec.upstream resolved to.
	Upstream *v1alpha1.ResolvedUpstream `json:"upstream,omitempty"`
	// Failures are the first ten bad targets and failing children.
	Failures []Failure `json:"failures,omitempty"`
	// HeldDeletions are the children that wait for a person to confirm their deletion.
	HeldDeletions *HeldDeletions `json:"heldDeletions,omitempty"`
	// IdleSelectors are digests of the selectors that match nothing and left no child behind.
	// Any other selector that matches nothing holds deletions.
	IdleSelectors []string `json:"idleSelectors,omitempty"`
	// UnmatchedOverrides are the items of spec.overrides that match no target.
	UnmatchedOverrides []string `json:"unmatchedOverrides,omitempty"`
	// LastHandledReconcileAt is the last value of the annotation
	// reconcile.porch.kpt.dev/requestedAt that led to a full check.
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}

// Counts say how far a set's children are.
type Counts struct {
	// Desired is the number of targets, bad ones included.
	// +optional
	Desired int32 `json:"desired"`
	// Updated is the number of children that have the spec that the set wants.
	// +optional
	Updated int32 `json:"updated"`
	// Ready is the number of updated children that are Ready.
	// +optional
	Ready int32 `json:"ready"`
	// Published is the number of updated children that are Ready and published.
	// +optional
	Published int32 `json:"published"`
	// Failing is the number of bad targets and failing children.
	// +optional
	Failing int32 `json:"failing"`
}

// Failure is a bad target or a failing child.
type Failure struct {
	// Name of the child, or of the target.
	Name string `json:"name"`
	// Reason is the child's own reason, or one of the set's.
	Reason string `json:"reason"`
	// Message says what went wrong.
	Message string `json:"message,omitempty"`
}

// HeldDeletions are children that the set no longer wants and does not delete unasked.
type HeldDeletions struct {
	// Count is how many children are held.
	Count int32 `json:"count"`
	// Names are the first fifty of them.
	Names []string `json:"names"`
	// Command confirms the deletion of exactly these children.
	Command string `json:"command"`
}
