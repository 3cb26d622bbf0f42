package builtin

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var quotes = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle

// setText makes a node a string for every YAML reader. It keeps its comments, and its quotes.
func setText(node *yaml.Node, value string) {
	style := node.Style & quotes
	if style == 0 {
		style = yamledit.String(value).Style
	}
	node.Kind, node.Tag, node.Value, node.Style, node.Content = yaml.ScalarNode, yaml.NodeTagString, value, style, nil
}

// field returns the node at a path of keys. It creates the maps on the way, and the field as a null.
func field(node *yaml.Node, path ...string) (*yaml.Node, error) {
	for i, key := range path {
		if yamlnode.IsNull(node) {
			node.Kind, node.Tag, node.Value = yaml.MappingNode, yaml.NodeTagMap, ""
		}
		if !yamlnode.IsMap(node) {
			return nil, fmt.Errorf("cannot set %s: it is not in a map", strings.Join(path[:i+1], "."))
		}
		child := yamlnode.Lookup(node, key)
		if child == nil {
			child = &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull}
			node.Content = append(node.Content, yamledit.String(key), child)
		}
		node = child
	}
	return node, nil
}

// putText sets the string at a path of keys.
func putText(node *yaml.Node, value string, path ...string) error {
	target, err := field(node, path...)
	if err == nil {
		setText(target, value)
	}
	return err
}
