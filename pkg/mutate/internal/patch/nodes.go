package patch

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

func field(s *openapi.ResourceSchema, name string) *openapi.ResourceSchema {
	if s == nil {
		return nil
	}
	return s.Field(name)
}

func indexOf(nodes []*yaml.Node, n *yaml.Node) int {
	return slices.IndexFunc(nodes, func(other *yaml.Node) bool { return yamlnode.Equal(other, n) })
}

func mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Content: content}
}

func list(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: items}
}

func entry(name string, value *yaml.Node) *yaml.Node { return mapping(yamledit.String(name), value) }

func directive(name string) *yaml.Node { return entry("$patch", yamledit.String(name)) }

func null() *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
}
