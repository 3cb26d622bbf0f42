// Package plain reads YAML nodes as plain data: aliases and merge keys are resolved.
package plain

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

const mergeTag = "!!merge"

// Field is one entry of a mapping.
type Field struct{ Key, Value *yaml.Node }

// Resolve follows an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	for n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return n
}

// Fields returns a mapping's own entries and then those that it inherits through merge keys.
// Any other node has none.
func Fields(n *yaml.Node) []Field {
	if n = Resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	var own, inherited []Field
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := Resolve(n.Content[i]), Resolve(n.Content[i+1])
		switch {
		case key.Tag != mergeTag:
			own = append(own, Field{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, parent := range value.Content {
				inherited = append(inherited, Fields(parent)...)
			}
		default:
			inherited = append(inherited, Fields(value)...)
		}
	}
	if len(inherited) == 0 {
		return own
	}
	seen := map[string]bool{}
	for _, f := range own {
		seen[f.Key.Value] = true
	}
	for _, f := range inherited {
		if !seen[f.Key.Value] {
			seen[f.Key.Value] = true
			own = append(own, f)
		}
	}
	return own
}

// Lookup returns the node at a path of keys, or nil.
func Lookup(n *yaml.Node, path ...string) *yaml.Node {
	n = Resolve(n)
	for _, key := range path {
		n = child(n, key)
	}
	return n
}

func child(n *yaml.Node, key string) *yaml.Node {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	direct := true
	for i := 0; i+1 < len(n.Content); i += 2 {
		if k := n.Content[i]; k.Kind == yaml.AliasNode || k.Tag == mergeTag {
			direct = false
		} else if k.Value == key {
			return Resolve(n.Content[i+1])
		}
	}
	if direct {
		return nil
	}
	for _, f := range Fields(n) {
		if f.Key.Value == key {
			return f.Value
		}
	}
	return nil
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	n = Resolve(n)
	return n == nil || n.Kind == 0 || (n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull)
}

// Text returns the scalar at a path of keys as it was written, or "" if it is absent or null.
func Text(n *yaml.Node, path ...string) string {
	if n = Lookup(n, path...); IsNull(n) {
		return ""
	}
	return n.Value
}

// Scalar copies a scalar without its comments. What was text stays text in every YAML version.
func Scalar(n *yaml.Node) *yaml.Node {
	if n.ShortTag() == yaml.NodeTagString && n.Style != 0 {
		return yamledit.String(n.Value)
	}
	if IsNull(n) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: n.Tag, Value: n.Value}
}

// Copy returns n in block style with no anchors, aliases or merge keys.
// Each scalar, keys included, is replaced by what convert makes of it.
func Copy(n *yaml.Node, convert func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	switch n = Resolve(n); n.Kind {
	case yaml.MappingNode:
		return copyMapping(n, convert)
	case yaml.SequenceNode:
		list := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Line: n.Line}
		for _, item := range n.Content {
			item, err := Copy(item, convert)
			if err != nil {
				return nil, err
			}
			list.Content = append(list.Content, item)
		}
		return list, nil
	default:
		return convert(n)
	}
}

func copyMapping(n *yaml.Node, convert func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Line: n.Line}
	seen := map[string]bool{}
	for _, f := range Fields(n) {
		if f.Key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: a key must be text", f.Key.Line)
		}
		key, err := convert(f.Key)
		if err != nil {
			return nil, err
		}
		if seen[key.Value] {
			return nil, fmt.Errorf("line %d: the key %q appears twice", f.Key.Line, key.Value)
		}
		seen[key.Value] = true
		value, err := Copy(f.Value, convert)
		if err != nil {
			return nil, err
		}
		mapping.Content = append(mapping.Content, key, value)
	}
	return mapping, nil
}
