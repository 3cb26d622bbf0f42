package function

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// NoIndex is the Index of a resource that a function made and gave no place in its file.
const NoIndex = -1

// Item is a resource on its way through a pipeline.
type Item struct {
	// Node has no aliases. Its nodes keep the lines and columns that they have at Origin.
	Node *yaml.Node
	Location
	// Origin is zero for a resource that a function made.
	Origin Origin
}

// Location says where a resource is to be written. A resource that a function made may lack any part.
type Location struct {
	// Package is the folder of its package or subpackage; the root is ".".
	Package string
	// Path starts at that folder.
	Path string
	// Index orders the resources of a file.
	Index int
}

// File returns the path from the root package.
func (l Location) File() string { return path.Join(l.Package, l.Path) }

// Origin is the document that a resource was read from.
type Origin struct {
	File     string
	Document int
	// Entry is its place in the items of a List, from 1, or 0 if it is the whole document.
	Entry int
}

// APIVersion returns the resource's apiVersion.
func (it *Item) APIVersion() string { return yamlnode.Text(it.Node, yaml.APIVersionField) }

// Kind returns the resource's kind.
func (it *Item) Kind() string { return yamlnode.Text(it.Node, yaml.KindField) }

// Name returns metadata.name.
func (it *Item) Name() string { return yamlnode.Text(it.Node, yaml.MetadataField, yaml.NameField) }

// NameOrPrefix returns metadata.name, or else metadata.generateName.
func (it *Item) NameOrPrefix() string {
	return cmp.Or(it.Name(), yamlnode.Text(it.Node, yaml.MetadataField, "generateName"))
}

// Namespace returns metadata.namespace.
func (it *Item) Namespace() string {
	return yamlnode.Text(it.Node, yaml.MetadataField, yaml.NamespaceField)
}

// Annotation returns one of metadata.annotations.
func (it *Item) Annotation(key string) string {
	return yamlnode.Text(it.Node, yaml.MetadataField, yaml.AnnotationsField, key)
}

// Is reports whether the resource has this apiVersion and kind.
func (it *Item) Is(apiVersion, kind string) bool {
	return it.Kind() == kind && it.APIVersion() == apiVersion
}

// String names the resource and its file in messages.
func (it *Item) String() string { return fmt.Sprintf("%s: %s %q", it.File(), it.Kind(), it.Name()) }

// Expand returns a copy of n in which aliases and merge keys are replaced by what they stand for.
// A setter's comment is copied along, so that an alias of its field follows it.
func Expand(n *yaml.Node) *yaml.Node { return expandInto(new(yaml.Node), n) }

func expandInto(clone, n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		expandInto(clone, n.Alias)
		clone.Line, clone.Column, clone.HeadComment, clone.FootComment = n.Line, n.Column, n.HeadComment, n.FootComment
		if n.LineComment != "" {
			clone.LineComment = n.LineComment
		} else if clone.LineComment != "" {
			clone.Line = n.Alias.Line // or the alias would seem to have gained that comment
		}
		return clone
	}
	*clone = *n
	clone.Anchor = ""
	children := n.Content
	if len(children) == 0 {
		return clone
	}
	if n.Kind == yaml.MappingNode && slices.ContainsFunc(children, func(child *yaml.Node) bool { return yamlnode.IsMergeKey(child) || child.Alias != nil }) {
		children = nil
		for _, e := range yamlnode.Entries(n) {
			children = append(children, e.Key, e.Value)
		}
	}
	// One allocation for all children is much cheaper than one for each.
	copies := make([]yaml.Node, len(children))
	clone.Content = make([]*yaml.Node, len(children))
	for i, child := range children {
		clone.Content[i] = expandInto(&copies[i], child)
	}
	return clone
}
