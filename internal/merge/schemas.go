package merge

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// schema says which fields a value may have. A nil one allows any.
type schema interface {
	field(name string) (_ schema, known bool)
	item() schema
}

// builtInKinds are those of Kubernetes' stable APIs that people write manifests for.
var builtInKinds = sync.OnceValue(func() map[kinds.GroupVersionKind]reflect.Type {
	builder, scheme := runtime.NewSchemeBuilder(
		admissionv1.AddToScheme, appsv1.AddToScheme, autoscalingv1.AddToScheme, autoscalingv2.AddToScheme, batchv1.AddToScheme,
		corev1.AddToScheme, discoveryv1.AddToScheme, flowcontrolv1.AddToScheme, networkingv1.AddToScheme, nodev1.AddToScheme,
		policyv1.AddToScheme, rbacv1.AddToScheme, resourcev1.AddToScheme, schedulingv1.AddToScheme, storagev1.AddToScheme,
	), runtime.NewScheme()
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme.AllKnownTypes()
})

// schemaOf returns Kubernetes' own schema of a resource, or that of the version's CRD for it, or nil.
func (v *version) schemaOf(doc *document.Document) schema {
	kind := kinds.FromAPIVersionAndKind(yamlnode.Text(doc.Root(), "apiVersion"), doc.Kind())
	if t, found := builtInKinds()[kind]; found {
		return goSchemaOf(t)
	}
	if v.customKinds == nil {
		v.customKinds = map[kinds.GroupVersionKind]schema{}
		for _, name := range v.files.Paths() {
			for _, crd := range document.Naming(v.files, name, "CustomResourceDefinition") {
				v.addCustomKinds(crd)
			}
		}
	}
	return v.customKinds[kind]
}

func (v *version) addCustomKinds(crd *document.Document) {
	if crd.GroupKind() != "apiextensions.k8s.io|CustomResourceDefinition" {
		return
	}
	spec := yamlnode.Lookup(crd.Root(), "spec")
	for _, served := range yamlnode.Items(yamlnode.Lookup(spec, "versions")) {
		kind := kinds.GroupVersionKind{Group: yamlnode.Text(spec, "group"), Version: yamlnode.Text(served, "name"), Kind: yamlnode.Text(spec, "names", "kind")}
		v.customKinds[kind] = crdSchema{yamlnode.Lookup(served, "schema", "openAPIV3Schema"), true}
	}
}

type goSchema struct{ reflect.Type }

func goSchemaOf(t reflect.Type) schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	return goSchema{t}
}

func (s goSchema) field(name string) (schema, bool) {
	if s.Kind() != reflect.Struct {
		return s.item(), true
	}
	for f := range s.Fields() {
		switch tag, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case tag == "" && f.Anonymous:
			if inner, known := (goSchema{f.Type}).field(name); known {
				return inner, true
			}
		case tag == name:
			return goSchemaOf(f.Type), true
		}
	}
	return nil, false
}

func (s goSchema) item() schema {
	if s.Kind() != reflect.Slice && s.Kind() != reflect.Map {
		return nil
	}
	return goSchemaOf(s.Elem())
}

type crdSchema struct {
	node   *yaml.Node
	isRoot bool
}

func (s crdSchema) field(name string) (schema, bool) {
	isResource := s.isRoot || yamlnode.Text(s.node, "x-kubernetes-embedded-resource") == "true"
	if isResource && (name == "apiVersion" || name == "kind" || name == "metadata") {
		return nil, true
	}
	if property := yamlnode.Lookup(s.node, "properties", name); property != nil {
		return crdSchema{node: property}, true
	}
	isOpen := yamlnode.Lookup(s.node, "properties") == nil || yamlnode.Text(s.node, "x-kubernetes-preserve-unknown-fields") == "true"
	return crdSchema{node: yamlnode.Lookup(s.node, "additionalProperties")}, isOpen
}

func (s crdSchema) item() schema { return crdSchema{node: yamlnode.Lookup(s.node, "items")} }
