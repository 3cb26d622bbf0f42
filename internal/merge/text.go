package merge

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/merge/lines"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// Text is a file that is not merged as YAML in its three versions, each nil where it is absent.
type Text struct {
	Path                  string
	Base, Upstream, Local *string
}

func newText(name string, base, upstream, local krm.Files) *Text {
	in := func(files krm.Files) *string {
		if text, found := files[name]; found {
			return &text
		}
		return nil
	}
	t := &Text{Path: name, Base: in(base), Upstream: in(upstream), Local: in(local)}
	if t.Base != nil && t.Local != nil && isSpoiledCopy(*t.Base, *t.Local) {
		t.Local = t.Base
	}
	// Porch drops a YAML file that holds no document, which is nobody's edit.
	if t.Base != nil && t.Local == nil {
		if file, ok := document.Parse(name, *t.Base); ok && len(file.Documents) == 0 {
			if sameText(t.Base, t.Upstream) {
				t.Upstream = nil
			}
			t.Base = nil
		}
	}
	return t
}

var secretKind = regexp.MustCompile(`\bkind"?:\s*["']?Secret\b`)

func namesSecret(text *string) bool {
	return text != nil && strings.Contains(*text, "Secret") && secretKind.MatchString(*text)
}

func (t *Text) conflict(upstream, local *yaml.Node, excerpts []excerpt) Conflict {
	return Conflict{File: t.Path, Upstream: upstream, Local: local, excerpts: excerpts, Secret: namesSecret(t.Upstream) || namesSecret(t.Local)}
}

// isBinary is true for a text that can only be taken whole.
func isBinary(text *string) bool {
	return text != nil && (!utf8.ValidString(*text) || strings.ContainsRune(*text, 0) || kpt.IsEncrypted(*text))
}

func sameText(a, b *string) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case isBinary(a) || isBinary(b):
		return *a == *b
	}
	return lines.Same(*a, *b)
}

// edits says how the local file differs from the base, if it does.
func (t *Text) edits() []Difference {
	if sameText(t.Base, t.Local) {
		return nil
	}
	return []Difference{{File: t.Path, Before: describeText(t.Base), After: describeText(t.Local), Secret: namesSecret(t.Base) || namesSecret(t.Local)}}
}

// mergeText returns the merged file, or nil if there is none.
func (s *set) mergeText(t *Text, out *outcome) *string {
	switch {
	case t.Base != nil && t.Upstream != nil && t.Local != nil && !isBinary(t.Base) && !isBinary(t.Upstream) && !isBinary(t.Local):
		return s.mergeLines(t, out)
	case sameText(t.Base, t.Upstream), sameText(t.Upstream, t.Local):
		return t.Local
	case sameText(t.Base, t.Local):
		return t.Upstream
	case t.Local == nil && !s.options.DeletionsConflict:
		out.keepDeleted(t.Path, "the file")
		return nil
	}
	return s.decideText(t, out)
}

// decideText reports a conflict over a whole file, and returns the winner's.
func (s *set) decideText(t *Text, out *outcome) *string {
	out.Conflicts = append(out.Conflicts, t.conflict(describeText(t.Upstream), describeText(t.Local), differingLines(t.Base, t.Upstream, t.Local)))
	if s.options.LocalWins {
		return t.Local
	}
	return t.Upstream
}

func describeText(text *string) *yaml.Node {
	switch {
	case text == nil:
		return nil
	case kpt.IsEncrypted(*text):
		return asText(fmt.Sprintf("%d encrypted bytes", len(*text)))
	case isBinary(text):
		return asText(fmt.Sprintf("%d bytes of binary data", len(*text)))
	}
	return asText(*text)
}

func (s *set) mergeLines(t *Text, out *outcome) *string {
	if *t.Base == *t.Upstream {
		return t.Local
	}
	var syntaxes []syntax
	switch {
	case kpt.IsJSON(t.Path):
		syntaxes = []syntax{isJSON}
	case kpt.IsYAML(t.Path):
		syntaxes = []syntax{isYAML}
	}
	versions := row[string]{*t.Base, *t.Upstream, *t.Local}
	merged, clashes, ok := mergeByLines(versions, s.options.LocalWins, syntaxes...)
	if kpt.IsJSON(t.Path) && (!ok || len(clashes) > 0) {
		if text, clean := mergeJSONFields(t.Path, versions); clean {
			return &text
		}
	}
	if !ok {
		return s.decideText(t, out)
	}
	for _, c := range clashes {
		out.Conflicts = append(out.Conflicts, t.conflict(asText(c.Upstream), asText(c.Local), lineExcerpts(c)))
	}
	return &merged
}

// mergeJSONFields merges a JSON file that is no resource by its fields, and returns false for any conflict.
// Lines are tried first, because such a file's lists seldom have a key.
func mergeJSONFields(name string, v row[string]) (string, bool) {
	decode := func(text string) *yaml.Node {
		text, _ = lines.Normalize(text)
		root, _ := document.DecodeJSON(text)
		return root
	}
	roots := nodes{decode(v.Base), decode(v.Upstream), decode(v.Local)}
	if roots.Base == nil || roots.Upstream == nil || roots.Local == nil {
		return "", false
	}
	m := valueMerger{
		local: &document.Document{Path: name, Node: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{roots.Local}}},
	}
	merged := m.merge(nil, roots)
	if len(m.conflicts) > 0 {
		return "", false
	}
	local, layout := lines.Normalize(v.Local)
	text, err := document.RewriteJSON(local, merged)
	return layout.Restore(text), err == nil
}
