package testenv

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

var (
	variantKind = v1alpha1.GroupVersion.WithKind(v1alpha1.Kind)
	setKind     = v1alpha2.GroupVersion.WithKind(v1alpha2.Kind)
)

// collectGarbage stands in for kube-controller-manager, which setup-envtest lacks. When a set or
// a variant is gone, it deletes the variants or revisions that still name it as their controller.
func (e *Env) collectGarbage() error {
	return errors.Join(
		e.cascade(variantKind, func() client.ObjectList { return &porch.PackageRevisionList{} }),
		e.cascade(setKind, func() client.ObjectList { return &v1alpha1.PackageVariantList{} }),
	)
}

func (e *Env) cascade(ownerKind schema.GroupVersionKind, newList func() client.ObjectList) error {
	return e.inform(metadataOf(ownerKind), toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(object any) {
		owner, ok := object.(client.Object)
		if !ok {
			owner = object.(toolscache.DeletedFinalStateUnknown).Obj.(client.Object)
		}
		go func() {
			_ = e.retry(func() error { return e.deleteDependents(owner, newList()) }) // What is left shows in the test.
		}()
	}})
}

func (e *Env) deleteDependents(owner client.Object, list client.ObjectList) error {
	if err := e.Client.List(e.ctx, list, client.InNamespace(owner.GetNamespace())); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		if dependent := item.(client.Object); metav1.IsControlledBy(dependent, owner) && e.knowsEveryOwner(dependent) {
			return client.IgnoreNotFound(e.Client.Delete(e.ctx, dependent))
		}
		return nil
	})
}

// knowsEveryOwner is false for an object that Kubernetes' collector gives up on.
func (e *Env) knowsEveryOwner(dependent client.Object) bool {
	return !slices.ContainsFunc(dependent.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		_, err := e.Client.RESTMapper().RESTMapping(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
		return meta.IsNoMatchError(err)
	})
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

// inform calls handler for the objects of one kind until the Env stops.
func (e *Env) inform(kind client.Object, handler toolscache.ResourceEventHandler) error {
	objects, err := cache.New(e.Config, cache.Options{Scheme: e.Client.Scheme(), Mapper: e.Client.RESTMapper()})
	if err != nil {
		return err
	}
	informer, err := objects.GetInformer(e.ctx, kind)
	if err != nil {
		return err
	}
	if _, err := informer.AddEventHandler(handler); err != nil {
		return err
	}
	go func() { _ = objects.Start(e.ctx) }() // It fails only when started twice.
	if !objects.WaitForCacheSync(e.ctx) {
		return e.ctx.Err()
	}
	return nil
}
