package builtin

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// fieldType is what Kubernetes accepts in a field.
type fieldType int

const (
	unknownField fieldType = iota
	textField
	numberField
	booleanField
)

// schemas knows the fields of Kubernetes' own kinds, and of those that the CRDs among items define.
type schemas struct {
	items  []*function.Item
	custom map[schema.GroupVersionKind]*yaml.Node // read at first need
}

func (s *schemas) typeOf(item *function.Item, path []string) fieldType {
	kind := schema.FromAPIVersionAndKind(item.APIVersion(), item.Kind())
	if goType, found := scheme.Scheme.AllKnownTypes()[kind]; found {
		return typeInGo(goType, path)
	}
	return cmp.Or(typeInSchema(s.customSchema(kind), path), typeByConvention(path))
}

func (s *schemas) customSchema(kind schema.GroupVersionKind) *yaml.Node {
	if s.custom != nil {
		return s.custom[kind]
	}
	s.custom = map[schema.GroupVersionKind]*yaml.Node{}
	for _, item := range s.items {
		if !item.Is("apiextensions.k8s.io/v1", "CustomResourceDefinition") {
			continue
		}
		spec := yamlnode.Lookup(item.Node, "spec")
		defined := schema.GroupKind{Group: yamlnode.Text(spec, "group"), Kind: yamlnode.Text(spec, "names", "kind")}
		for _, version := range yamlnode.Items(yamlnode.Lookup(spec, "versions")) {
			s.custom[defined.WithVersion(yamlnode.Text(version, "name"))] = yamlnode.Lookup(version, "schema", "openAPIV3Schema")
		}
	}
	return s.custom[kind]
}

func typeInGo(t reflect.Type, path []string) fieldType {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return typeInGo(t.Elem(), path)
	case kind == reflect.String, t == reflect.TypeFor[[]byte]():
		return textField
	case kind == reflect.Bool:
		return booleanField
	case kind == reflect.Int32, kind == reflect.Int64:
		return numberField
	case len(path) == 0:
	case kind == reflect.Map, kind == reflect.Slice:
		return typeInGo(t.Elem(), path[1:])
	case kind == reflect.Struct:
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name == path[0] {
				return typeInGo(f.Type, path[1:])
			}
			if name == "" && f.Anonymous {
				if found := typeInGo(f.Type, path); found != unknownField {
					return found
				}
			}
		}
	}
	return unknownField
}

var schemaTypes = map[string]fieldType{"string": textField, "integer": numberField, "number": numberField, "boolean": booleanField}

func typeInSchema(node *yaml.Node, path []string) fieldType {
	for _, step := range path {
		node = cmp.Or(yamlnode.Lookup(node, "properties", step), yamlnode.Lookup(node, "items"), yamlnode.Lookup(node, "additionalProperties"))
	}
	return schemaTypes[yamlnode.Text(node, "type")]
}

// typeByConvention knows the parts of Kubernetes' own kinds that other kinds embed.
func typeByConvention(path []string) fieldType {
	up := func(levels int) string {
		if levels >= len(path) {
			return ""
		}
		return path[len(path)-1-levels]
	}
	switch {
	case up(1) == yaml.MetadataField && (up(0) == yaml.NameField || up(0) == yaml.NamespaceField),
		up(2) == yaml.MetadataField && (up(1) == yaml.LabelsField || up(1) == yaml.AnnotationsField),
		slices.Contains([]string{"matchLabels", "nodeSelector"}, up(1)),
		up(2) == "env" && up(0) == "value":
		return textField
	}
	return unknownField
}
