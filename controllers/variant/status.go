package variant

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

const maxMessageBytes = 4096

// fillStatus describes the pass. One that is conclusive needs no repeat until its inputs change.
func (p *pass) fillStatus(began glance, failed *failure, conclusive bool) {
	p.status.ObservedGeneration = p.variant.Generation
	if failed == nil || failed.reason != v1alpha1.ReasonProgressing {
		p.status.LastHandledReconcileAt = p.variant.Annotations[v1alpha1.RequestedAtAnnotation]
	}
	p.status.Checked = ""
	if p.inputs != nil {
		p.status.Sources = p.inputs.sources.refs
		if conclusive {
			p.status.Checked = digest(p.inputsDigest(began.repositories, p.inputs.upstreams.resolved, p.inputs.sources.versions), p.revisionsDigest(p.revisions, p.affectsVariant))
		}
	}
	if current := p.pkg.Current(); current != nil {
		p.describeTarget(current.Name, failed)
		p.describePublished(failed)
	}

	conditions := []metav1.Condition{p.readyCondition(failed, began.nephioWarning), stalledCondition(failed), p.publishedCondition(failed)}
	// As kstatus advises, Reconciling is there only while it is True. Stalled stays for the clients of Porch's own controller.
	if failed != nil && failed.class != terminal && failed.class != paused {
		conditions = append(conditions, condition(v1alpha1.ConditionReconciling, metav1.ConditionTrue, failed.reason, failed.Error()))
	} else {
		meta.RemoveStatusCondition(&p.status.Conditions, v1alpha1.ConditionReconciling)
	}
	for _, c := range append(conditions, p.remarks(failed)...) {
		c.ObservedGeneration, c.Message = p.variant.Generation, reporting.Truncate(c.Message, maxMessageBytes)
		meta.SetStatusCondition(&p.status.Conditions, c)
	}
}

// describeTarget keeps the last render's results for as long as they are about the same revision.
func (p *pass) describeTarget(name string, failed *failure) {
	target := v1alpha1.DownstreamTarget{Name: name}
	for _, old := range p.status.DownstreamTargets {
		if old.Name == name && old.RenderStatus != nil && old.RenderStatus.Error == "" {
			target.RenderStatus = old.RenderStatus
		}
	}
	if failed != nil && failed.reason == v1alpha1.ReasonRenderFailed {
		target.RenderStatus = &v1alpha1.RenderStatus{Error: reporting.Truncate(failed.Error(), maxMessageBytes)}
	}
	p.status.DownstreamTargets = []v1alpha1.DownstreamTarget{target}
}

func condition(conditionType string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message}
}

func (p *pass) readyCondition(failed *failure, warning string) metav1.Condition {
	if failed != nil {
		return condition(v1alpha1.ConditionReady, metav1.ConditionFalse, failed.reason, failed.Error())
	}
	notes := []string{"nothing is left to do"}
	if current := p.pkg.Current(); current != nil && p.inputs != nil {
		state := " is up to date"
		if upstream := p.status.Upstream; upstream != nil && upstream.Behind != "" {
			state = " has the variant's changes, but " + upstream.Behind
		}
		notes = append([]string{current.Name + state}, p.inputs.sources.refused...)
	}
	if warning != "" {
		notes = append(notes, warning)
	}
	return condition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonNoErrors, strings.Join(notes, "; "))
}

func stalledCondition(failed *failure) metav1.Condition {
	if failed != nil && failed.class == terminal {
		return condition(v1alpha1.ConditionStalled, metav1.ConditionTrue, failed.reason, failed.Error())
	}
	return condition(v1alpha1.ConditionStalled, metav1.ConditionFalse, v1alpha1.ReasonValid, "")
}

func (p *pass) publishedCondition(failed *failure) metav1.Condition {
	open := p.pkg.Open
	switch {
	case open == nil && failed != nil:
		return condition(v1alpha1.ConditionPublished, metav1.ConditionUnknown, failed.reason, "")
	case open == nil:
		return condition(v1alpha1.ConditionPublished, metav1.ConditionTrue, v1alpha1.ReasonPublished, "")
	case len(plan.UnmetGates(open)) > 0:
		message := fmt.Sprintf("%s waits for the gates %s", open.Name, strings.Join(plan.UnmetGates(open), ", "))
		return condition(v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonGated, message)
	case open.Spec.Lifecycle == porchapi.Proposed:
		return condition(v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonProposed, open.Name+" waits to be approved")
	}
	return condition(v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft, open.Name+" waits to be proposed")
}

// remarks returns the conditions that a variant has only while they are True, and removes those that no longer are.
func (p *pass) remarks(failed *failure) []metav1.Condition {
	var remarks []metav1.Condition
	remark := func(conditionType, reason, message string, known bool) {
		if message != "" {
			remarks = append(remarks, condition(conditionType, metav1.ConditionTrue, reason, message))
		} else if known {
			meta.RemoveStatusCondition(&p.status.Conditions, conditionType)
		}
	}
	finding := cmp.Or(p.finding, &engine.Step{})
	var mismatch, undone string
	if finding.Mismatch != "" {
		mismatch = engine.MismatchMessage(finding.Mismatch)
	}
	if len(finding.Undone) > 0 {
		undone = "the package's pipeline undoes these changes: " + strings.Join(finding.Undone, "; ")
	}
	remark(v1alpha1.ConditionUpstreamMismatch, finding.Mismatch, mismatch, failed == nil)
	remark(v1alpha1.ConditionOverridden, v1alpha1.ReasonUndoneByPipeline, undone, failed == nil)
	remark(v1alpha1.ConditionNotice, v1alpha1.ReasonLastWrite, strings.Join(p.notice, "; "), p.notice != nil)
	return remarks
}
