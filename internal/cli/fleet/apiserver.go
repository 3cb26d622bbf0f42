package fleet

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/once"
	porchclient "github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// apiServer reads the Kubernetes API server that serves Porch. The objects of the input hide its own.
type apiServer struct {
	inputs     *manifests.Inputs
	reader     client.Reader
	porch      *porchclient.Store
	namespaces map[string]*snapshot
	objects    once.Map[objectKey, *yaml.RNode]
}

// snapshot is one namespace, listed once.
type snapshot struct {
	repositories map[string]*porch.Repository
	revisions    map[packageRef][]porch.PackageRevision
	variants     map[string]*v1alpha1.PackageVariant
	children     map[childKey]*v1alpha1.PackageVariant
}

type childKey struct {
	set string
	v1alpha1.Downstream
}

type objectKey struct {
	namespace string
	v1alpha1.ObjectReference
}

func connect(ctx context.Context, config *rest.Config, inputs *manifests.Inputs) (*apiServer, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), porch.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	a := &apiServer{inputs: inputs, namespaces: map[string]*snapshot{}}
	var err error
	if a.reader, err = client.New(config, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	if a.porch, err = porchclient.Connect(config); err != nil {
		return nil, err
	}
	for _, variant := range inputs.Variants {
		a.namespaces[variant.Namespace] = nil
	}
	for _, set := range inputs.Sets {
		a.namespaces[set.Namespace] = nil
	}
	for namespace := range a.namespaces {
		if a.namespaces[namespace], err = a.list(ctx, namespace); err != nil {
			return nil, fmt.Errorf("read the namespace %s: %w", namespace, err)
		}
	}
	return a, nil
}

func (a *apiServer) list(ctx context.Context, namespace string) (*snapshot, error) {
	var repositories porch.RepositoryList
	if err := a.reader.List(ctx, &repositories, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var variants v1alpha1.PackageVariantList
	if err := a.reader.List(ctx, &variants, client.InNamespace(namespace)); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	revisions, err := a.porch.Cache.Refresh(ctx, packageRef{Namespace: namespace})
	if err != nil {
		return nil, err
	}
	s := &snapshot{
		repositories: map[string]*porch.Repository{},
		revisions:    map[packageRef][]porch.PackageRevision{},
		variants:     map[string]*v1alpha1.PackageVariant{},
		children:     map[childKey]*v1alpha1.PackageVariant{},
	}
	for _, repository := range repositories.Items {
		s.repositories[repository.Name] = &repository
	}
	for _, revision := range revisions {
		at := porchclient.KeyOf(&revision)
		s.revisions[at] = append(s.revisions[at], revision)
	}
	for _, variant := range variants.Items {
		if downstream := variant.Spec.Downstream; downstream != nil {
			s.variants[variant.Name], s.children[childKey{setOf(&variant), *downstream}] = &variant, &variant
		}
	}
	return s, nil
}

func (a *apiServer) lister(ctx context.Context) manifests.Lister {
	return func(namespace string, kind schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := a.reader.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}
}

func (a *apiServer) wholeLister(ctx context.Context) manifests.WholeLister {
	return func(namespace string, kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := a.reader.List(ctx, &list, client.InNamespace(namespace))
		return list.Items, err
	}
}

// sourcesFunc adapts a function to mutate.Sources.
type sourcesFunc func(v1alpha1.ObjectReference) (*yaml.RNode, error)

func (f sourcesFunc) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) { return f(ref) }

// sources asks the input first, which also refuses Secrets, and reads each other object once.
func (a *apiServer) sources(ctx context.Context) sourcesIn {
	return func(namespace string) mutate.Sources {
		return sourcesFunc(func(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
			if object, err := a.inputs.Sources(namespace).Get(ref); object != nil || err != nil {
				return object, err
			}
			key := objectKey{namespace, ref}
			return a.objects.Get(key, func() (*yaml.RNode, error) { return a.get(ctx, key) })
		})
	}
}

func (a *apiServer) get(ctx context.Context, key objectKey) (*yaml.RNode, error) {
	var object unstructured.Unstructured
	object.SetAPIVersion(key.APIVersion)
	object.SetKind(key.Kind)
	if err := a.reader.Get(ctx, client.ObjectKey{Namespace: key.namespace, Name: key.Name}, &object); err != nil {
		if meta.IsNoMatchError(err) {
			return nil, nil
		}
		return nil, client.IgnoreNotFound(err)
	}
	return yaml.FromMap(object.Object)
}

func setOf(variant *v1alpha1.PackageVariant) string {
	if owner := v1alpha2.ControllingSet(variant); owner != nil {
		return owner.Name
	}
	return ""
}
