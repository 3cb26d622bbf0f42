package merge

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	// maxValueRunes bounds a value in a message, and maxPlaceRunes the names that lead to it.
	maxValueRunes = 120
	maxPlaceRunes = 400
	// maxListed bounds how many things a message lists.
	maxListed = 10
	// maxExcerpts bounds how many parts of one value a message shows.
	maxExcerpts = 3

	deletedValue = "(deleted)"
)

// Conflict is something that both sides changed, each in its own way.
type Conflict struct {
	// File is the path of the file in the package.
	File string
	// Resource is the resource's kind and name, or "" in a text file.
	Resource string
	// Field is the path of the field, the line of a text file, or "" for all of it.
	Field string
	// Upstream and Local are the two values as one line of YAML, or "(deleted)".
	// A Secret's are "(hidden)".
	Upstream, Local string
	// Rebase is true if Upstream is a published revision's value and Local the draft's.
	Rebase bool
	// Excerpt describes the lines, fields or items in which the values differ, or is "" if
	// the values are best shown whole.
	Excerpt string

	// Values are the three versions whole, each nil where it is absent. If Secret is true they must not be stored or shown.
	Values row[*yaml.Node]
	Secret bool
	// Document holds the value that won, at Path. It is nil unless the value can be found there again.
	Document *document.Document
	Path     Path
}

// String describes the conflict on one line of bounded length.
func (c Conflict) String() string {
	place := c.File
	if c.Resource != "" {
		place += ": " + c.Resource
	}
	// In a text file the excerpt names the line.
	if c.Field != "" && (c.Resource != "" || c.Excerpt == "") {
		place += ": " + c.Field
	}
	return escape.Line(clip(place, 0, maxPlaceRunes) + ": " + cmp.Or(c.Excerpt, contrast(c.Upstream, c.Local, c.Rebase)))
}

// contrast says what each side has, in bounded length.
func contrast(upstream, local string, rebase bool) string {
	upstreamName, localName := "upstream", "local"
	if rebase {
		upstreamName, localName = "published", "draft"
	}
	// Long values often differ only near their end.
	skip := 0
	if a, b := []rune(upstream), []rune(local); max(len(a), len(b)) > maxValueRunes {
		for skip < min(len(a), len(b)) && a[skip] == b[skip] {
			skip++
		}
		skip = max(0, skip-maxValueRunes/4)
	}
	return fmt.Sprintf("%s has %s, %s had %s", upstreamName, clip(upstream, skip, maxValueRunes), localName, clip(local, skip, maxValueRunes))
}

func describe(c conflict, rebase bool, texts secrets.Texts) Conflict {
	described := Conflict{File: c.File, Field: c.Path.String(), Rebase: rebase, Values: nodes{c.Base, c.Upstream, c.Local}}
	described.Secret = isSecret(c, texts) || texts.HideIn(c.Local) != c.Local || texts.HideIn(c.Base) != c.Base
	if c.Recheckable && c.Document.IsResource() {
		described.Document, described.Path = c.Document, c.Path
	}
	if c.Document != nil {
		described.Resource = c.Document.String()
	}
	if c.Line > 0 {
		described.Field = "line " + strconv.Itoa(c.Line)
	}
	show := func(value *yaml.Node) string {
		switch {
		case value == nil:
			return deletedValue
		case isSecret(c, texts):
			return secrets.Hidden
		}
		return yamlnode.OneLine(texts.HideIn(value))
	}
	described.Upstream, described.Local = show(c.Upstream), show(c.Local)

	var excerpts []string
	for _, e := range c.Excerpts[:min(len(c.Excerpts), maxExcerpts)] {
		text := contrast(show(e.Upstream), show(e.Local), rebase)
		if e.Line > 0 {
			text = fmt.Sprintf("line %d: %s", e.Line, text)
		}
		excerpts = append(excerpts, text)
	}
	if more := len(c.Excerpts) - maxExcerpts; more > 0 {
		excerpts = append(excerpts, fmt.Sprintf("and %d more", more))
	}
	described.Excerpt = strings.Join(excerpts, "; ")
	return described
}

// isSecret is true for values that must not reach a status, an event or a log.
func isSecret(c conflict, texts secrets.Texts) bool {
	return c.InSecretText || texts.HasAny(c.Upstream, c.Local) || c.Document.GroupKind() == "|Secret" && (len(c.Path) == 0 || c.Path[0] != "metadata")
}

// clip returns at most limit runes of text, from skip on, and marks what it leaves out.
func clip(text string, skip, limit int) string {
	runes := []rune(text)
	clipped := string(runes[skip:min(len(runes), skip+limit)])
	if skip > 0 {
		clipped = "…" + clipped
	}
	if len(runes) > skip+limit {
		clipped += "…"
	}
	return clipped
}

// printable makes texts that hold users' names safe for a terminal.
func printable(texts []string) []string {
	var safe []string
	for _, text := range texts {
		safe = append(safe, escape.Line(clip(text, 0, maxPlaceRunes)))
	}
	return safe
}

// summarize joins the first few texts and counts the rest.
func summarize(texts []string, separator string) string {
	summary := strings.Join(texts[:min(len(texts), maxListed)], separator)
	if len(texts) > maxListed {
		summary += fmt.Sprintf("%sand %d more", separator, len(texts)-maxListed)
	}
	return summary
}
