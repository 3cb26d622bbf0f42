// Package yamlnode copies and edits YAML nodes, and reads them by meaning: through aliases and merge keys, and
// whatever their style. It expects nodes without alias cycles, as yamledit.Parse returns.
package yamlnode

import (
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Entry is a key of a mapping with its value.
type Entry struct{ Key, Value *yaml.Node }

// Resolve returns the node that an alias or a document stands for, and any other node as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	for n != nil {
		switch {
		case n.Kind == yaml.AliasNode:
			n = n.Alias
		case n.Kind == yaml.DocumentNode && len(n.Content) == 1:
			n = n.Content[0]
		default:
			return n
		}
	}
	return nil
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	n = Resolve(n)
	return n == nil || n.Kind == 0 || n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull
}

// IsEmpty reports whether n is absent, null, or a collection with nothing in it.
func IsEmpty(n *yaml.Node) bool {
	n = Resolve(n)
	return IsNull(n) || n.Kind != yaml.ScalarNode && len(n.Content) == 0
}

// IsMergeKey reports whether key is the `<<` that merges other mappings in.
func IsMergeKey(key *yaml.Node) bool {
	return key.Kind == yaml.ScalarNode && key.Tag == yaml.MergeTag
}

// Entries returns a mapping's own entries, then those it inherits through merge keys.
// Keys are resolved. Anything but a mapping has no entries.
func Entries(n *yaml.Node) []Entry {
	n = Resolve(n)
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	entries := make([]Entry, 0, len(n.Content)/2)
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		if IsMergeKey(n.Content[i]) {
			merged = append(merged, MergeSources(n.Content[i+1])...)
		} else {
			entries = append(entries, Entry{Resolve(n.Content[i]), n.Content[i+1]})
		}
	}
	if len(merged) == 0 {
		return entries
	}
	seen := Index(entries)
	for _, source := range merged {
		for _, e := range Entries(source) {
			if seen[e.Key.Value] == nil {
				seen[e.Key.Value] = e.Value
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// MergeSources returns the nodes that the value of a merge key names.
func MergeSources(value *yaml.Node) []*yaml.Node {
	if list := Resolve(value); list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{value}
}

// Index returns the values of entries by key.
func Index(entries []Entry) map[string]*yaml.Node {
	values := make(map[string]*yaml.Node, len(entries))
	for _, e := range entries {
		values[e.Key.Value] = e.Value
	}
	return values
}

// Lookup returns the resolved node at path, or nil. In a list, a step is an index.
func Lookup(n *yaml.Node, path ...string) *yaml.Node {
	n = Resolve(n)
	for _, step := range path {
		if n == nil {
			return nil
		}
		n = Resolve(child(n, step))
	}
	return n
}

// Text returns the scalar at path as it is spelt, or "" for a null or anything else.
func Text(n *yaml.Node, path ...string) string {
	n = Lookup(n, path...)
	if IsNull(n) || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

func child(n *yaml.Node, step string) *yaml.Node {
	if n.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Content) {
			return n.Content[i]
		}
		return nil
	}
	merges := false
	for i := 0; i+1 < len(n.Content); i += 2 {
		if IsMergeKey(n.Content[i]) {
			merges = true
		} else if Resolve(n.Content[i]).Value == step {
			return n.Content[i+1]
		}
	}
	if merges {
		return Index(Entries(n))[step]
	}
	return nil
}
