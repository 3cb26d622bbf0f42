package patch

import (
	"math"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// byTags copies n as kustomize reads it: a scalar's tag decides its type, whatever style a merge has given it.
func byTags(n *yaml.Node) *yaml.Node {
	n = yamlnode.Bare(n)
	yamlnode.Walk(n, func(n *yaml.Node) {
		switch {
		case n.Kind != yaml.ScalarNode:
			n.Style, n.Line, n.Column = 0, 0, 0
		case n.ShortTag() == yaml.NodeTagString:
			*n = *yamledit.String(n.Value)
		default:
			*n = yaml.Node{Kind: yaml.ScalarNode, Tag: n.ShortTag(), Value: n.Value}
		}
	})
	return n
}

// withIntegers undoes what the way through JSON does to a large integer, such as 1e+06.
func withIntegers(n *yaml.Node) *yaml.Node {
	yamlnode.Walk(n, func(n *yaml.Node) {
		if n.Tag != yaml.NodeTagFloat {
			return
		}
		if f, err := strconv.ParseFloat(n.Value, 64); err == nil && f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 {
			n.Tag, n.Value = yaml.NodeTagInt, strconv.FormatInt(int64(f), 10)
		}
	})
	return n
}

// restoreUnnamed gives merged back what the patch does not name. The library walks the whole resource,
// and on its way drops each item that repeats a key or lacks one, such as the second env var of a name.
func restoreUnnamed(s *openapi.ResourceSchema, before, patch, merged *yaml.Node) {
	if yamlnode.IsMap(patch) && yamlnode.Key(patch, "$patch") == nil {
		for _, e := range yamlnode.Entries(before) {
			if name := e.Key.Value; yamlnode.Key(patch, name) == nil {
				yamlnode.Put(merged, e.Value, name)
			} else {
				restoreUnnamed(field(s, name), e.Value, yamlnode.Lookup(patch, name), yamlnode.Lookup(merged, name))
			}
		}
		return
	}
	was, named, is := itemKeys(s, before), itemKeys(s, patch), itemKeys(s, merged)
	// The library also matches a port by a part of its key.
	if named == nil || slices.ContainsFunc(named, func(key *yaml.Node) bool { return indexOf(was, key) < 0 && indexOf(is, key) < 0 }) {
		return
	}
	for i, key := range is {
		switch from, by := indexOf(was, key), indexOf(named, key); {
		case from < 0:
		case by < 0:
			merged.Content[i] = before.Content[from]
		default:
			restoreUnnamed(s.Elements(), before.Content[from], patch.Content[by], merged.Content[i])
		}
	}
}

// keepUnchanged returns after, with the nodes of original wherever after is like before, which is original as the library read it.
// So 0644, a date or an unquoted yes that no patch names keeps its spelling and its meaning.
func keepUnchanged(original, before, after *yaml.Node) *yaml.Node {
	switch {
	case original == nil || before == nil:
		return after
	case yamlnode.Equal(before, after):
		return original
	case original.Kind != after.Kind:
		return after
	}
	kept := *original
	switch kept.Content = nil; after.Kind {
	case yaml.MappingNode:
		kept.Content = keepEntries(original, before, after)
	case yaml.SequenceNode:
		for i, from := range origins(before.Content, after.Content) {
			item := after.Content[i]
			if from >= 0 {
				item = keepUnchanged(original.Content[from], before.Content[from], item)
			}
			kept.Content = append(kept.Content, item)
		}
	default:
		kept.Tag, kept.Value, kept.Style = after.Tag, after.Value, after.Style
	}
	return &kept
}

func keepEntries(original, before, after *yaml.Node) (content []*yaml.Node) {
	was, is := yamlnode.Index(yamlnode.Entries(before)), yamlnode.Index(yamlnode.Entries(after))
	for _, e := range yamlnode.Entries(original) {
		if value, found := is[e.Key.Value]; found {
			content = append(content, e.Key, keepUnchanged(e.Value, was[e.Key.Value], value))
			delete(is, e.Key.Value)
		}
	}
	for _, e := range yamlnode.Entries(after) {
		if _, isNew := is[e.Key.Value]; isNew {
			content = append(content, e.Key, e.Value)
		}
	}
	return content
}

// origins returns for each item of after the index of the item of before that it came from, or -1.
func origins(before, after []*yaml.Node) []int {
	from, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	name := func(item *yaml.Node) string { return yamlnode.Text(item, "name") }
	for _, alike := range []func(b, a int) bool{
		func(b, a int) bool { return b == a && yamlnode.Equal(before[b], after[a]) },
		func(b, a int) bool { return yamlnode.Equal(before[b], after[a]) },
		func(b, a int) bool { return name(before[b]) != "" && name(before[b]) == name(after[a]) },
		func(b, a int) bool { return b == a },
	} {
		for a := range after {
			for b := 0; b < len(before) && from[a] < 0; b++ {
				if !taken[b] && alike(b, a) {
					from[a], taken[b] = b, true
				}
			}
		}
	}
	return from
}
