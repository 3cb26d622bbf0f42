package render

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// These helpers work on nodes without merge keys. They treat a node of another kind as empty,
// which leaves the complaint to kpt.

func setField(mapping *yaml.Node, key string, value *yaml.Node) {
	if i := slices.Index(yamlnode.Keys(mapping), key); i >= 0 {
		mapping.Content[2*i+1] = value
		return
	}
	mapping.Content = append(mapping.Content, yamledit.String(key), value)
}

func deleteFields(mapping *yaml.Node, unwanted func(key string) bool) (changed bool) {
	for i, key := range slices.Backward(yamlnode.Keys(mapping)) {
		if unwanted(key) {
			mapping.Content = slices.Delete(mapping.Content, 2*i, 2*i+2)
			changed = true
		}
	}
	return changed
}

func keepFields(mapping *yaml.Node, wanted ...string) (changed bool) {
	return deleteFields(mapping, func(key string) bool { return !slices.Contains(wanted, key) })
}
