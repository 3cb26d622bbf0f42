package mutate

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// As in kustomize, patches and images also reach resources in JSON, and the items of a List.

const itemsField = "items"

// addJSONAndItems makes those resources the editor's. An item has the path and the index of its List.
func (m *mutation) addJSONAndItems() {
	ignored := kpt.Ignored(m.files)
	for _, name := range m.files.Paths() {
		text := m.files[name]
		if path.Ext(name) != ".json" || !strings.Contains(text, "apiVersion") || ignored[name] || kpt.IsEncrypted(text) {
			continue
		}
		for i, root := range kustomization.Documents(text) {
			if kpt.IsResource(root) {
				m.resources = append(m.resources, &resource{path: name, index: i, node: root})
			}
		}
	}
	m.listOf = map[*resource]*resource{}
	for _, list := range m.resources {
		if !list.isList() {
			continue
		}
		for _, node := range list.items() {
			item := &resource{path: list.path, index: list.index, node: node}
			m.resources, m.listOf[item] = append(m.resources, item), list
		}
	}
}

func (r *resource) items() []*yaml.Node { return yamlnode.Items(yamlnode.Lookup(r.node, itemsField)) }

func (r *resource) isList() bool { return kpt.IsList(r.node) }

// rewrite makes r mean node, or removes it if that is nil.
func (m *mutation) rewrite(r *resource, node *yaml.Node) error {
	switch list := m.listOf[r]; {
	case list != nil:
		return m.rewriteItem(list, r, node)
	case node == nil:
		return m.remove(r)
	}
	return m.edit(r, func(f *yamledit.File) error { return f.Rewrite(r.index, node) })
}

func (m *mutation) rewriteItem(list, item *resource, node *yaml.Node) error {
	if item.node = node; node == nil {
		m.resources = slices.DeleteFunc(m.resources, func(r *resource) bool { return r == item })
	}
	items := slices.DeleteFunc(slices.Clone(m.resources), func(r *resource) bool { return m.listOf[r] != list })
	wanted := yamlnode.Copy(list.node)
	sequence := yamlnode.Lookup(wanted, itemsField)
	sequence.Content = nil
	for _, r := range items {
		sequence.Content = append(sequence.Content, r.node)
	}
	if err := m.rewrite(list, wanted); err != nil {
		return err
	}
	for i, node := range list.items() {
		items[i].node = node
	}
	return nil
}
