package objects

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// firstReadTimeout keeps a kind whose server hangs from holding a reconciler's workers.
const firstReadTimeout = 10 * time.Second

// watchKey has no namespace for a cluster-scoped kind.
type watchKey struct {
	kind      schema.GroupVersionKind
	namespace string
	// whole is false for a watch of metadata.
	whole bool
}

// kindWatch keeps either the objects of one kind in one namespace, or the reason that it cannot.
type kindWatch struct {
	watchKey
	reader     *Reader
	answered   chan struct{}
	rechecking atomic.Bool

	mu   sync.Mutex
	view view
	err  error
}

// view is a synced cache.
type view struct {
	watch    *kindWatch
	resource schema.GroupVersionResource
	store    cache.Store
}

func (v view) get(name string) (any, error) {
	item, _, err := v.store.GetByKey(cache.NewObjectName(v.watch.namespace, name).String())
	return item, err
}

// failed describes a failed live read. No watch shows that a grant has arrived for such a read,
// so subscribers are prompted to try again.
func (v view) failed(err error) error {
	if w := v.watch; apierrors.IsForbidden(err) && w.rechecking.CompareAndSwap(false, true) {
		time.AfterFunc(w.reader.options.RetryInterval, func() {
			w.rechecking.Store(false)
			w.notify("", nil, nil)
		})
	}
	return readError(v.resource, err)
}

func (w *kindWatch) current(ctx context.Context) (view, error) {
	select {
	case <-w.answered:
	case <-ctx.Done():
		return view{}, ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.view, w.err
}

func (w *kindWatch) run(ctx context.Context) {
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		w.publish(view{}, w.follow(ctx))
	}, w.reader.options.RetryInterval, 0.2, true)
}

// publish sets what readers get, and tells subscribers when it differs from what they got before.
func (w *kindWatch) publish(v view, err error) {
	w.mu.Lock()
	first := w.view.store == nil && w.err == nil
	same := err != nil && w.err != nil && err.Error() == w.err.Error()
	w.view, w.err = v, err
	w.mu.Unlock()
	if first {
		close(w.answered)
	} else if !same {
		w.notify("", nil, nil)
	}
}

// notify tells subscribers of an object before and after a change. Either is nil where it is absent or unknown.
func (w *kindWatch) notify(name string, before, after metav1.Object) {
	sameMetadata := before != nil && maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations())
	if !w.whole {
		for _, notify := range w.reader.subscribers {
			notify(Change{GroupKind: w.kind.GroupKind(), Namespace: w.namespace, Name: name, ContentOnly: sameMetadata})
		}
		return
	}
	object, _ := after.(*unstructured.Unstructured)
	statusOnly := sameMetadata && sameContent(before.(*unstructured.Unstructured), object)
	for _, notify := range w.reader.wholeSubscribers {
		notify(WholeChange{w.kind, w.namespace, name, object, statusOnly})
	}
}

// follow publishes a cache once it is synced and keeps it current. It returns why it cannot go on.
func (w *kindWatch) follow(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	lookup, cancel := context.WithTimeout(ctx, firstReadTimeout)
	defer cancel()
	resource, err := w.reader.resolve(lookup, w.watchKey)
	if err != nil {
		return err
	}
	// A cache counts only once its watch is open: RBAC may grant list alone.
	watching := make(chan struct{})
	informer, err := w.newInformer(resource, sync.OnceFunc(func() { close(watching) }), fail)
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)

	slow := time.After(firstReadTimeout)
	for pending := []<-chan struct{}{watching, informer.HasSyncedChecker().Done()}; len(pending) > 0; {
		select {
		case <-pending[0]:
			pending = pending[1:]
		case <-slow:
			w.publish(view{}, fmt.Errorf("still waiting for the list of %s", resource.GroupResource()))
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	w.publish(view{w, resource, informer.GetStore()}, nil)
	<-ctx.Done()
	return context.Cause(ctx)
}

// listThenWatch opts out of streamed lists, which not every server can give.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (w *kindWatch) requests(resource schema.GroupVersionResource) (list cache.ListWithContextFunc, follow cache.WatchFuncWithContext, example runtime.Object) {
	if w.whole {
		client := w.reader.dynamic.Resource(resource).Namespace(w.namespace)
		return func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) }, client.Watch, &unstructured.Unstructured{}
	}
	client := w.reader.metadata.Resource(resource).Namespace(w.namespace)
	return func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) }, client.Watch, &metav1.PartialObjectMetadata{}
}

func (w *kindWatch) newInformer(resource schema.GroupVersionResource, opened func(), fail func(error)) (cache.SharedInformer, error) {
	list, follow, example := w.requests(resource)
	informer := cache.NewSharedInformer(listThenWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			if o.ResourceVersion == "0" {
				o.ResourceVersion = "" // a stale list would make a new object look absent
			}
			return list(ctx, o)
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			events, err := follow(ctx, o)
			if err == nil {
				opened()
			}
			return events, err
		},
	}}, example, 0)
	_, err := informer.AddEventHandler(w)
	return informer, errors.Join(err,
		informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { fail(readError(resource, err)) }),
		informer.SetTransform(func(item any) (any, error) {
			if object, ok := item.(metav1.Object); ok {
				trim(object)
			}
			return item, nil
		}))
}

// trim drops the metadata that is as large as the object itself.
func trim(object metav1.Object) {
	object.SetManagedFields(nil)
	annotations := object.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	object.SetAnnotations(annotations)
}

// OnAdd implements cache.ResourceEventHandler.
func (w *kindWatch) OnAdd(item any, initial bool) {
	if object := item.(metav1.Object); !initial {
		w.notify(object.GetName(), nil, object)
	}
}

// OnUpdate implements cache.ResourceEventHandler.
func (w *kindWatch) OnUpdate(oldItem, newItem any) {
	before, after := oldItem.(metav1.Object), newItem.(metav1.Object)
	if before.GetResourceVersion() != after.GetResourceVersion() {
		w.notify(after.GetName(), before, after)
	}
}

// OnDelete implements cache.ResourceEventHandler.
func (w *kindWatch) OnDelete(item any) {
	if name, err := cache.DeletionHandlingObjectToName(item); err == nil {
		w.notify(name.Name, nil, nil)
	}
}
