// Package secrets finds what a package's Secrets hold, and hides it wherever else it stands in the package.
package secrets

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Hidden stands for a Secret's value.
const Hidden = "(hidden)"

const (
	// minBytes is the length below which a text is too common to hide.
	minBytes = 4
	// distinctBytes is the length from which a text is hidden even inside a longer word.
	distinctBytes = 8
)

// Texts are the texts that must not be shown, by their first bytes and longest first. Nil has none.
type Texts map[string][]string

func (t Texts) add(text string) {
	if text = strings.TrimSpace(text); len(text) >= minBytes && text != "true" && text != "false" {
		t[text[:minBytes]] = append(t[text[:minBytes]], text)
	}
}

func (t Texts) sort() {
	for start, texts := range t {
		slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		t[start] = slices.Compact(texts)
	}
}

// Replace returns text with what standIn gives in place of each secret.
func (t Texts) Replace(text string, standIn func(secret string) string) string {
	var out strings.Builder
	copied := 0
	for at := 0; len(t) > 0 && at+minBytes <= len(text); at++ {
		candidates := t[text[at:at+minBytes]]
		if i := slices.IndexFunc(candidates, func(secret string) bool { return standsAt(text, at, secret) }); i >= 0 {
			out.WriteString(text[copied:at] + standIn(candidates[i]))
			copied = at + len(candidates[i])
			at = copied - 1
		}
	}
	return out.String() + text[copied:]
}

func standsAt(text string, at int, secret string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	return strings.HasPrefix(text[at:], secret) && (len(secret) >= distinctBytes || !inWord(at-1) && !inWord(at+len(secret)))
}

// Hide returns text with Hidden in place of each secret.
func (t Texts) Hide(text string) string {
	return t.Replace(text, func(string) string { return Hidden })
}

// ReplaceIn is Replace for the values and comments under n. It reports whether it changed any.
func (t Texts) ReplaceIn(n *yaml.Node, standIn func(secret string) string) (changed bool) {
	keys := map[*yaml.Node]bool{}
	replace := func(text *string) bool {
		was := *text
		*text = t.Replace(was, standIn)
		changed = changed || *text != was
		return *text != was
	}
	yamlnode.Walk(n, func(inner *yaml.Node) {
		for i := 0; yamlnode.IsMap(inner) && i < len(inner.Content); i += 2 {
			keys[inner.Content[i]] = true
		}
		replace(&inner.HeadComment)
		replace(&inner.LineComment)
		replace(&inner.FootComment)
		if inner.Kind == yaml.ScalarNode && !keys[inner] && replace(&inner.Value) {
			inner.Tag = yaml.NodeTagString
		}
	})
	return changed
}

// HideIn returns n, or if it holds a secret a copy without it. n may be nil.
func (t Texts) HideIn(n *yaml.Node) *yaml.Node {
	if n == nil || len(t) == 0 {
		return n
	}
	if shown := yamlnode.Copy(n); t.ReplaceIn(shown, func(string) string { return Hidden }) {
		return shown
	}
	return n
}

// HasAny reports whether one of a field's versions is a secret as a whole. The field then feeds
// a Secret, so its other versions are secret too, though no Secret holds them yet.
func (t Texts) HasAny(versions ...*yaml.Node) bool {
	return slices.ContainsFunc(versions, func(n *yaml.Node) bool {
		return n != nil && n.Kind == yaml.ScalarNode && t.Hide(strings.TrimSpace(n.Value)) == Hidden
	})
}
