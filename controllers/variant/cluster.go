package variant

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/reporting"
)

// Cluster is what the reconciler needs from Kubernetes.
type Cluster interface {
	// Variant returns a copy that shows this controller's last write to it, or nil if it is gone.
	Variant(ctx context.Context, key types.NamespacedName) (*v1alpha1.PackageVariant, error)
	SetFinalizer(ctx context.Context, variant *v1alpha1.PackageVariant, present bool) error
	SetStatus(ctx context.Context, variant *v1alpha1.PackageVariant, status *v1alpha1.PackageVariantStatus) error
	Event(variant *v1alpha1.PackageVariant, eventType, reason, message string)
}

// Objects reads the objects that variants refer to. Both methods return a zero value for one that is absent.
type Objects interface {
	Version(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (string, error)
	Get(ctx context.Context, namespace string, ref v1alpha1.ObjectReference) (*unstructured.Unstructured, error)
}

type kubeCluster struct {
	client   client.Reader
	writer   client.Client
	recorder events.EventRecorder
	// written has each variant as it was last written, until the cache has caught up with it.
	written sync.Map
}

func (c *kubeCluster) Variant(ctx context.Context, key types.NamespacedName) (*v1alpha1.PackageVariant, error) {
	cached := &v1alpha1.PackageVariant{}
	if err := c.client.Get(ctx, key, cached); err != nil {
		c.written.Delete(key)
		return nil, client.IgnoreNotFound(err)
	}
	if entry, found := c.written.Load(key); found {
		written := entry.(*v1alpha1.PackageVariant)
		order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, written.ResourceVersion)
		if err == nil && order < 0 && cached.UID == written.UID {
			written.Status.DeepCopyInto(&cached.Status)
			if controllerutil.ContainsFinalizer(written, v1alpha1.Finalizer) {
				controllerutil.AddFinalizer(cached, v1alpha1.Finalizer)
			}
			return cached, nil
		}
		c.written.Delete(key)
	}
	return cached, nil
}

func (c *kubeCluster) Repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error) {
	repository := &porchapi.Repository{}
	if err := c.client.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, repository); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return repository, nil
}

func (c *kubeCluster) Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error) {
	var list porchapi.RepositoryList
	err := c.client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	return list.Items, err
}

func (c *kubeCluster) SetFinalizer(ctx context.Context, variant *v1alpha1.PackageVariant, present bool) error {
	wanted := variant.DeepCopy()
	if present {
		controllerutil.AddFinalizer(wanted, v1alpha1.Finalizer)
	} else {
		controllerutil.RemoveFinalizer(wanted, v1alpha1.Finalizer)
	}
	finalizers, err := json.Marshal(wanted.Finalizers)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":%s}}`, variant.ResourceVersion, finalizers)
	switch err := c.writer.Patch(ctx, wanted, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(v1alpha1.FieldManager)); {
	case err == nil:
		c.written.Store(client.ObjectKeyFromObject(wanted), wanted)
	case present || !apierrors.IsNotFound(err):
		return fmt.Errorf("updating the finalizer: %w", err)
	}
	variant.Finalizers = wanted.Finalizers
	return nil
}

func (c *kubeCluster) SetStatus(ctx context.Context, variant *v1alpha1.PackageVariant, status *v1alpha1.PackageVariantStatus) error {
	patch, err := reporting.StatusPatch(variant.UID, status)
	if err != nil {
		return err
	}
	written := &v1alpha1.PackageVariant{}
	written.Namespace, written.Name = variant.Namespace, variant.Name
	switch err := c.writer.Status().Patch(ctx, written, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(v1alpha1.FieldManager)); {
	case err == nil:
		// As sent, because the API server drops what an outdated CRD lacks.
		written.Status = *status
		c.written.Store(client.ObjectKeyFromObject(written), written)
	case !apierrors.IsNotFound(err):
		return fmt.Errorf("updating the status: %w", err)
	}
	return nil
}

func (c *kubeCluster) Event(variant *v1alpha1.PackageVariant, eventType, reason, message string) {
	c.recorder.Eventf(variant, nil, eventType, reason, "Reconcile", "%s", message)
}
