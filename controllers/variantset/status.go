package variantset

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// These bounds keep status small, whatever the number of children.
const (
	maxFailures     = 10
	maxDetailBytes  = 600
	maxMessageBytes = 2000
)

const (
	eventAction = "Reconcile"
	// eventChildrenDeleted is an event's reason after a deletion. Otherwise it is that of Ready.
	eventChildrenDeleted = "ChildrenDeleted"
)

// report writes the outcome of a pass that ended with err: at most one status patch and one event.
func (p *pass) report(ctx context.Context, err error) error {
	before := p.set.Status
	status := *before.DeepCopy()
	status.ObservedGeneration = p.set.Generation
	if p.plan != nil {
		status.Counts, status.CurrentWave, status.Failures = p.plan.Counts, int32(p.plan.Wave), failures(p.plan)
		status.HeldDeletions, status.IdleSelectors = p.plan.Deletions.Held, p.plan.Deletions.IdleSelectors
		status.Upstream, status.Rollout = p.upstreamStatus(), rolloutStatus(p.plan)
		status.UnmatchedOverrides, status.Releases = p.memory.expansion.UnmatchedOverrides(), p.plan.History.Summary()
	}
	if p.plan != nil || reasonOf(err) != v1alpha2.ReasonError {
		status.LastHandledReconcileAt = p.set.Annotations[v1alpha1.RequestedAtAnnotation]
	}
	for _, condition := range conditions(p.findings(err), status.Counts) {
		condition.ObservedGeneration = p.set.Generation
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	// The CRDs may have been replaced during the pass, and this write would then erase fields.
	if !equality.Semantic.DeepEqual(before, status) && p.Guard.Check(status.ObservedGeneration) == nil {
		if err := p.patchStatus(ctx, status); err != nil {
			return err
		}
	}
	p.announce(before, status)
	return nil
}

func (p *pass) patchStatus(ctx context.Context, status v1alpha2.PackageVariantSetStatus) error {
	patch, err := reporting.StatusPatch(p.set.UID, &status)
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(p.client.Status().Patch(ctx, p.set.DeepCopy(),
		client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(v1alpha2.FieldManager)))
}

func conditions(findings []finding, counts v1alpha2.Counts) []metav1.Condition {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha2.ReasonReconciled,
		Message: fmt.Sprintf("%d of %d children are Ready, and %d published", counts.Ready, counts.Desired, counts.Published)}
	reconciling := metav1.Condition{Type: v1alpha1.ConditionReconciling, Status: metav1.ConditionFalse, Reason: v1alpha2.ReasonReconciled}
	stalled := metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionFalse, Reason: v1alpha2.ReasonValid}
	if len(findings) > 0 {
		var messages []string
		for _, f := range findings {
			messages = append(messages, f.message)
		}
		first := findings[0]
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, first.reason, strings.Join(messages, "\n")
		reconciling.Reason = first.reason
		if first.stalled {
			stalled.Status, stalled.Reason, stalled.Message = metav1.ConditionTrue, first.reason, first.message
		} else if first.reason != v1alpha2.ReasonSuspended {
			reconciling.Status, reconciling.Message = metav1.ConditionTrue, first.message
		}
	}
	return []metav1.Condition{ready, reconciling, stalled}
}

func failures(plan *fanout.Plan) []v1alpha2.Failure {
	var list []v1alpha2.Failure
	// Neither sort of failure may crowd out the other.
	targets := min(len(plan.Errors), maxFailures-min(len(plan.Failing), maxFailures/2))
	for _, failed := range plan.Errors[:targets] {
		list = append(list, v1alpha2.Failure{Name: reporting.Truncate(failed.Target, maxDetailBytes), Reason: targetReason(failed), Message: reporting.Truncate(failed.Err.Error(), maxDetailBytes)})
	}
	return append(list, describeChildren(plan.Failing, maxFailures-targets)...)
}

func describeChildren(children []fanout.Report, most int) []v1alpha2.Failure {
	var list []v1alpha2.Failure
	for _, child := range children[:min(len(children), most)] {
		list = append(list, v1alpha2.Failure{Name: child.Name, Reason: child.Reason, Message: reporting.Truncate(child.Message, maxDetailBytes)})
	}
	return list
}

func rolloutStatus(plan *fanout.Plan) *v1alpha2.RolloutStatus {
	status := plan.Rollout.DeepCopy()
	if status != nil {
		status.Awaiting = describeChildren(plan.Awaiting, maxFailures)
	}
	return status
}

// announce records an event for a deletion, or when the set's reason or wave has changed.
func (p *pass) announce(before, after v1alpha2.PackageVariantSetStatus) {
	was, now := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady), meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
	kind, reason, message := corev1.EventTypeNormal, now.Reason, now.Message
	switch {
	case len(p.deleted) > 0:
		reason, message = eventChildrenDeleted, "deleted "+some(p.deleted, ", ", func(name string) string { return name })
	case was != nil && was.Reason == now.Reason && before.CurrentWave == after.CurrentWave:
		return
	case after.Failing > 0 || now.Reason == v1alpha2.ReasonError || meta.IsStatusConditionTrue(after.Conditions, v1alpha1.ConditionStalled):
		kind = corev1.EventTypeWarning
	}
	p.events.Eventf(p.set, nil, kind, reason, eventAction, "%s", reporting.Truncate(message, reporting.MaxEventBytes))
}
