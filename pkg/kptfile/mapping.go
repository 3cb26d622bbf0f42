package kptfile

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// field is a key and its value. A nil value is left out, as kpt leaves out empty fields.
type field struct {
	key   string
	value *yaml.Node
}

// mapping returns the fields that have a value, in order.
func mapping(fields ...field) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		if f.value != nil {
			n.Content = append(n.Content, yamledit.String(f.key), f.value)
		}
	}
	return n
}

func textField(key, value string) field {
	if value == "" {
		return field{key: key}
	}
	return field{key, yamledit.String(value)}
}

func mapField(key string, values map[string]string) field {
	if len(values) == 0 {
		return field{key: key}
	}
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fields = append(fields, field{name, yamledit.String(values[name])})
	}
	return field{key, mapping(fields...)}
}

// updated returns the mapping old with fields set or left out, and its other keys as they are.
func updated(old *yaml.Node, fields ...field) *yaml.Node {
	var all []field
	for _, e := range yamlnode.Entries(old) {
		all = append(all, field{e.Key.Value, e.Value})
	}
	for _, f := range fields {
		if i := slices.IndexFunc(all, func(other field) bool { return other.key == f.key }); i < 0 {
			all = append(all, f)
		} else if f.value != nil || yamlnode.Text(all[i].value) != "" {
			all[i] = f
		}
	}
	return mapping(all...)
}
