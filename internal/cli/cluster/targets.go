package cluster

import (
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/once"
)

// targetLists reads what the sets of one namespace select, each kind once.
type targetLists struct {
	kube      client.Reader
	namespace string
	metadata  once.Map[schema.GroupVersionKind, []metav1.PartialObjectMetadata]
	whole     once.Map[schema.GroupVersionKind, []unstructured.Unstructured]
	// failure is the last list that failed.
	failure error
}

func (t *targetLists) inputs(ctx context.Context) fanout.Inputs {
	return fanout.Inputs{
		List: func(kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
			return t.metadata.Get(kind, func() ([]metav1.PartialObjectMetadata, error) {
				var list metav1.PartialObjectMetadataList
				err := t.list(ctx, kind, &list)
				return list.Items, err
			})
		},
		ListWhole: func(kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
			return t.whole.Get(kind, func() ([]unstructured.Unstructured, error) {
				var list unstructured.UnstructuredList
				err := t.list(ctx, kind, &list)
				return list.Items, err
			})
		},
	}
}

func (t *targetLists) list(ctx context.Context, kind schema.GroupVersionKind, into client.ObjectList) error {
	into.GetObjectKind().SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := t.kube.List(ctx, into, client.InNamespace(t.namespace)); err != nil {
		t.failure = fmt.Errorf("listing the kind %s: %w", kind.GroupKind(), err)
		return t.failure
	}
	return nil
}

// placer finds the wave and the labels of variants. It reads a set's targets when it is first asked for a child.
type placer map[types.UID]func() (fanout.Places, error)

func (c *Cluster) placer(ctx context.Context, sets []v1alpha2.PackageVariantSet) placer {
	p, lists := placer{}, map[string]*targetLists{}
	for i := range sets {
		set := &sets[i]
		if lists[set.Namespace] == nil {
			lists[set.Namespace] = &targetLists{kube: c.kube, namespace: set.Namespace}
		}
		p[set.UID] = sync.OnceValues(func() (fanout.Places, error) {
			places, err := fanout.PlacesOf(set, lists[set.Namespace].inputs(ctx))
			if err != nil {
				err = fmt.Errorf("finding the targets of the set %s: %w", set.Name, err)
			}
			return places, err
		})
	}
	return p
}

func (p placer) of(variant *v1alpha1.PackageVariant) (fanout.Place, error) {
	var places fanout.Places
	var err error
	if find := p[fanout.Parent(variant)]; find != nil {
		places, err = find()
	}
	if _, found := places[variant.Annotations[v1alpha2.TargetAnnotation]]; found {
		err = nil // A bad entry spares the others.
	}
	return places.Of(variant), err
}
