package merge

import (
	"cmp"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	// maxPlaceRunes bounds the names that lead to a value in a message.
	maxPlaceRunes = 400
	// maxExcerpts bounds how many parts of one value a message shows.
	maxExcerpts = 3
)

// contrast says what each side has, in bounded length.
func contrast(upstream, local string, rebase bool) string {
	upstreamName, localName := "upstream", "local"
	if rebase {
		upstreamName, localName = "published", "draft"
	}
	// Long values often differ only near their end.
	skip := 0
	if a, b := []rune(upstream), []rune(local); max(len(a), len(b)) > escape.MaxValueRunes {
		for skip < min(len(a), len(b)) && a[skip] == b[skip] {
			skip++
		}
		skip = max(0, skip-escape.MaxValueRunes/4)
	}
	return fmt.Sprintf("%s has %s, %s had %s", upstreamName, escape.Clip(upstream, skip, escape.MaxValueRunes), localName, escape.Clip(local, skip, escape.MaxValueRunes))
}

// described returns the conflict with its Text.
func (c Conflict) described(texts secrets.Texts) Conflict {
	hidden := c.Secret || texts.HasAny(c.Upstream, c.Local) || c.Document.GroupKind() == "|Secret" && (len(c.Path) == 0 || c.Path[0] != "metadata")
	show := func(value *yaml.Node) string {
		switch {
		case value == nil:
			return "(deleted)"
		case hidden:
			return secrets.Hidden
		}
		return yamlnode.OneLine(texts.HideIn(value))
	}
	excerpts := escape.SummarizeFunc(c.excerpts, maxExcerpts, "; ", func(e excerpt) string {
		text := contrast(show(e.Upstream), show(e.Local), c.Rebase)
		if e.Line > 0 {
			text = fmt.Sprintf("line %d: %s", e.Line, text)
		}
		return text
	})
	place := c.File
	if c.Document != nil {
		place = strings.TrimSuffix(place+": "+c.Document.String()+": "+c.Path.String(), ": ")
	}
	if c.problem != "" {
		place += ": " + c.problem
	}
	c.Text = escape.Line(escape.Clip(place, 0, maxPlaceRunes) + ": " + cmp.Or(excerpts, contrast(show(c.Upstream), show(c.Local), c.Rebase)))
	c.Secret = hidden || texts.HideIn(c.Local) != c.Local || texts.HideIn(c.Base) != c.Base
	return c
}

// printable makes texts that hold users' names safe for a terminal.
func printable(texts []string) []string {
	var safe []string
	for _, text := range texts {
		safe = append(safe, escape.Line(escape.Clip(text, 0, maxPlaceRunes)))
	}
	return safe
}
