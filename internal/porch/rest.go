package porch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	revisionsPath = "packagerevisions"
	resourcesPath = "packagerevisionresources"

	// requestTimeout is generous because a write waits for the pipeline's containers to start.
	requestTimeout = 3 * time.Minute
)

type restAPI struct {
	client rest.Interface
}

// NewAPI returns the API of the Porch in a cluster. It sends no request, so Porch may be down.
func NewAPI(config *rest.Config) (API, error) {
	client, err := restClient(config, porchapi.GroupVersion)
	if err != nil {
		return nil, err
	}
	return restAPI{client: client}, nil
}

func restClient(config *rest.Config, version schema.GroupVersion) (rest.Interface, error) {
	scheme := runtime.NewScheme()
	if err := porchapi.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath = "/apis"
	config.GroupVersion = &version
	config.ContentType = runtime.ContentTypeJSON
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	// Writers are limited to one a repository, which protects Porch better than a rate would.
	config.QPS = -1
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for Porch: %w", err)
	}
	return client, nil
}

func send[T any, Object interface {
	*T
	runtime.Object
}](ctx context.Context, request *rest.Request) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	answer := new(T)
	if err := request.Do(ctx).Into(Object(answer)); err != nil {
		return nil, err
	}
	return answer, nil
}

func (a restAPI) patchRevision(ctx context.Context, read, wanted *porchapi.PackageRevision, subresource ...string) (*porchapi.PackageRevision, error) {
	patch, err := revisionPatch(read, wanted)
	if err != nil {
		return nil, err
	}
	patched, err := send[porchapi.PackageRevision](ctx, a.client.Patch(types.JSONPatchType).Namespace(read.Namespace).
		Resource(revisionsPath).Name(read.Name).SubResource(subresource...).Body(patch))
	return patched, failedTestAsConflict(err)
}

// failedTestAsConflict recognises a JSON patch that does not apply. It is refused before validation, which would name the revision.
func failedTestAsConflict(err error) error {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && (status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == "") {
		return ErrConflict
	}
	return err
}

func (a restAPI) GetRevision(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error) {
	return send[porchapi.PackageRevision](ctx, a.client.Get().Namespace(namespace).Resource(revisionsPath).Name(name))
}

func listRequest(client rest.Interface, key PackageKey) *rest.Request {
	selector := fields.Set{}
	if key.Repo != "" {
		selector["spec.repository"] = key.Repo
	}
	if key.Package != "" {
		selector["spec.packageName"] = key.Package
	}
	request := client.Get().NamespaceIfScoped(key.Namespace, key.Namespace != "").Resource(revisionsPath)
	if len(selector) > 0 {
		request = request.Param("fieldSelector", selector.AsSelector().String())
	}
	return request
}

func watchRevisions(ctx context.Context, client rest.Interface, namespace string) (watch.Interface, error) {
	return client.Get().NamespaceIfScoped(namespace, namespace != "").Resource(revisionsPath).Param("watch", "true").Watch(ctx)
}

func (a restAPI) ListRevisions(ctx context.Context, key PackageKey) ([]porchapi.PackageRevision, error) {
	list, err := send[porchapi.PackageRevisionList](ctx, listRequest(a.client, key))
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func (a restAPI) WatchRevisions(ctx context.Context, namespace string) (watch.Interface, error) {
	return watchRevisions(ctx, a.client, namespace)
}

func (a restAPI) CreateRevision(ctx context.Context, revision *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return send[porchapi.PackageRevision](ctx, a.client.Post().Namespace(revision.Namespace).Resource(revisionsPath).Body(revision))
}

func (a restAPI) UpdateRevision(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return a.patchRevision(ctx, read, wanted)
}

func (a restAPI) ApproveRevision(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	return a.patchRevision(ctx, read, wanted, "approval")
}

func (a restAPI) DeleteRevision(ctx context.Context, namespace, name string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return a.client.Delete().Namespace(namespace).Resource(revisionsPath).Name(name).Do(ctx).Error()
}

func (a restAPI) GetResources(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error) {
	return send[porchapi.PackageRevisionResources](ctx, a.client.Get().Namespace(namespace).Resource(resourcesPath).Name(name))
}

func (a restAPI) UpdateResources(ctx context.Context, read, wanted *porchapi.PackageRevisionResources) (*porchapi.PackageRevisionResources, error) {
	before, after := *read, *wanted
	before.Spec.Resources, after.Spec.Resources = maps.Clone(read.Spec.Resources), maps.Clone(wanted.Spec.Resources)
	for path, text := range wanted.Spec.Resources {
		// Unchanged files need no encoding. The Kptfile stays, or the patch could remove the whole map.
		if old, found := read.Spec.Resources[path]; found && old == text && path != krm.KptfileName {
			delete(before.Spec.Resources, path)
			delete(after.Spec.Resources, path)
		}
	}
	// The resourceVersion always goes along, as the precondition.
	before.ResourceVersion = ""
	was, err := json.Marshal(&before)
	if err != nil {
		return nil, err
	}
	is, err := json.Marshal(&after)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreateMergePatch(was, is)
	if err != nil {
		return nil, err
	}
	return send[porchapi.PackageRevisionResources](ctx, a.client.Patch(types.MergePatchType).Namespace(read.Namespace).Resource(resourcesPath).Name(read.Name).Body(patch))
}
