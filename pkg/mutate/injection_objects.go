package mutate

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/plain"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Object is what an injector takes from an object.
type Object struct {
	v1alpha1.ObjectReference `json:",inline"`
	// Content is its data or its spec as YAML.
	Content string `json:"content,omitempty"`
	// Empty is true if the object has none.
	Empty bool `json:"empty,omitempty"`
	// Gone is true for content that the object no longer has. It fills a point, but does not meet the point's condition.
	Gone bool `json:"gone,omitempty"`
}

// ReadObject returns what an object has to inject. It has no content if there is no such object.
func ReadObject(sources Sources, ref v1alpha1.ObjectReference) (Object, error) {
	root, err := readSource(sources, ref)
	if root == nil {
		return Object{ObjectReference: ref}, err
	}
	return NewObject(ref, root)
}

// NewObject reads the object that a reference names.
func NewObject(ref v1alpha1.ObjectReference, root *yaml.Node) (Object, error) {
	value := yamlnode.Lookup(root, injectedField(ref))
	if yamlnode.IsNull(value) {
		return Object{ObjectReference: ref, Empty: true}, nil
	}
	if wrong := kpt.NotText(root); len(wrong) > 0 && injectedField(ref) == "data" {
		return Object{}, fmt.Errorf("ConfigMap %q: line %d: data[%s] must be a string: write it with quotes", ref.Name, wrong[0].Key.Line, wrong[0].Key.Value)
	}
	value, err := plain.Copy(value, func(n *yaml.Node) (*yaml.Node, error) { return plain.Scalar(n), nil })
	var content string
	if err == nil {
		content, err = yamledit.AppendDocument("", value)
	}
	if err != nil {
		return Object{}, fmt.Errorf("%s %q: %w", ref.Kind, ref.Name, err)
	}
	return Object{ObjectReference: ref, Content: content}, nil
}

// Value parses the content.
func (o Object) Value() (*yaml.Node, error) {
	roots, err := yamledit.Parse(o.Content)
	if err != nil || len(roots) != 1 {
		return nil, fmt.Errorf("the recorded content of %s %q is not one YAML value", o.Kind, o.Name)
	}
	return roots[0], nil
}

// injectedField is the top-level field that injection replaces.
func injectedField(ref v1alpha1.ObjectReference) string {
	if ref.APIVersion == "v1" && ref.Kind == "ConfigMap" {
		return "data"
	}
	return "spec"
}

// object returns nil if there is none.
func (m *mutation) object(ref v1alpha1.ObjectReference) (*Object, error) {
	if at := slices.IndexFunc(m.applied.Objects, func(o Object) bool { return o.ObjectReference == ref }); at >= 0 {
		return &m.applied.Objects[at], nil
	}
	root, err := readSource(m.sources, ref)
	if root == nil {
		return nil, err
	}
	object, err := NewObject(ref, root)
	m.applied.Objects = append(m.applied.Objects, object)
	return &object, err
}
