package yamlnode

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Copy returns a deep copy of n in which aliases and merge keys are replaced by what they stand for.
func Copy(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		value := Bare(n.Alias)
		value.HeadComment, value.FootComment = n.HeadComment, n.FootComment
		if value.Kind == yaml.ScalarNode {
			value.LineComment = n.LineComment
		}
		return value
	}
	clone := *n
	clone.Anchor, clone.Content = "", slices.Grow([]*yaml.Node(nil), len(n.Content))
	for i := 0; i < len(n.Content); i++ {
		if IsMap(n) && i%2 == 0 && n.Content[i].Tag == yaml.MergeTag {
			i++
			inherit(&clone, n, Bare(n.Content[i]))
			continue
		}
		clone.Content = append(clone.Content, Copy(n.Content[i]))
	}
	return &clone
}

// inherit adds to clone the fields of a merge key's maps that original does not set itself.
func inherit(clone, original, from *yaml.Node) {
	for _, item := range Items(from) {
		inherit(clone, original, item)
	}
	for i, key := range Keys(from) {
		if Key(original, key) == nil && Key(clone, key) == nil {
			clone.Content = append(clone.Content, from.Content[2*i:2*i+2]...)
		}
	}
}

// Bare returns a Copy of n with no comments.
func Bare(n *yaml.Node) *yaml.Node {
	n = Copy(n)
	Walk(n, func(n *yaml.Node) { n.HeadComment, n.LineComment, n.FootComment = "", "", "" })
	return n
}

// OneLine writes n as YAML on a single line, with line breaks and control characters escaped.
func OneLine(n *yaml.Node) string {
	n = Bare(n)
	Walk(n, func(n *yaml.Node) {
		switch {
		case n.Kind != yaml.ScalarNode:
			n.Style = yaml.FlowStyle
		case n.ShortTag() == yaml.NodeTagNull:
			n.Value = "null"
		case strings.Contains(n.Value, "\n") || n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
			n.Style = yaml.DoubleQuotedStyle
		}
	})
	text, err := yaml.Marshal(n)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return strings.TrimSpace(string(text))
}
