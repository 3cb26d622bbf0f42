package yamledit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Most edits only put one word in the place of another: a namespace, a name, an image. Such an
// edit moves no node and cannot change another value, so its result need not be parsed to be known.

// isWord reports whether n is a plain string of one line that reads the same wherever it stands in a block.
func isWord(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || n.Tag != yaml.NodeTagString || n.Style != 0 || n.Anchor != "" || n.Value == "" {
		return false
	}
	for i, c := range []byte(n.Value) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && (i == 0 || !strings.Contains("0123456789._/-", string(rune(c)))) {
			return false
		}
	}
	return !looksTyped(n.Value)
}

// swapWords makes the document mean want if they differ only in words, and reports whether they did.
func (d *document) swapWords(want *yaml.Node) bool {
	var swaps [][2]*yaml.Node
	root := withWords(d.root, want, &swaps)
	if root == nil {
		return false
	}
	if len(swaps) == 0 {
		return true
	}
	p := patch{source: newSource(d.text, d.firstLine)}
	for _, swap := range swaps {
		start := p.start(swap[0])
		if !strings.HasPrefix(p.text[start:], swap[0].Value) {
			return false
		}
		p.replace(start, start+len(swap[0].Value), swap[1].Value)
	}
	d.text, d.root, d.swapped = p.result(), root, true
	return true
}

// withWords returns old with the words of want, and collects each pair that differs. It returns
// nil if anything else differs, or if old has an anchor or a changed flow collection.
func withWords(old, want *yaml.Node, swaps *[][2]*yaml.Node) *yaml.Node {
	switch {
	case old.Anchor != "" || old.Kind != want.Kind || len(old.Content) != len(want.Content) || old.Tag != want.Tag:
		return nil
	case old.Kind == yaml.ScalarNode && old.Value == want.Value && old.Style == want.Style && old.Line == want.Line:
		return old
	case old.Kind == yaml.ScalarNode:
		if old.Value == want.Value || !isWord(old) || !isWord(want) {
			return nil
		}
		*swaps = append(*swaps, [2]*yaml.Node{old, want})
		swapped := *old
		swapped.Value = want.Value
		return &swapped
	}
	result := old
	for i, child := range old.Content {
		changed := withWords(child, want.Content[i], swaps)
		if changed == child && (old.Kind == yaml.MappingNode || isCopyOf(child, want.Content[i])) {
			continue
		}
		if changed == nil || !isBlockCollection(old) || old.Kind == yaml.MappingNode && i%2 == 0 || old.Kind == yaml.SequenceNode && !isCopyOf(child, want.Content[i]) {
			return nil
		}
		if result == old {
			result = new(*old)
			result.Content = slices.Clone(old.Content)
		}
		result.Content[i] = changed
	}
	return result
}

func isCopyOf(old, n *yaml.Node) bool { return old.Line == n.Line && old.Column == n.Column }
