// Package crdguard notices when Porch's own CRDs have replaced ours. The API server then
// hides our fields, so a variant seems to ask for less, and any write to it erases them for good.
package crdguard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/metrics"
)

// EventReason is the reason of the warning that objects get while the stock CRDs are installed.
const EventReason = "StockCRDs"

// ErrStockCRDs means that nothing may be written, not even status.
var ErrStockCRDs = errors.New("the installed CRDs are Porch's own, which drop pkgvar's fields, so pkgvar writes nothing; " +
	"repair with: kubectl apply --server-side --force-conflicts -k config/crd")

// PrunedAdvice is the status message of an object for which Pruned is true.
const PrunedAdvice = "this object was written while Porch's own CRDs were installed, which may have erased fields of its spec; " +
	"apply it again from its source, and if that changes nothing, set a new value of the annotation " + v1alpha1.RequestedAtAnnotation

var crdNames = []string{"packagevariants.config.porch.kpt.dev", "packagevariantsets.config.porch.kpt.dev"}

// Guard watches the two CRDs.
type Guard struct {
	client      rest.Interface
	subscribers []func()

	mu    sync.RWMutex
	stock map[string]bool
}

// New returns a Guard, which watches once it is started.
func New(config *rest.Config) (*Guard, error) {
	client, err := apiextensions.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for CRDs: %w", err)
	}
	return &Guard{client: client.RESTClient(), stock: map[string]bool{}}, nil
}

// Subscribe has notify called when the CRDs are replaced or repaired. Call it before Start.
func (g *Guard) Subscribe(notify func()) {
	g.subscribers = append(g.subscribers, notify)
}

// Start watches until ctx ends.
func (g *Guard) Start(ctx context.Context) error {
	var informers sync.WaitGroup
	for _, name := range crdNames {
		record := func(object any) { g.record(ctx, object.(*apiextensionsv1.CustomResourceDefinition)) }
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(g.client, "customresourcedefinitions", "", fields.OneTermEqualSelector("metadata.name", name)),
			ObjectType:    &apiextensionsv1.CustomResourceDefinition{},
			Handler:       cache.ResourceEventHandlerFuncs{AddFunc: record, UpdateFunc: func(_, object any) { record(object) }},
		})
		informers.Go(func() { informer.RunWithContext(ctx) })
	}
	informers.Wait()
	return nil
}

func (g *Guard) record(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) {
	g.mu.Lock()
	before := len(g.stock) > 0
	if isOurs(crd) {
		delete(g.stock, crd.Name)
	} else {
		g.stock[crd.Name] = true
	}
	outdated := len(g.stock) > 0
	metrics.SetCRDsOutdated(outdated)
	g.mu.Unlock()
	if outdated == before {
		return
	}
	if outdated {
		log.FromContext(ctx).Error(ErrStockCRDs, "Stopped writing", "crd", crd.Name)
	}
	for _, notify := range g.subscribers {
		notify()
	}
}

func isOurs(crd *apiextensionsv1.CustomResourceDefinition) bool {
	for _, version := range crd.Spec.Versions {
		if version.Storage && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			_, found := version.Schema.OpenAPIV3Schema.Properties["status"].Properties["observedGeneration"]
			return found
		}
	}
	return false
}

// Check returns ErrStockCRDs if an object with this status.observedGeneration must not be acted on.
// Our CRDs default that field to -1, so 0 gives a stock CRD away before the watch does.
// A nil Guard checks only the object.
func (g *Guard) Check(observedGeneration int64) error {
	if observedGeneration == 0 {
		return ErrStockCRDs
	}
	if g == nil {
		return nil
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	if len(g.stock) > 0 {
		return ErrStockCRDs
	}
	return nil
}

// Pruned reports whether an object that pkgvar has reconciled was stored since under a stock CRD:
// its conditions still tell a generation, but status.observedGeneration is gone.
// Once reported, that holds until a person changes the spec or requests a check.
func Pruned(generation, observedGeneration int64, conditions []metav1.Condition, checkRequested bool) bool {
	if observedGeneration <= 0 && slices.ContainsFunc(conditions, func(c metav1.Condition) bool { return c.ObservedGeneration > 0 }) {
		return true
	}
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	return ready != nil && ready.Reason == v1alpha1.ReasonFieldsPruned && ready.ObservedGeneration == generation && !checkRequested
}
