package variantset

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	parentIndex = "parentSet"
	workers     = 16
	maxBackoff  = time.Minute
	// passTimeout frees a worker from an API server that hangs. The next pass carries on.
	passTimeout = 5 * time.Minute
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Options are what the set controller shares with the variant controller.
type Options struct {
	// Objects reads repositories and selected kinds.
	Objects *objects.Reader
	// Revisions resolves upstreams.
	Revisions *porch.Cache
	// ReadUpstream returns the files at a revision's commit.
	ReadUpstream func(context.Context, *porchapi.PackageRevision) (krm.Files, error)
	// Guard stops all writes while Porch's own CRDs are installed. It may be nil.
	Guard *crdguard.Guard
}

// Setup adds the set controller to a manager that has not started. The manager's scheme
// must have the types of v1alpha1 and v1alpha2.
func Setup(mgr manager.Manager, options Options) error {
	err := mgr.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.PackageVariant{}, parentIndex, func(variant client.Object) []string {
		if parent := fanout.Parent(variant); parent != "" {
			return []string{string(parent)}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("indexing variants by set: %w", err)
	}
	r := &reconciler{
		Options: options,
		client:  mgr.GetClient(),
		live:    mgr.GetAPIReader(),
		events:  mgr.GetEventRecorder(v1alpha2.FieldManager),
		tracker: newTracker(),
	}
	r.subscribe()
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha2.PackageVariantSet{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: setChanged})).
		Watches(&v1alpha1.PackageVariant{}, r.childHandler()).
		WatchesRawSource(source.Func(r.tracker.start)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			ReconciliationTimeout:   passTimeout,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](cacheDelay, maxBackoff),
		}).
		Complete(r)
}

func (r *reconciler) subscribe() {
	r.Objects.Subscribe(func(change objects.Change) {
		r.tracker.announce(topic{namespace: change.Namespace, source: change.GroupKind, name: change.Name})
		if !change.ContentOnly {
			r.tracker.announce(topic{namespace: change.Namespace, kind: change.GroupKind})
		}
	})
	r.Objects.SubscribeWhole(func(change objects.WholeChange) {
		if !change.StatusOnly {
			r.tracker.announce(topic{namespace: change.Namespace, kind: change.GroupKind(), whole: true})
		}
		r.tracker.announceToChecks(topic{namespace: change.Namespace, checked: change.GroupVersionKind}, func(last *lastChecks) bool {
			return change.Name == "" || last.AlteredBy(change.GroupVersionKind, change.Name, change.Object)
		})
	})
	r.Revisions.Subscribe(func(key porch.PackageKey) {
		r.tracker.announce(topic{namespace: key.Namespace, repo: key.Repo, pkg: key.Package})
		r.tracker.announceToChecks(topic{namespace: key.Namespace, publications: true}, func(last *lastChecks) bool {
			return last.gitAddresses.HasAny("", r.Revisions.GitAddress(key))
		})
	})
	if r.Guard != nil {
		r.Guard.Subscribe(func() { r.tracker.announce(topic{crds: true}) })
	}
}

// setChanged ignores the controller's own status writes.
func setChanged(e event.UpdateEvent) bool {
	before, after := e.ObjectOld, e.ObjectNew
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

func (r *reconciler) childHandler() handler.Funcs {
	announce := func(variant client.Object) {
		if parent := fanout.Parent(variant); parent != "" {
			r.tracker.announce(topic{parent: parent})
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, _ queue) { announce(e.Object) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ queue) { announce(e.Object) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ queue) {
			if childChanged(e.ObjectOld.(*v1alpha1.PackageVariant), e.ObjectNew.(*v1alpha1.PackageVariant)) {
				announce(e.ObjectOld)
				announce(e.ObjectNew)
			}
		},
	}
}

// childChanged ignores what a set does not read. A deletion raises the generation too.
func childChanged(before, after *v1alpha1.PackageVariant) bool {
	return before.UID != after.UID || before.Generation != after.Generation || fanout.HealthOf(before) != fanout.HealthOf(after) ||
		!maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations) ||
		before.Status.ObservedGeneration != after.Status.ObservedGeneration || !reflect.DeepEqual(before.Status.Published, after.Status.Published) ||
		!reflect.DeepEqual(before.OwnerReferences, after.OwnerReferences) || !slices.Equal(before.Status.Sources, after.Status.Sources)
}
