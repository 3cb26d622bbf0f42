// Package variantset is the PackageVariantSet controller. It observes a set, its targets and its
// children, asks package fanout what to do, does it and reports.
package variantset

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

const (
	// pollInterval is how often a set looks again for what no watch announces.
	pollInterval = 15 * time.Second
	// cacheDelay is how long a set gives a cache that is behind.
	cacheDelay = time.Second
)

var errFieldsPruned = errors.New(crdguard.PrunedAdvice)

type reconciler struct {
	Options
	client  client.Client
	live    client.Reader
	events  events.EventRecorder
	tracker *tracker
}

// pass is the scope of one reconciliation.
type pass struct {
	*reconciler
	set    *v1alpha2.PackageVariantSet
	memory *memory

	upstream *porch.PackageRevision
	// upstreamFiles identifies its files.
	upstreamFiles string
	// behind names a newer version that the set does not follow.
	behind string
	// plan is nil when the pass ended before it could make one.
	plan *fanout.Plan
	// children are those that the plan saw.
	children []*v1alpha1.PackageVariant
	// upstreamGone is the error of an upstream that the set only remembers.
	upstreamGone error
	// health is what the plan's checks read.
	health healthSource
	// deleted names the children that the pass deleted.
	deleted []string
	// recheck is true when a write was skipped because its child had changed, or a cache has yet to sync.
	recheck bool
}

// Reconcile makes one pass over a set.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// The set is read live: a stale spec or confirmation would be acted on across a fleet.
	set := &v1alpha2.PackageVariantSet{}
	if err := r.live.Get(ctx, request.NamespacedName, set); apierrors.IsNotFound(err) || set.DeletionTimestamp != nil {
		r.tracker.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}

	p := &pass{reconciler: r, set: set, memory: r.tracker.remember(set)}
	p.memory.checks.Store(nil)
	err := p.run(ctx)
	switch {
	case errors.Is(err, crdguard.ErrStockCRDs):
		r.events.Eventf(set, nil, corev1.EventTypeWarning, crdguard.EventReason, eventAction, "%s", crdguard.ErrStockCRDs)
		return reconcile.Result{RequeueAfter: pollInterval}, nil
	case errors.Is(err, errCacheBehind):
		return reconcile.Result{RequeueAfter: cacheDelay}, nil
	}
	if err := p.report(ctx, err); err != nil {
		return reconcile.Result{}, err
	}
	return p.next(err)
}

func (p *pass) run(ctx context.Context) error {
	if err := p.Guard.Check(p.set.Status.ObservedGeneration); err != nil {
		return err
	}
	if crdguard.Pruned(p.set.Generation, p.set.Status.ObservedGeneration, p.set.Status.Conditions, p.checkRequested()) {
		return errFieldsPruned
	}
	if p.memory.compiled == nil {
		return &fanout.InvalidError{Mistakes: p.memory.mistakes}
	}
	if dropped := fanout.DroppedLabels(p.set); len(dropped) > 0 {
		return &fanout.InvalidError{Mistakes: dropped}
	}
	if err := p.loadHistory(ctx); err != nil {
		return err
	}
	if err := p.resolveUpstream(ctx); err != nil && !p.recallUpstream(ctx, err) {
		return err
	}
	if err := p.identifyUpstreamFiles(ctx); err != nil {
		return err
	}
	plan, err := p.decide(ctx)
	if err != nil {
		return err
	}
	p.plan = &plan
	p.memory.checks.Store(&lastChecks{plan.Readings, p.health.gitAddresses})
	needed := plan.Snapshots(p.children)
	if err := p.saveHistory(ctx, needed); err != nil || p.set.Spec.Suspend {
		return cmp.Or(err, p.upstreamGone)
	}
	if p.upstreamGone != nil {
		return cmp.Or(p.applyChildren(ctx), p.upstreamGone)
	}
	return errors.Join(p.applyChildren(ctx), p.deleteChildren(ctx), p.deleteSnapshots(ctx, needed), plan.Unserved)
}

// next says when to come back, other than on an event.
func (p *pass) next(err error) (reconcile.Result, error) {
	var waits []time.Duration
	switch reason := reasonOf(err); {
	case reason == v1alpha2.ReasonError:
		return reconcile.Result{}, err
	case p.recheck:
		waits = append(waits, cacheDelay)
	case reason == v1alpha2.ReasonUpstreamNotFound, p.plan != nil && len(p.plan.Errors)+len(p.health.unread) > 0:
		waits = append(waits, pollInterval)
	}
	if p.plan != nil && !p.plan.WakeAt.IsZero() {
		waits = append(waits, max(time.Until(p.plan.WakeAt), time.Millisecond))
	}
	if len(waits) == 0 {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: slices.Min(waits)}, nil
}

// soakEnd returns when the next wave opens, if only a soak holds it.
func soakEnd(plan *fanout.Plan) *metav1.MicroTime {
	if plan != nil && plan.Rollout != nil {
		for _, wave := range plan.Rollout.Waves {
			if wave.SoakEndsAt != nil {
				return wave.SoakEndsAt
			}
		}
	}
	return nil
}

// checkRequested is true until a pass has answered the set's requestedAt annotation.
func (p *pass) checkRequested() bool {
	return p.set.Annotations[v1alpha1.RequestedAtAnnotation] != p.set.Status.LastHandledReconcileAt
}
