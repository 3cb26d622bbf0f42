package variant

import (
	"context"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/lanes"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Changes go ahead of the queue while they are few: a rollout uses up the allowance at once, and waits its turn.
const (
	urgentPerSecond = 2
	urgentBurst     = 3
)

// waker turns each change into requests for the variants that it concerns.
type waker struct {
	ctx       context.Context
	cache     client.Reader
	revisions *porch.Cache
	queue     *lanes.Queue[reconcile.Request]
	// Each kind of change has its own allowance, so that a flood of one does not delay the others.
	edits, childEdits, creations *rate.Limiter
}

func newWaker(ctx context.Context, cache client.Reader, revisions *porch.Cache, workers int) *waker {
	allowance := func() *rate.Limiter { return rate.NewLimiter(urgentPerSecond, urgentBurst) }
	w := &waker{ctx: ctx, cache: cache, revisions: revisions, edits: allowance(), childEdits: allowance(), creations: allowance()}
	w.queue = lanes.New(w.repositoryOf, workers)
	return w
}

func (w *waker) repositoryOf(request reconcile.Request) string {
	var variant v1alpha1.PackageVariant
	if w.cache.Get(w.ctx, request.NamespacedName, &variant, client.UnsafeDisableDeepCopy) != nil || variant.Spec.Downstream == nil {
		return ""
	}
	return variant.Namespace + "/" + variant.Spec.Downstream.Repo
}

func requestFor(object metav1.Object) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}}
}

// referring returns the variants with a reference. An empty namespace or reference matches all.
func (w *waker) referring(namespace, reference string) []v1alpha1.PackageVariant {
	options := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if reference != "" {
		options = append(options, client.MatchingFields{referencesIndex: reference})
	}
	var variants v1alpha1.PackageVariantList
	if err := w.cache.List(w.ctx, &variants, options...); err != nil && w.ctx.Err() == nil {
		log.FromContext(w.ctx).Error(err, "Could not find the variants that a change concerns")
	}
	return variants.Items
}

func (w *waker) wake(namespace, reference string) {
	variants := w.referring(namespace, reference)
	for i := range variants {
		w.queue.Add(requestFor(&variants[i]))
	}
}

func (w *waker) packageChanged(key porch.PackageKey) {
	w.wake(key.Namespace, packageReference(key.Repo, key.Package))
	// A variant that crashed before recording a draft, and has moved since, is known only to the draft.
	revisions := w.revisions.Known(key)
	claimants := map[types.UID]bool{}
	for i := range revisions {
		claimants[plan.Creator(&revisions[i])] = true
		if owner := metav1.GetControllerOfNoCopy(&revisions[i]); owner != nil {
			claimants[owner.UID] = true
		}
	}
	for uid := range claimants {
		w.wake(key.Namespace, uidReference(uid))
	}
}

// wakeFollowers passes the news that a cycle has closed or opened on to its next variant.
func (w *waker) wakeFollowers(variant *v1alpha1.PackageVariant) {
	if target := variant.Spec.Downstream; target != nil {
		w.wake(variant.Namespace, packageReference(target.Repo, target.Package))
	}
}

func (w *waker) sourceChanged(change objects.Change) {
	variants := w.referring(change.Namespace, sourceReference(change.GroupKind, change.Name))
	for i := range variants {
		w.add(&variants[i], len(variants) <= urgentBurst)
	}
}

func (w *waker) add(variant *v1alpha1.PackageVariant, edited bool) {
	allowance := w.edits
	switch {
	case metav1.GetControllerOfNoCopy(variant) != nil:
		allowance = w.childEdits
	case variant.Generation == 1:
		allowance = w.creations
	}
	if edited && allowance.Allow() {
		w.queue.AddUrgent(requestFor(variant))
	} else {
		w.queue.Add(requestFor(variant))
	}
}

// variantHandler filters nothing: after a status write, a pass with no requests
// catches a source that changed before the index knew of it.
func (w *waker) variantHandler() handler.TypedEventHandler[*v1alpha1.PackageVariant, reconcile.Request] {
	return handler.TypedFuncs[*v1alpha1.PackageVariant, reconcile.Request]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[*v1alpha1.PackageVariant], _ requestQueue) {
			w.add(e.Object, !e.IsInInitialList)
		},
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[*v1alpha1.PackageVariant], _ requestQueue) {
			requested := e.ObjectOld.Annotations[v1alpha1.RequestedAtAnnotation] != e.ObjectNew.Annotations[v1alpha1.RequestedAtAnnotation]
			// A variant that has recorded its target has had its turn, and goes on at once.
			if ready := meta.FindStatusCondition(e.ObjectNew.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason == v1alpha1.ReasonProgressing {
				w.queue.AddUrgent(requestFor(e.ObjectNew))
			}
			w.add(e.ObjectNew, requested || e.ObjectOld.Generation != e.ObjectNew.Generation)
			if isInCycle(e.ObjectOld) != isInCycle(e.ObjectNew) {
				w.wakeFollowers(e.ObjectOld)
			}
		},
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[*v1alpha1.PackageVariant], _ requestQueue) {
			w.add(e.Object, false)
			if isInCycle(e.Object) {
				w.wakeFollowers(e.Object)
			}
		},
	}
}

func (w *waker) repositoryHandler() handler.TypedEventHandler[*porchapi.Repository, reconcile.Request] {
	return handler.TypedFuncs[*porchapi.Repository, reconcile.Request]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[*porchapi.Repository], _ requestQueue) {
			w.wake(e.Object.Namespace, repositoryReference(e.Object.Name))
		},
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[*porchapi.Repository], _ requestQueue) {
			was, is := e.ObjectOld, e.ObjectNew
			if porch.Served(was) != porch.Served(is) || porch.Discovering(was) && !porch.Discovering(is) {
				w.wake(is.Namespace, repositoryReference(is.Name))
			}
		},
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[*porchapi.Repository], _ requestQueue) {
			w.wake(e.Object.Namespace, repositoryReference(e.Object.Name))
		},
	}
}
