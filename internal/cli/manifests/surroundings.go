package manifests

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

type lister[T any] = func(namespace string, kind schema.GroupVersionKind) ([]T, error)

// Lister returns the metadata of a kind's objects in a namespace.
type Lister = lister[metav1.PartialObjectMetadata]

// WholeLister returns them with all of their fields.
type WholeLister = lister[unstructured.Unstructured]

// Surroundings are what sets see besides the files.
type Surroundings struct {
	// List returns more objects to select from. An object in the files hides one of the same name.
	List Lister
	// ListWhole returns the same objects, for expressions that read their spec or data.
	ListWhole WholeLister
	// Upstream returns the revision that a set's upstream resolves to, or nil if that is not known.
	// It is optional.
	Upstream func(*Set) *porch.PackageRevision
}

// objectPointer is a pointer to either form of an object.
type objectPointer[T any] interface {
	*T
	metav1.Object
}

// Folders returns the Surroundings in which each name is a repository with no labels.
func Folders(names []string) Surroundings {
	return Surroundings{List: folders[metav1.PartialObjectMetadata](names), ListWhole: folders[unstructured.Unstructured](names)}
}

func folders[T any, P objectPointer[T]](names []string) lister[T] {
	return func(_ string, kind schema.GroupVersionKind) ([]T, error) {
		if kind.GroupKind() != fanout.RepositoryKind.GroupKind() {
			return nil, nil
		}
		repositories := make([]T, len(names))
		for i, name := range names {
			P(&repositories[i]).SetName(name)
		}
		return repositories, nil
	}
}

// within adds the objects of the files to the surroundings.
func (in *Inputs) within(around Surroundings) Surroundings {
	around.List = withFiles(in, around.List, func(*yaml.RNode, *metav1.PartialObjectMetadata) error { return nil })
	around.ListWhole = withFiles(in, around.ListWhole, func(object *yaml.RNode, into *unstructured.Unstructured) error {
		text, err := object.String()
		if err != nil {
			return err
		}
		// As kubectl reads it, so that a value has the type that it has in a cluster.
		return utilyaml.Unmarshal([]byte(text), &into.Object)
	})
	return around
}

// withFiles returns a lister of both the others and the files' objects, sorted by name.
// decode fills in an object of the files, apart from its metadata.
func withFiles[T any, P objectPointer[T]](in *Inputs, others lister[T], decode func(*yaml.RNode, P) error) lister[T] {
	return func(namespace string, kind schema.GroupVersionKind) ([]T, error) {
		of := objectKey{apiVersion: kind.GroupVersion().String(), kind: kind.Kind, namespace: namespace}
		if isSecret(of.apiVersion, of.kind) {
			return nil, errSecret
		}
		listed, err := others(namespace, kind)
		if err != nil {
			return nil, err
		}
		given, err := in.selectable(of)
		if err != nil {
			return nil, err
		}
		byName := map[string]T{}
		for _, object := range listed {
			byName[P(&object).GetName()] = object
		}
		for name, node := range given {
			var object T
			if err := decode(node, &object); err != nil {
				return nil, fmt.Errorf("%s %q: %w", kind.Kind, name, err)
			}
			P(&object).SetLabels(metadataMap(node, "labels"))
			P(&object).SetAnnotations(metadataMap(node, "annotations"))
			byName[name] = object
		}
		var all []T
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			object := byName[name]
			P(&object).SetName(name)
			P(&object).SetNamespace(namespace)
			all = append(all, object)
		}
		return all, nil
	}
}

// selectable returns the files' objects of a kind in a namespace, by name.
func (in *Inputs) selectable(of objectKey) (map[string]*yaml.RNode, error) {
	objects := map[string]*yaml.RNode{}
	var mistakes Mistakes
	for key := range in.objects {
		if key.kind != of.kind || key.apiVersion != of.apiVersion || len(visible(in.objects, key, of.namespace)) == 0 {
			continue
		}
		object, err := in.Sources(of.namespace).Get(v1alpha1.ObjectReference{APIVersion: key.apiVersion, Kind: key.kind, Name: key.name})
		if err != nil {
			return nil, err
		}
		objects[key.name] = object
		mistakes = append(mistakes, visible(in.objects, key, of.namespace)[0].checkMetadata()...)
	}
	return objects, mistakes.Err()
}

// checkMetadata finds the slips that would leave an object with no labels, and so take its target out of a set.
func (d document) checkMetadata() Mistakes {
	form, at := decoder{file: d.File}, field.NewPath("metadata")
	known := jsonFields(reflect.TypeFor[metav1.ObjectMeta]())
	for _, e := range yamlnode.Entries(yamlnode.Lookup(d.node, "metadata")) {
		switch name := e.Key.Value; {
		case known[name] == nil:
			form.reportUnknown(e.Key, at, known)
		case name == "labels" && !yamlnode.IsNull(e.Value):
			form.entries(e.Value, at.Child(name))
		}
	}
	return form.mistakes
}

func metadataMap(object *yaml.RNode, field string) map[string]string {
	values := map[string]string{}
	for _, e := range yamlnode.Entries(yamlnode.Lookup(object.YNode(), "metadata", field)) {
		values[e.Key.Value] = yamlnode.Text(e.Value)
	}
	return values
}
