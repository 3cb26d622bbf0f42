package yamledit

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The limits of a text, with its aliases expanded.
const (
	// MaxDepth is how deeply values may nest.
	MaxDepth = 200
	// MaxAliasedValues is how many values aliases may add. A long scalar counts as several.
	MaxAliasedValues = 250_000
	// MaxEntries is how many keys and list items a text may seem to have. Each takes hundreds of bytes once it is parsed.
	MaxEntries = 1_000_000

	bytesPerValue = 64
)

// ErrLimit is wrapped by the error for runaway nesting or aliases, or too many values.
var ErrLimit = errors.New("over the limit")

func tooDeep(line int) error {
	return errorAt(line, "nesting is %w of %d levels", ErrLimit, MaxDepth)
}

func checkEntries(text string) error {
	if len(text) <= MaxEntries {
		return nil
	}
	if entries, end := CountEntries(text); entries > MaxEntries {
		return errorAt(lineAt(text, end), "the count of keys, items and commas is %w of %d", ErrLimit, MaxEntries)
	}
	return nil
}

// CountEntries counts the signs that can start or end an entry, in strings too: the library cannot be stopped halfway.
// It ends at the offset where the count passes MaxEntries.
func CountEntries(text string) (entries, end int) {
	for ; end < len(text) && entries <= MaxEntries; end++ {
		switch text[end] {
		case ',', ']', '}':
			entries++
		case '-', ':', '?':
			if end+1 < len(text) && strings.IndexByte(" \t\r\n", text[end+1]) >= 0 {
				entries++
			}
		}
	}
	return entries, end
}

// extent is the size of a node with its aliases expanded.
type extent struct{ values, depth int }

// checker refuses what the YAML library lets through. It visits each node once.
type checker struct {
	anchored map[*yaml.Node]extent // of the finished anchors in this document
	aliased  int
}

func (c *checker) document(root *yaml.Node) error {
	c.anchored = nil
	_, err := c.measure(root, 1)
	return err
}

func (c *checker) measure(n *yaml.Node, level int) (extent, error) {
	if level > MaxDepth {
		return extent{}, tooDeep(n.Line)
	}
	if n.Kind == yaml.AliasNode {
		return c.expand(n, level)
	}
	size := extent{values: valuesOf(n.Value), depth: 1}
	for _, child := range n.Content {
		inner, err := c.measure(child, level+1)
		if err != nil {
			return extent{}, err
		}
		size = extent{size.values + inner.values, max(size.depth, inner.depth+1)}
	}
	if n.Anchor != "" {
		if c.anchored == nil {
			c.anchored = map[*yaml.Node]extent{}
		}
		c.anchored[n] = size
	}
	if n.Kind == yaml.MappingNode {
		return size, checkKeys(n)
	}
	return size, nil
}

func (c *checker) expand(alias *yaml.Node, level int) (extent, error) {
	size, finished := c.anchored[alias.Alias]
	c.aliased += size.values
	switch {
	case !finished:
		return size, errorAt(alias.Line, "alias *%s refers to a value that contains it or is in another document", alias.Value)
	case level+size.depth-1 > MaxDepth:
		return size, tooDeep(alias.Line)
	case c.aliased > MaxAliasedValues:
		return size, errorAt(alias.Line, "alias expansion is %w of %d values", ErrLimit, MaxAliasedValues)
	}
	return size, nil
}

func checkKeys(mapping *yaml.Node) error {
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		line, key := mapping.Content[i].Line, yamlnode.Resolve(mapping.Content[i])
		if key.Kind != yaml.ScalarNode {
			return errorAt(line, "a key must be a scalar; quote a value that starts with {{")
		}
		if first, seen := lines[key.Value]; seen {
			return errorAt(line, "duplicate key %q, first on line %d", key.Value, first)
		}
		lines[key.Value] = line
		if !yamlnode.IsMergeKey(key) {
			continue
		}
		for _, source := range yamlnode.MergeSources(mapping.Content[i+1]) {
			if yamlnode.Resolve(source).Kind != yaml.MappingNode {
				return errorAt(line, "the merge key << needs a mapping or a list of mappings")
			}
		}
	}
	return nil
}
