package porch

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// ObjectAPI is Porch's v1alpha2 as it is. The files of its revisions are in API.
type ObjectAPI interface {
	GetObject(ctx context.Context, namespace, name string) (*porchapi.RevisionObject, error)
	// ListObjects takes an empty field of the key to match everything.
	ListObjects(ctx context.Context, key PackageKey) ([]porchapi.RevisionObject, error)
	WatchObjects(ctx context.Context, namespace string) (watch.Interface, error)
	CreateObject(ctx context.Context, object *porchapi.RevisionObject) (*porchapi.RevisionObject, error)
	// PatchObject applies a JSON patch.
	PatchObject(ctx context.Context, namespace, name string, patch []byte) (*porchapi.RevisionObject, error)
	// DeleteObject takes an empty resourceVersion to match any.
	DeleteObject(ctx context.Context, namespace, name, resourceVersion string) error
}

type restObjects struct {
	client rest.Interface
}

func (a restObjects) GetObject(ctx context.Context, namespace, name string) (*porchapi.RevisionObject, error) {
	return send[porchapi.RevisionObject](ctx, a.client.Get().Namespace(namespace).Resource(revisionsPath).Name(name))
}

func (a restObjects) ListObjects(ctx context.Context, key PackageKey) ([]porchapi.RevisionObject, error) {
	list, err := send[porchapi.RevisionObjectList](ctx, listRequest(a.client, key))
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func (a restObjects) WatchObjects(ctx context.Context, namespace string) (watch.Interface, error) {
	return watchRevisions(ctx, a.client, namespace)
}

func (a restObjects) CreateObject(ctx context.Context, object *porchapi.RevisionObject) (*porchapi.RevisionObject, error) {
	return send[porchapi.RevisionObject](ctx, a.client.Post().Namespace(object.Namespace).Resource(revisionsPath).Body(object))
}

func (a restObjects) PatchObject(ctx context.Context, namespace, name string, patch []byte) (*porchapi.RevisionObject, error) {
	return send[porchapi.RevisionObject](ctx, a.client.Patch(types.JSONPatchType).Namespace(namespace).Resource(revisionsPath).Name(name).Body(patch))
}

func (a restObjects) DeleteObject(ctx context.Context, namespace, name, resourceVersion string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	options := &metav1.DeleteOptions{}
	if resourceVersion != "" {
		options.Preconditions = &metav1.Preconditions{ResourceVersion: &resourceVersion}
	}
	return a.client.Delete().Namespace(namespace).Resource(revisionsPath).Name(name).Body(options).Do(ctx).Error()
}
