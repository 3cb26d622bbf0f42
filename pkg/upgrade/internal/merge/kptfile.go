package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/upgrade/internal/tree"
)

// Program returns what a function runs: its executable, or its image with no registry, tag or digest.
func Program(function *yaml.Node) string {
	image := tree.Text(function, "image")
	if image == "" {
		return tree.Text(function, "exec")
	}
	image, _, _ = strings.Cut(image, "@")
	image, _, _ = strings.Cut(path.Base(image), ":")
	return image
}

func functionLabel(function *yaml.Node) string {
	return "[" + cmp.Or(functionName(function), Program(function)) + "]"
}

func functionName(function *yaml.Node) string { return tree.Text(function, "name") }

// functionTable matches functions by name, then by ever less of what they have in common.
func functionTable(v nodes) table[*yaml.Node] {
	configPath := func(f *yaml.Node) string { return tree.Text(f, "configPath") }
	alike := func(key func(*yaml.Node) string) rule[*yaml.Node] {
		return rule[*yaml.Node]{key: key, inOrder: true, allows: func(a, b *yaml.Node) bool {
			return functionName(a) == "" || functionName(b) == ""
		}}
	}
	byName := rule[*yaml.Node]{key: functionName}
	byConfigFile := alike(func(f *yaml.Node) string {
		if configPath(f) == "" {
			return ""
		}
		return Program(f) + " " + configPath(f)
	})
	unchanged := func(f *yaml.Node) string { return digestWithout(f, "name") }
	inherited := []rule[*yaml.Node]{
		byName,
		{key: numbered(unchanged, v)},
		{key: unchanged},
		byConfigFile,
		alike(func(f *yaml.Node) string { return Program(f) + digestWithout(f, "name", "image", "tag") }),
		alike(func(f *yaml.Node) string {
			keys := slices.Sorted(slices.Values(tree.Keys(tree.Get(f, "configMap"))))
			return Program(f) + digestWithout(f, "name", "image", "tag", "configMap") + strings.Join(keys, " ")
		}),
		alike(Program),
		alike(configPath),
	}
	added := []rule[*yaml.Node]{byName, alike(unchanged), byConfigFile}
	return tabulate(tree.Items(v.Base), tree.Items(v.Upstream), tree.Items(v.Local), inherited, added)
}

func digestWithout(function *yaml.Node, fields ...string) string {
	function = asDecoded(function)
	for _, name := range fields {
		tree.Put(function, nil, name)
	}
	if function == nil {
		return ""
	}
	return krm.DigestNode(function)
}

// asDecoded returns part of a Kptfile as kpt writes it back: scalars as text, empty fields left out.
func asDecoded(n *yaml.Node) *yaml.Node {
	if tree.IsEmpty(n) || (n.Kind == yaml.ScalarNode && n.Value == "") {
		return nil
	}
	if n.Kind == yaml.ScalarNode {
		return asText(n.Value)
	}
	decoded := &yaml.Node{Kind: n.Kind}
	for _, f := range fieldsOf(n) {
		value := asDecoded(f.value)
		if f.key.Value == "configMap" {
			// A config keeps the keys whose value is empty.
			for _, key := range tree.Keys(f.value) {
				value = cmp.Or(value, &yaml.Node{Kind: yaml.MappingNode})
				tree.Put(value, cmp.Or(tree.Get(value, key), asText("")), key)
			}
		}
		tree.Put(decoded, value, f.key.Value)
	}
	for _, item := range tree.Items(n) {
		decoded.Content = append(decoded.Content, cmp.Or(asDecoded(item), asText("")))
	}
	if tree.IsEmpty(decoded) {
		return nil
	}
	return decoded
}

func asText(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.DoubleQuotedStyle, Value: value}
}
