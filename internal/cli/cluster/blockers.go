package cluster

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// State sums up a set, a wave or a variant.
type State string

// The states of sets and variants. Only a variant is ever Published.
const (
	Published   State = "Published"
	Ready       State = "Ready"
	Reconciling State = "Reconciling"
	Stalled     State = "Stalled"
	Suspended   State = "Suspended"
	Deleting    State = "Deleting"
)

// The reasons of blockers that no condition reports.
const (
	reasonNotChecked       = "NotChecked"
	reasonDeleting         = "Deleting"
	reasonAwaitingApproval = "AwaitingApproval"
	reasonDeletionProposed = "DeletionProposed"
	reasonStale            = "Stale"
	reasonOvertaken        = "Overtaken"
)

// Blocker is something that keeps a change from being published.
type Blocker struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (b Blocker) String() string { return b.Reason + ": " + b.Message }

func blockerOf(condition *metav1.Condition) Blocker {
	return Blocker{condition.Reason, condition.Message}
}

// stateOf reads the conditions that sets and variants share. Those of an earlier spec say nothing.
func stateOf(object metav1.Object, suspended bool, conditions []metav1.Condition) (State, []Blocker) {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	stalled := meta.FindStatusCondition(conditions, v1alpha1.ConditionStalled)
	switch {
	case object.GetDeletionTimestamp() != nil:
		blockers := []Blocker{{reasonDeleting, "its deletion has begun"}}
		if ready != nil && ready.Status != metav1.ConditionTrue {
			blockers = append(blockers, blockerOf(ready))
		}
		return Deleting, blockers
	case suspended:
		return Suspended, []Blocker{{v1alpha1.ReasonSuspended, "spec.suspend is true"}}
	case ready == nil || ready.ObservedGeneration != object.GetGeneration():
		return Reconciling, []Blocker{{reasonNotChecked, "pkgvar-controller has not checked the current spec yet"}}
	case stalled != nil && stalled.Status == metav1.ConditionTrue:
		return Stalled, []Blocker{blockerOf(stalled)}
	case ready.Status != metav1.ConditionTrue:
		return Reconciling, []Blocker{blockerOf(ready)}
	}
	return Ready, nil
}

// readyBlockers are what a Ready variant reports that its revisions do not show.
func readyBlockers(variant *v1alpha1.PackageVariant) []Blocker {
	var blockers []Blocker
	for _, condition := range variant.Status.Conditions {
		if condition.Type == v1alpha1.ConditionUpstreamMismatch && condition.Status == metav1.ConditionTrue ||
			condition.Reason == v1alpha1.ReasonPublishNotAllowed || condition.Reason == v1alpha1.ReasonMergeConflict {
			blockers = append(blockers, blockerOf(&condition))
		}
	}
	return blockers
}

// noticeOf returns what a variant's last write kept, dropped or masked, or "".
func noticeOf(variant *v1alpha1.PackageVariant) string {
	if notice := meta.FindStatusCondition(variant.Status.Conditions, v1alpha1.ConditionNotice); notice != nil && notice.Status == metav1.ConditionTrue {
		return notice.Message
	}
	return ""
}

func failureBlockers(set *v1alpha2.PackageVariantSet) (blockers []Blocker) {
	for _, failure := range set.Status.Failures {
		blockers = append(blockers, Blocker{failure.Reason, failure.Name + ": " + failure.Message})
	}
	return blockers
}

func setBlockers(set *v1alpha2.PackageVariantSet) []Blocker {
	blockers := failureBlockers(set)
	if held := set.Status.HeldDeletions; held != nil {
		blockers = append(blockers, Blocker{v1alpha2.ReasonDeletionHeld, fmt.Sprintf("%d held; to delete them, run: %s", held.Count, held.Command)})
	}
	return blockers
}

// revisionBlockers takes what else holds a draft whose gates are met.
func revisionBlockers(revision *porchapi.PackageRevision, holds []Blocker) []Blocker {
	switch gates := gateBlockers(revision); {
	case revision.Spec.Lifecycle == porchapi.DeletionProposed:
		return []Blocker{{reasonDeletionProposed, "its deletion waits for approval"}}
	case plan.IsPublished(revision):
		return nil
	case len(gates) > 0:
		return gates
	case len(holds) > 0:
		return holds
	}
	return []Blocker{{reasonAwaitingApproval, "every gate is True"}}
}

func gateBlockers(revision *porchapi.PackageRevision) []Blocker {
	var blockers []Blocker
	for _, gate := range plan.UnmetGates(revision) {
		message := gate + " has no condition yet"
		for _, condition := range revision.Status.Conditions {
			if condition.Type == gate {
				message = gate + " is " + condition.Status
				if condition.Message != "" {
					message += ": " + condition.Message
				}
			}
		}
		if gate == v1alpha1.PendingGate {
			message = gate + ": the variant's changes are not written yet"
		}
		blockers = append(blockers, Blocker{v1alpha1.ReasonGated, message})
	}
	return blockers
}
