package variant

import (
	"context"
	"fmt"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
	"github.com/pkgvar/pkgvar/internal/controller/snapshots"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// Options are the controller's collaborators and settings.
type Options struct {
	Store   *porch.Store
	Objects *objects.Reader
	Guard   *crdguard.Guard
	// AllowPublish lets approvalPolicy: publish approve revisions.
	AllowPublish bool
	// Workers is the most repositories that are written at once.
	Workers int
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Setup adds the controller to a manager.
func Setup(ctx context.Context, mgr manager.Manager, o Options) error {
	index := func(object client.Object) []string { return references(object.(*v1alpha1.PackageVariant)) }
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.PackageVariant{}, referencesIndex, index); err != nil {
		return fmt.Errorf("indexing PackageVariants (are the CRDs installed?): %w", err)
	}
	byPlace := func(object client.Object) []string { return placeKeys(object.(*porchapi.Repository)) }
	if err := mgr.GetFieldIndexer().IndexField(ctx, &porchapi.Repository{}, placeIndex, byPlace); err != nil {
		return fmt.Errorf("indexing Repositories (is Porch installed?): %w", err)
	}
	cluster := &kubeCluster{client: mgr.GetCache(), writer: mgr.GetClient(), recorder: mgr.GetEventRecorder(v1alpha1.FieldManager)}
	o.Store.UseRepositories(cluster)
	w := newWaker(ctx, mgr.GetCache(), o.Store.Cache, o.Workers)
	o.Store.OnWrite(w.queue.Pace)
	o.Store.Cache.Subscribe(w.packageChanged)
	o.Objects.Subscribe(w.sourceChanged)
	o.Guard.Subscribe(func() { w.wake("", "") })

	c, err := controller.New("packagevariant", mgr, controller.Options{
		Reconciler: &Reconciler{
			Cluster:      cluster,
			Snapshots:    snapshots.NewStore(mgr.GetClient(), mgr.GetAPIReader()),
			Surroundings: kubeSurroundings{cache: mgr.GetCache(), live: mgr.GetAPIReader()},
			Objects:      o.Objects, Store: o.Store, Guard: o.Guard, AllowPublish: o.AllowPublish,
		},
		MaxConcurrentReconciles: o.Workers,
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) requestQueue {
			delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[reconcile.Request]{Name: name, Queue: w.queue})
			return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[reconcile.Request]{DelayingQueue: delaying})
		},
	})
	if err != nil {
		return err
	}
	if err := c.Watch(source.Kind(mgr.GetCache(), &v1alpha1.PackageVariant{}, w.variantHandler())); err != nil {
		return err
	}
	return c.Watch(source.Kind(mgr.GetCache(), &porchapi.Repository{}, w.repositoryHandler()))
}
