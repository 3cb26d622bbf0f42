package objects

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
)

// WholeChange says that an object of a kind that is read whole was created, changed or deleted.
type WholeChange struct {
	schema.GroupVersionKind
	// Namespace is empty for a cluster-scoped kind.
	Namespace string
	// Name is empty when any object of the kind may have changed.
	Name string
	// Object is nil when it is gone. Do not modify it.
	Object *unstructured.Unstructured
	// StatusOnly is true when the object is still there with the same labels, annotations, spec and data.
	StatusOnly bool
}

// SubscribeWhole is Subscribe for the kinds that are read whole.
func (r *Reader) SubscribeWhole(notify func(WholeChange)) {
	r.wholeSubscribers = append(r.wholeSubscribers, notify)
}

func sameContent(before, after *unstructured.Unstructured) bool {
	return equality.Semantic.DeepEqual(before.Object["spec"], after.Object["spec"]) && equality.Semantic.DeepEqual(before.Object["data"], after.Object["data"])
}

// Whole holds the objects of one kind with all of their fields. They are shared: do not modify them.
type Whole struct {
	view view
}

// Whole returns the cache of a kind's whole objects in a namespace. The reader's own namespace is that of the set that asks,
// and another must be among Options.CheckNamespaces. A kind that is not served is an error that wraps ErrNotServed.
func (r *Reader) Whole(ctx context.Context, own, namespace string, kind schema.GroupVersionKind) (Whole, error) {
	if err := r.checkLimits(own, kind); err != nil {
		return Whole{}, err
	}
	if namespace != own && !slices.Contains(r.options.CheckNamespaces, namespace) {
		return Whole{}, fmt.Errorf("reading namespace %q is %w: add it to the controller's --check-namespaces", namespace, ErrNotAllowed)
	}
	view, err := r.open(ctx, watchKey{kind: kind, namespace: namespace, whole: true})
	return Whole{view}, err
}

// Live returns the same objects read without the cache, for decisions that cannot be undone.
func (w Whole) Live(ctx context.Context) (Whole, error) {
	list, err := w.view.watch.reader.dynamic.Resource(w.view.resource).Namespace(w.view.watch.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return Whole{}, w.view.failed(err)
	}
	w.view.store = cache.NewStore(cache.MetaNamespaceKeyFunc)
	for i := range list.Items {
		trim(&list.Items[i])
		if err := w.view.store.Add(&list.Items[i]); err != nil {
			return Whole{}, err
		}
	}
	return w, nil
}

// Get returns an object, or nil if there is none.
func (w Whole) Get(name string) (*unstructured.Unstructured, error) {
	item, err := w.view.get(name)
	object, _ := item.(*unstructured.Unstructured)
	return object, err
}

// List returns the objects by name.
func (w Whole) List() []unstructured.Unstructured {
	var items []unstructured.Unstructured
	for _, item := range w.view.store.List() {
		items = append(items, *item.(*unstructured.Unstructured))
	}
	slices.SortFunc(items, func(a, b unstructured.Unstructured) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return items
}
