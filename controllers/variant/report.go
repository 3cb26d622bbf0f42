package variant

import (
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/controller/metrics"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
	"github.com/pkgvar/pkgvar/internal/porch"
)

const (
	eventUpdated         = "Updated"
	eventIgnoredByNephio = "IgnoredByNephio"

	// reportTimeout lets a pass that a shutdown interrupted still record what it did.
	reportTimeout = 10 * time.Second
)

var errOpeningDraft = errors.New("opening a draft")

// report ends a pass with at most one event and one more status patch, and says when to come back.
func (p *pass) report(ctx context.Context, began glance, err error) (reconcile.Result, error) {
	failed := classify(err)
	quiet := failed != nil && len(p.actions) == 0 && (failed.class == conflict && p.memory.failures == 0 || ctx.Err() != nil)
	result := reconcile.Result{RequeueAfter: p.retryDelay(began, failed)}
	if quiet {
		return result, nil
	}
	p.fillStatus(began, failed, result.IsZero())
	p.memory.reported = true
	p.announce(ctx, failed, began.nephioWarning)
	if p.memory.finalized == p.variant.UID || equality.Semantic.DeepEqual(p.status, p.stored) {
		return result, nil
	}
	// The CRDs may have been replaced during a long pass, and this write would then erase fields.
	if p.Guard.Check(p.status.ObservedGeneration) != nil {
		return result, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	if err := p.Cluster.SetStatus(ctx, p.variant, p.status); err != nil {
		p.memory.failedOn, p.memory.reported = "", false
		return reconcile.Result{}, err
	}
	p.measure(failed)
	return result, nil
}

// withdrawReady comes before a draft is opened. Porch may take a while to fill it, and
// those who publish without heeding gates go by Ready.
func (p *pass) withdrawReady(ctx context.Context) error {
	stored := p.variant.DeepCopy()
	p.stored.DeepCopyInto(&stored.Status)
	ready := meta.FindStatusCondition(stored.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Status != metav1.ConditionTrue || p.Guard.Check(stored.Status.ObservedGeneration) != nil {
		return nil
	}
	// Only the Ready that is about to go tells which spec a newly published revision has.
	p.describePublished(classify(errOpeningDraft))
	stored.Status.Published = p.status.Published
	opening := condition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonProgressing, errOpeningDraft.Error())
	opening.ObservedGeneration, stored.Status.Checked = ready.ObservedGeneration, ""
	meta.SetStatusCondition(&stored.Status.Conditions, opening)
	meta.SetStatusCondition(&p.status.Conditions, opening)
	p.stored = &stored.Status
	return p.Cluster.SetStatus(ctx, stored, &stored.Status)
}

// retryDelay returns when to repeat a pass, or 0 if only a change can help.
func (p *pass) retryDelay(began glance, failed *failure) time.Duration {
	switch {
	case failed == nil:
	case errors.Is(failed, errRecordFirst):
		return time.Nanosecond
	case errors.Is(failed, errRecheckingOwners):
		return max(time.Until(p.memory.recheckOwnersAt), time.Nanosecond)
	case failed.retry != (backoff{}):
		// What the failure itself has done to the revisions must not cut the delay short.
		p.memory.failedDraft = ""
		if create, found := errors.AsType[*porch.CreateError](failed); found {
			p.memory.failedDraft = create.Name
		}
		if errors.Is(failed, porch.ErrRender) || errors.Is(failed, porch.ErrBusy) {
			began.revisions = p.knownRevisions()
		}
		return p.memory.backOff(p.failureDigest(began), failed.retry)
	}
	p.memory.recovered()
	return 0
}

func (p *pass) announce(ctx context.Context, failed *failure, warning string) {
	var summaries, told []string
	for _, done := range p.actions {
		summaries, told = append(summaries, done.summary), append(told, strings.TrimSuffix(done.summary+": "+done.details, ": "))
	}
	message := strings.Join(told, "; ")
	if message != "" {
		log.FromContext(ctx).Info("Updated the package", "actions", summaries)
	}
	before := meta.FindStatusCondition(p.variant.Status.Conditions, v1alpha1.ConditionReady)
	isNews := failed != nil && (before == nil || before.Reason != failed.reason || before.ObservedGeneration != p.variant.Generation)
	if isNews && failed.reason != v1alpha1.ReasonProgressing {
		// Messages can quote a package's values, so they stay in status and events.
		log.FromContext(ctx).Info("Not ready", "reason", failed.reason)
	}
	switch {
	case isNews && failed.class != waiting && failed.class != paused:
		p.Cluster.Event(p.variant, corev1.EventTypeWarning, failed.reason, reporting.Truncate(strings.TrimPrefix(message+"; "+failed.Error(), "; "), reporting.MaxEventBytes))
	case failed == nil && warning != "" && (before == nil || !strings.Contains(before.Message, warning)):
		p.Cluster.Event(p.variant, corev1.EventTypeWarning, eventIgnoredByNephio, reporting.Truncate(strings.TrimSuffix(warning+"; "+message, "; "), reporting.MaxEventBytes))
	case message != "":
		p.Cluster.Event(p.variant, corev1.EventTypeNormal, eventUpdated, reporting.Truncate(message, reporting.MaxEventBytes))
	}
}

func (p *pass) measure(failed *failure) {
	p.memory.count(stateOf(p.status))
	wasReady := meta.IsStatusConditionTrue(p.variant.Status.Conditions, v1alpha1.ConditionReady) &&
		p.variant.Status.ObservedGeneration == p.variant.Generation
	if p.memory.notReadySince.IsZero() && (failed != nil || !wasReady) {
		p.memory.notReadySince = p.started
	}
	if failed == nil && !p.memory.notReadySince.IsZero() {
		metrics.ObserveTimeToReady(time.Since(p.memory.notReadySince))
		p.memory.notReadySince = time.Time{}
	}
}

func (p *pass) warnOfStockCRDs(err error) {
	if !p.memory.warnedOfCRDs {
		p.memory.warnedOfCRDs = true
		p.Cluster.Event(p.variant, corev1.EventTypeWarning, crdguard.EventReason, err.Error())
	}
}

func stateOf(status *v1alpha1.PackageVariantStatus) metrics.State {
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		return metrics.Reconciling
	case ready.Reason == v1alpha1.ReasonNoErrors:
		return metrics.Ready
	case ready.Reason == v1alpha1.ReasonSuspended:
		return metrics.Suspended
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		return metrics.Stalled
	case ready.Reason == v1alpha1.ReasonError:
		return metrics.Failing
	}
	return metrics.Reconciling
}
