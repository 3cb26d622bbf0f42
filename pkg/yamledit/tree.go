package yamledit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// withValue returns a tree like n with value at path[depth:], or without that path if
// value is nil. It copies the nodes on the path and shares all others.
func withValue(n *yaml.Node, path []string, depth int, value *yaml.Node) (*yaml.Node, error) {
	if depth == len(path) {
		return value, nil
	}
	n = yamlnode.Resolve(n)
	step := path[depth]
	changed := &yaml.Node{Kind: yaml.MappingNode}
	var from, to int // the nodes of changed.Content that the step names
	var entry []*yaml.Node
	switch index, err := strconv.Atoi(step); {
	case yamlnode.IsNull(n) || n.Kind == yaml.MappingNode:
		for _, e := range yamlnode.Entries(n) {
			changed.Content = append(changed.Content, e.Key, e.Value)
		}
		if from = ownKey(changed, step); from >= 0 {
			to, entry = from+2, []*yaml.Node{changed.Content[from]}
		} else {
			from, to, entry = len(changed.Content), len(changed.Content), []*yaml.Node{String(step)}
		}
	case n.Kind == yaml.SequenceNode && err == nil && index >= 0 && index < len(n.Content):
		changed.Kind, changed.Content, from, to = n.Kind, n.Content, index, index+1
	case n.Kind == yaml.SequenceNode:
		return nil, errorAt(n.Line, "%s is a list, with no item %q", pathName(path[:depth]), step)
	default:
		return nil, errorAt(n.Line, "%s is not a mapping", pathName(path[:depth]))
	}
	child, err := withValue(yamlnode.Lookup(n, step), path, depth+1, value)
	if err != nil {
		return nil, err
	}
	if entry = append(entry, child); child == nil {
		entry = nil
	}
	changed.Content = slices.Concat(changed.Content[:from], entry, changed.Content[to:])
	return changed, nil
}

// ownKey returns the index of a key in mapping.Content, or -1.
func ownKey(mapping *yaml.Node, name string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return i
		}
	}
	return -1
}

func pathName(path []string) string {
	if len(path) == 0 {
		return "the document"
	}
	name := strings.Join(path, ".")
	if !allPrintable(name) {
		return strconv.Quote(name)
	}
	return name
}

// walk visits n and all below it, without following aliases.
func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

// strandedAlias returns an alias that want keeps while its anchor is changed or removed.
func strandedAlias(want *yaml.Node) (stranded *yaml.Node) {
	anchors := map[*yaml.Node]bool{}
	walk(want, func(n *yaml.Node) {
		if n.Anchor != "" {
			anchors[n] = true
		} else if n.Kind == yaml.AliasNode && !anchors[n.Alias] && stranded == nil {
			stranded = n
		}
	})
	return stranded
}

// checkWritable refuses a value that no YAML text can hold.
func checkWritable(n *yaml.Node, level int) error {
	switch n = yamlnode.Resolve(n); {
	case n == nil:
		return fmt.Errorf("the value is missing")
	case level > MaxDepth:
		return fmt.Errorf("the value's nesting is %w of %d levels", ErrLimit, MaxDepth)
	case !utf8.ValidString(n.Value):
		return fmt.Errorf("the value %.40q is not UTF-8", n.Value)
	}
	for _, child := range n.Content {
		if err := checkWritable(child, level+1); err != nil {
			return err
		}
	}
	return nil
}
