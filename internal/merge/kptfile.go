package merge

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const configField = "configMap"

// asDecoded returns part of a Kptfile as kpt writes it back: scalars as text, empty fields left out.
func asDecoded(n *yaml.Node) *yaml.Node {
	if yamlnode.IsEmpty(n) || (n.Kind == yaml.ScalarNode && n.Value == "") {
		return nil
	}
	if n.Kind == yaml.ScalarNode {
		return asText(n.Value)
	}
	decoded := &yaml.Node{Kind: n.Kind}
	for _, f := range fieldsOf(n) {
		value := asDecoded(f.value)
		if f.key.Value == configField {
			value = asConfig(f.value)
		}
		yamlnode.Put(decoded, value, f.key.Value)
	}
	for _, item := range yamlnode.Items(n) {
		decoded.Content = append(decoded.Content, cmp.Or(asDecoded(item), asText("")))
	}
	if yamlnode.IsEmpty(decoded) {
		return nil
	}
	return decoded
}

// asConfig is asDecoded for a function's configMap, which keeps the keys whose value is empty.
func asConfig(n *yaml.Node) *yaml.Node {
	config := asDecoded(n)
	for _, key := range yamlnode.Keys(n) {
		config = cmp.Or(config, &yaml.Node{Kind: yaml.MappingNode})
		yamlnode.Put(config, cmp.Or(yamlnode.Lookup(config, key), asText("")), key)
	}
	return config
}

func asText(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.DoubleQuotedStyle, Value: value}
}
