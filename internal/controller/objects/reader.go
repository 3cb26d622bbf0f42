// Package objects reads the kinds that variants inject, and that sets select and check.
//
// It watches a kind's metadata or whole objects in a namespace from the first time that it is asked
// for them, and enforces the limits on what may be read.
package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

const (
	defaultRetryInterval = 10 * time.Second
	rememberedObjects    = 128
)

// Options limit what a Reader may read.
type Options struct {
	// Namespaces confines the reader. Empty means every namespace.
	Namespaces []string
	// CheckNamespaces are those that the checks of a set in any namespace may read.
	CheckNamespaces []string
	// ClusterScopedKinds are the only cluster-scoped kinds that may be read.
	ClusterScopedKinds []schema.GroupKind
	// RetryInterval is how often a kind that is not served or not readable is tried again.
	// The default is ten seconds.
	RetryInterval time.Duration
}

// Change says that an object was created, changed or deleted.
type Change struct {
	schema.GroupKind
	// Namespace is empty for a cluster-scoped kind.
	Namespace string
	// Name is empty when any object of the kind may have changed.
	Name string
	// ContentOnly is true when the object is still there with the same labels and annotations.
	ContentOnly bool
}

// Reader reads objects of any allowed kind. It is safe for concurrent use.
type Reader struct {
	options   Options
	discovery *discovery.DiscoveryClient
	metadata  metadata.Interface
	dynamic   dynamic.Interface
	recent    *lru.Cache
	lifetime  context.Context

	subscribers      []func(Change)
	wholeSubscribers []func(WholeChange)

	mu      sync.Mutex
	watches map[watchKey]*kindWatch
}

// NewReader returns a Reader whose watches end when mgr stops.
func NewReader(mgr manager.Manager, o Options) (*Reader, error) {
	o.RetryInterval = cmp.Or(o.RetryInterval, defaultRetryInterval)
	r := &Reader{options: o, recent: lru.New(rememberedObjects), watches: map[watchKey]*kindWatch{}}
	var err error
	if r.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, err
	}
	if r.metadata, err = metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, err
	}
	if r.dynamic, err = dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, err
	}
	var stop context.CancelFunc
	r.lifetime, stop = context.WithCancel(context.Background())
	return r, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		stop()
		return nil
	}))
}

// Subscribe has notify called for every change to a kind that has been read. It must not block.
// Subscribe before the manager starts.
func (r *Reader) Subscribe(notify func(Change)) {
	r.subscribers = append(r.subscribers, notify)
}

// Version returns an object's resourceVersion from the cache,
// or "" when the object is absent or its kind is not served.
func (r *Reader) Version(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (string, error) {
	_, cached, err := r.find(ctx, namespace, ref)
	if cached == nil {
		return "", err
	}
	return cached.ResourceVersion, nil
}

type objectVersion struct {
	schema.GroupVersionResource
	uid     types.UID
	version string
}

// Get returns a whole object, at least as new as Version says, for the caller to keep.
// It returns nil when the object is absent or its kind is not served.
func (r *Reader) Get(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (*unstructured.Unstructured, error) {
	view, cached, err := r.find(ctx, namespace, ref)
	if cached == nil {
		return nil, err
	}
	if object, ok := r.recent.Get(objectVersion{view.resource, cached.UID, cached.ResourceVersion}); ok {
		return object.(*unstructured.Unstructured).DeepCopy(), nil
	}
	object, err := r.dynamic.Resource(view.resource).Namespace(cached.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, view.failed(err)
	}
	object.SetManagedFields(nil)
	r.recent.Add(objectVersion{view.resource, object.GetUID(), object.GetResourceVersion()}, object)
	return object.DeepCopy(), nil
}

// List returns, by name, the cached metadata of a kind's objects. Their maps are shared: do not
// modify them. A kind that is not served is an error that wraps ErrNotServed, never an empty list.
func (r *Reader) List(ctx context.Context, namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
	view, err := r.view(ctx, namespace, kind)
	if err != nil {
		return nil, err
	}
	var items []metav1.PartialObjectMetadata
	for _, item := range view.store.List() {
		items = append(items, *item.(*metav1.PartialObjectMetadata))
	}
	slices.SortFunc(items, func(a, b metav1.PartialObjectMetadata) int { return cmp.Compare(a.Name, b.Name) })
	return items, nil
}

// ListLive is List without the cache, for decisions that cannot be undone.
func (r *Reader) ListLive(ctx context.Context, namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
	view, err := r.view(ctx, namespace, kind)
	if err != nil {
		return nil, err
	}
	list, err := r.metadata.Resource(view.resource).Namespace(view.watch.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, view.failed(err)
	}
	for i := range list.Items {
		trim(&list.Items[i])
	}
	return list.Items, nil
}

func (r *Reader) find(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (view, *metav1.PartialObjectMetadata, error) {
	view, err := r.view(ctx, namespace, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	if errors.Is(err, ErrNotServed) {
		return view, nil, nil
	}
	if err != nil {
		return view, nil, err
	}
	item, err := view.get(ref.Name)
	cached, _ := item.(*metav1.PartialObjectMetadata)
	return view, cached, err
}

// view applies the limits, and returns the cache of a kind's metadata as one namespace may see it.
func (r *Reader) view(ctx context.Context, namespace string, kind schema.GroupVersionKind) (view, error) {
	if err := r.checkLimits(namespace, kind); err != nil {
		return view{}, err
	}
	return r.open(ctx, watchKey{kind: kind, namespace: namespace})
}

func (r *Reader) checkLimits(namespace string, kind schema.GroupVersionKind) error {
	if err := checkKind(kind.GroupKind()); err != nil {
		return err
	}
	if namespace == "" || len(r.options.Namespaces) > 0 && !slices.Contains(r.options.Namespaces, namespace) {
		return fmt.Errorf("reading namespace %q is %w: it is not in the controller's --namespaces", namespace, ErrNotAllowed)
	}
	return nil
}

func (r *Reader) open(ctx context.Context, key watchKey) (view, error) {
	if slices.Contains(r.options.ClusterScopedKinds, key.kind.GroupKind()) {
		// Listing a namespaced kind by mistake must not open other namespaces.
		if view, err := r.watch(watchKey{kind: key.kind, whole: key.whole}).current(ctx); !errors.Is(err, errNamespaced) {
			return view, err
		}
	}
	return r.watch(key).current(ctx)
}

func (r *Reader) watch(key watchKey) *kindWatch {
	r.mu.Lock()
	defer r.mu.Unlock()
	w := r.watches[key]
	if w == nil {
		w = &kindWatch{watchKey: key, reader: r, answered: make(chan struct{})}
		r.watches[key] = w
		go w.run(r.lifetime)
	}
	return w
}
