package fanout

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/internal/once"
)

// The fields that expressions may read besides metadata. Only a ConfigMap shows data.
const (
	fieldSpec = "spec"
	fieldData = "data"
)

var (
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
)

// contentField returns the field that holds what expressions and variants read of a kind.
func contentField(kind schema.GroupKind) string {
	if kind == configMapKind {
		return fieldData
	}
	return fieldSpec
}

// WholeLister returns a kind's objects in the set's namespace, with all of their fields. They are only read.
type WholeLister func(schema.GroupVersionKind) ([]unstructured.Unstructured, error)

// object is a Repository or a selected object.
type object struct {
	*metav1.ObjectMeta
	// content holds spec and data, if an expression reads them.
	content map[string]any
}

// variable shows an expression what Porch's own controller shows, and the content.
func (o object) variable() map[string]any {
	variable := map[string]any{"name": o.Name, "namespace": o.Namespace, "labels": o.Labels, "annotations": o.Annotations}
	for field, value := range o.content {
		variable[field] = value
	}
	return variable
}

// Lists holds what the sets of one namespace have listed, so that each costs only as much as its targets.
// Its zero value is ready to use.
type Lists struct {
	byKind once.Map[listedKind, listing]
}

type listedKind struct {
	schema.GroupVersionKind
	withContent bool
}

type listing struct {
	objects []object
	byName  map[string]*object
}

func (in Inputs) list(kind schema.GroupVersionKind, withContent bool) (listing, error) {
	return cmp.Or(in.Shared, &Lists{}).byKind.Get(listedKind{kind, withContent}, func() (listing, error) {
		objects, err := in.read(kind, withContent)
		found := listing{objects, make(map[string]*object, len(objects))}
		for i := range objects {
			found.byName[objects[i].Name] = &objects[i]
		}
		return found, err
	})
}

// read takes metadata and content from one list. Two could disagree, and
// an expression would then take a field that is not known yet for one that is not set.
func (in Inputs) read(kind schema.GroupVersionKind, withContent bool) ([]object, error) {
	var objects []object
	switch {
	case !withContent || in.ListWhole == nil:
		listed, err := in.List(kind)
		for i := range listed {
			objects = append(objects, object{ObjectMeta: &listed[i].ObjectMeta})
		}
		return objects, err
	case kind.GroupKind() == secretKind:
		return nil, errors.New("a Secret is never read, because packages are stored in git")
	}
	listed, err := in.ListWhole(kind)
	for i := range listed {
		objects = append(objects, objectOf(kind.GroupKind(), &listed[i]))
	}
	return objects, err
}

func objectOf(kind schema.GroupKind, whole *unstructured.Unstructured) object {
	o := object{
		ObjectMeta: &metav1.ObjectMeta{Name: whole.GetName(), Namespace: whole.GetNamespace(), Labels: whole.GetLabels(), Annotations: whole.GetAnnotations()},
		content:    map[string]any{},
	}
	delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
	field := contentField(kind)
	// The API server leaves out an empty map, which would make has(target.data.key) an error.
	if o.content[field] = whole.Object[field]; o.content[field] == nil {
		o.content[field] = map[string]any{}
	}
	return o
}
