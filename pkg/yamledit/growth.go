package yamledit

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxAddedValues is how many values the aliases of a package, or one built-in function, may add to it.
// A long scalar counts as several.
const MaxAddedValues = 500_000

var errGrowth = fmt.Errorf("what is added is %w of %d values or %d MB of text", ErrLimit, MaxAddedValues, MaxAddedValues*bytesPerValue/1_000_000)

// Growth stops a little input from becoming much output. Its zero value has counted nothing.
type Growth struct{ values int }

// Allow makes room for a tree as it stands, with its aliases not expanded.
func (g *Growth) Allow(n *yaml.Node) {
	g.values -= valuesOf(n.Value)
	for _, child := range n.Content {
		g.Allow(child)
	}
}

// Add counts a tree with its aliases expanded. The error wraps ErrLimit.
func (g *Growth) Add(n *yaml.Node) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	err := g.AddValue(n.Value)
	for i := 0; i < len(n.Content) && err == nil; i++ {
		err = g.Add(n.Content[i])
	}
	return err
}

// AddValue counts one scalar, or with no text one map or list without its content.
func (g *Growth) AddValue(text string) error {
	if g.values += valuesOf(text); g.values > MaxAddedValues {
		return errGrowth
	}
	return nil
}

func valuesOf(text string) int { return 1 + len(text)/bytesPerValue }
