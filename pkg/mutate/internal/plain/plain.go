// Package plain copies YAML nodes as plain data, whatever form they were written or served in.
package plain

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Scalar copies a scalar without its comments or quoting. It keeps its type in every YAML version.
func Scalar(n *yaml.Node) *yaml.Node {
	switch {
	case yamlnode.IsNull(n):
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
	case n.ShortTag() == yaml.NodeTagString && !yamlnode.IsBareOldBool(n):
		return yamledit.String(n.Value)
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: n.Tag, Value: n.Value, Line: n.Line}
	}
}

// Copy returns n in block style with no anchors, aliases or merge keys.
// Each scalar, keys included, is replaced by what convert makes of it.
func Copy(n *yaml.Node, convert func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	switch n = yamlnode.Resolve(n); n.Kind {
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
	for _, f := range yamlnode.Entries(n) {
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
