package merge

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// syntax reports whether a text is written in some language.
type syntax func(text string) bool

func isJSON(text string) bool {
	text, _ = lines.Normalize(text)
	_, ok := document.DecodeJSON(text)
	return ok
}

// isYAML asks for a map or a list, since almost any prose reads as a YAML string.
func isYAML(text string) bool {
	roots, err := yamledit.Parse(text)
	return err == nil && slices.ContainsFunc(roots, func(root *yaml.Node) bool { return yamlnode.IsMap(root) || yamlnode.IsList(root) })
}

// mergeByLines merges a text, and gives each clash to one side. It returns false if the three
// versions share one of syntaxes and the result breaks it.
func mergeByLines(v row[string], localWins bool, syntaxes ...syntax) (merged string, clashes []lines.Clash, ok bool) {
	base, baseLayout := lines.Normalize(v.Base)
	upstream, upstreamLayout := lines.Normalize(v.Upstream)
	local, localLayout := lines.Normalize(v.Local)
	merged = lines.Merge(base, upstream, local, func(c lines.Clash) string {
		clashes = append(clashes, c)
		if localWins {
			return c.Local
		}
		return c.Upstream
	})
	broken := merged != upstream && merged != local && slices.ContainsFunc(syntaxes, func(is syntax) bool {
		return !is(merged) && is(base) && is(upstream) && is(local)
	})
	return lines.MergeLayouts(baseLayout, upstreamLayout, localLayout).Restore(merged), clashes, !broken
}

// IsLines reports whether a value is text of several lines.
func IsLines(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.ScalarNode && hasLines(&n.Value)
}

func hasLines(text *string) bool {
	return text != nil && strings.Contains(strings.TrimSuffix(*text, "\n"), "\n")
}

// stringsOf returns the versions of a value that are there, if each is a string of text.
func (m *valueMerger) stringsOf(path Path, v nodes) (texts row[*string], ok bool) {
	if len(path) == 2 && (path[0] == "binaryData" || path[0] == "data" && m.local.GroupKind() == "|Secret") {
		return texts, false // base64, whose lines mean nothing apart
	}
	ok = true
	text := func(n *yaml.Node) *string {
		if n == nil {
			return nil
		}
		ok = ok && n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagString && !isBinary(&n.Value)
		return &n.Value
	}
	texts = row[*string]{text(v.Base), text(v.Upstream), text(v.Local)}
	return texts, ok
}

// mergeString merges a string that both sides changed: by lines if it has several.
func (m *valueMerger) mergeString(path Path, v nodes, texts row[*string]) *yaml.Node {
	whole := func() *yaml.Node { return m.decide(path, v, differingLines(texts.Base, texts.Upstream, texts.Local)) }
	if texts.Base == nil || texts.Upstream == nil || texts.Local == nil ||
		!IsLines(v.Base) && !IsLines(v.Upstream) && !IsLines(v.Local) {
		return whole()
	}
	versions := row[string]{*texts.Base, *texts.Upstream, *texts.Local}
	merged, clashes, ok := mergeByLines(versions, m.LocalWins, isJSON, isYAML)
	// What would be restored as the local value must parse too, so either side's failure counts.
	other := merged
	if ok && len(clashes) > 0 {
		other, _, ok = mergeByLines(versions, !m.LocalWins, isJSON, isYAML)
	}
	if !ok {
		return whole()
	}
	if len(clashes) > 0 {
		ifLocalWins := other
		if m.LocalWins {
			ifLocalWins = merged
		}
		m.report(path, v, withString(v, ifLocalWins), lineExcerpts(clashes...))
	}
	return withComments(withString(v, merged), v)
}

// withString returns the node for a merged string, in the local style if that is one for several lines.
func withString(v nodes, text string) *yaml.Node {
	n := *v.Local
	n.Value = text
	if !IsLines(v.Local) || n.Style == 0 {
		n.Style = yamledit.String(text).Style
	}
	return &n
}
