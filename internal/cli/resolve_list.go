package cli

import (
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// inResource splits the text of a conflict into file, kind, namespace, name and the rest, which starts with any field.
// The text is the one thing that every kind of conflict has, in every format of the record.
var inResource = regexp.MustCompile(`^(.+?): ([A-Z]\w*) (?:([^\s/]+)/)?(\S+): (.*)$`)

// conflictFilter chooses the conflicts that match all of its fields that are set.
type conflictFilter struct{ file, resource, field string }

func (f conflictFilter) matches(text string) bool {
	if file := path.Clean(f.file); f.file != "" && !strings.HasPrefix(text, file+": ") && !strings.HasPrefix(text, file+"/") {
		return false
	}
	parts := inResource.FindStringSubmatch(text)
	if parts == nil {
		return f.resource == "" && f.field == ""
	}
	kind, namespace, name, rest := parts[2], parts[3], parts[4], parts[5]
	names := []string{"", kind, name, namespace + "/" + name, kind + "/" + name, kind + " " + name, kind + " " + namespace + "/" + name}
	below, found := strings.CutPrefix(rest, f.field)
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, f.resource) }) &&
		(f.field == "" || found && strings.IndexAny(below, ":.[") == 0)
}

// sharedConflict is a conflict that packages have alike, apart from the namespace of its resource.
type sharedConflict struct {
	key, text, base string
	// targets are the packages, and texts the conflict as each has it.
	targets, texts []string
}

type sharedConflicts []*sharedConflict

func (s *sharedConflicts) add(result fleet.Result, only conflictFilter) {
	for _, c := range result.Open {
		if !only.matches(c.Text) {
			continue
		}
		key, base := inResource.ReplaceAllString(c.Text, "$1: $2 $4: $5"), c.Base
		if c.Added {
			base = "(nothing)"
		}
		at := slices.IndexFunc(*s, func(other *sharedConflict) bool { return other.key == key && other.base == base })
		if at < 0 {
			at, *s = len(*s), append(*s, &sharedConflict{key: key, text: c.Text, base: base})
		}
		shared := (*s)[at]
		if shared.text != c.Text {
			shared.text = key
		}
		shared.targets, shared.texts = append(shared.targets, result.Target), append(shared.texts, c.Text)
	}
}

func (c *sharedConflict) write(w io.Writer) {
	fmt.Fprintln(w, escape.Line(c.text))
	if c.base != "" {
		fmt.Fprintln(w, "  base had", escape.Brief(c.base))
	}
	targets := slices.Compact(slices.Clone(c.targets))
	fmt.Fprintf(w, "  in %s: %s\n", count(len(targets), "package"), escape.Line(escape.Summarize(targets, ", ")))
}

func (c *sharedConflict) decide(decisions fleet.Decisions, side engine.Side) {
	for i, target := range c.targets {
		if decisions[target] == nil {
			decisions[target] = map[string]engine.Side{}
		}
		decisions[target][c.texts[i]] = side
	}
}
