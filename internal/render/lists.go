package render

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const itemsField = "items"

// isList tells a List, a RoleList and the like from a custom resource whose kind ends the same way, which has a name.
func isList(item *function.Item) bool {
	items := yamlnode.Lookup(item.Node, itemsField)
	return strings.HasSuffix(item.Kind(), "List") && (item.Kind() == "List" || item.Name() == "") &&
		items != nil && (yamlnode.IsList(items) || yamlnode.IsNull(items))
}

// entriesOf returns the resources in a List.
func entriesOf(list *function.Item) (entries []*function.Item) {
	for i, node := range yamlnode.Items(yamlnode.Lookup(list.Node, itemsField)) {
		entry := &function.Item{Node: node, Location: list.Location, Origin: list.Origin}
		entry.Index, entry.Origin.Entry = list.Index+i, i+1
		entries = append(entries, entry)
	}
	return entries
}

// inLists puts the resources that came from a List back in it. One that moved to another file is written anew.
func (in *input) inLists(items []*function.Item) []*function.Item {
	entries := map[function.Origin][]*function.Item{}
	documents := slices.Clone(in.lists)
	for _, item := range items {
		if item.Origin.Entry > 0 && item.File() == item.Origin.File {
			list := function.Origin{File: item.Origin.File, Document: item.Origin.Document}
			entries[list] = append(entries[list], item)
			continue
		}
		if item.Origin.Entry > 0 {
			item.Origin = function.Origin{}
		}
		documents = append(documents, item)
	}
	for _, list := range in.lists {
		var nodes []*yaml.Node
		for _, entry := range inOrder(entries[list.Origin]) {
			nodes = append(nodes, entry.Node)
		}
		yamlnode.Lookup(list.Node, itemsField).Content = nodes
	}
	return documents
}

// asRead returns a copy of a resource as it was before any function ran.
func (in *input) asRead(origin function.Origin) *yaml.Node {
	node := in.texts[origin.File].Get(origin.Document)
	if origin.Entry > 0 {
		node = yamlnode.Items(yamlnode.Lookup(node, itemsField))[origin.Entry-1]
	}
	return function.Expand(node)
}
