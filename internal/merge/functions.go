package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// program returns what a function runs: its executable, or its image with no registry, tag or digest.
func program(function *yaml.Node) string {
	image := yamlnode.Text(function, "image")
	if image == "" {
		return yamlnode.Text(function, "exec")
	}
	image, _, _ = strings.Cut(image, "@")
	image, _, _ = strings.Cut(path.Base(image), ":")
	return image
}

func functionLabel(function *yaml.Node) string {
	return "[" + cmp.Or(functionName(function), program(function)) + "]"
}

func functionName(function *yaml.Node) string { return yamlnode.Text(function, "name") }

// functionTable matches functions by name, then by ever less of what they have in common.
func functionTable(v nodes) table[*yaml.Node] {
	configPath := func(f *yaml.Node) string { return yamlnode.Text(f, "configPath") }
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
		return program(f) + " " + configPath(f)
	})
	unchanged := func(f *yaml.Node) string { return digestWithout(f, "name") }
	inherited := []rule[*yaml.Node]{
		byName,
		{key: numbered(unchanged, v)},
		{key: unchanged},
		byConfigFile,
		alike(func(f *yaml.Node) string { return program(f) + digestWithout(f, "name", "image", "tag") }),
		alike(func(f *yaml.Node) string {
			keys := slices.Sorted(slices.Values(yamlnode.Keys(yamlnode.Lookup(f, configField))))
			return program(f) + digestWithout(f, "name", "image", "tag", configField) + strings.Join(keys, " ")
		}),
		alike(program),
		alike(configPath),
	}
	added := []rule[*yaml.Node]{byName, alike(unchanged), byConfigFile}
	return tabulate(yamlnode.Items(v.Base), yamlnode.Items(v.Upstream), yamlnode.Items(v.Local), inherited, added)
}

func digestWithout(function *yaml.Node, fields ...string) string {
	function = asDecoded(function)
	for _, name := range fields {
		yamlnode.Put(function, nil, name)
	}
	if function == nil {
		return ""
	}
	return krm.DigestNode(function)
}
