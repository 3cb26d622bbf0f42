package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/escape"
)

const (
	// namedTargets is how many packages a shared change names, outside JSON.
	namedTargets = 5
	// markdownLimit leaves room below the 65,536 characters that GitHub allows a comment.
	markdownLimit = 60_000
)

// diffReport is the output of diff, and its JSON form.
type diffReport struct {
	Summary  map[fleet.Action]int `json:"summary"`
	Packages []fleet.Result       `json:"packages"`
	Changes  []textdiff.Group     `json:"changes"`

	tally tally
}

// writeChanges prints each change once, and says which packages share it.
func writeChanges(w io.Writer, groups []textdiff.Group) {
	palette := terminal.PaletteFor(w)
	for _, group := range groups {
		if group.Count > 1 {
			fmt.Fprintln(w, palette.Yellow("# The same change in "+listTargets(group.Targets, escape.Line)))
		}
		textdiff.Write(w, palette, group.Targets[0], group.Change)
	}
}

func (r *diffReport) writeText(w io.Writer) {
	writeChanges(w, r.Changes)
	for _, result := range r.Packages {
		if result.Action != fleet.Failed && len(details(result)) > 0 {
			printResult(w, result)
		}
	}
	for _, line := range r.imports(escape.Line) {
		fmt.Fprintln(w, line)
	}
	fmt.Fprintln(w, r.tally)
}

// imports names, once each, the releases that the upstreams of new and upgraded packages were imported from.
func (r *diffReport) imports(quote func(string) string) (lines []string) {
	for _, result := range r.Packages {
		if result.ImportedVersion != "" && (result.Action == fleet.Created || result.Action == fleet.Upgraded) {
			lines = append(lines, quote(result.Upstream)+" is imported from "+quote(result.ImportedVersion))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

// writeMarkdown puts all of users' text in code spans and fenced blocks, where it stays text.
func (r *diffReport) writeMarkdown(w io.Writer) error {
	var sections []string
	// What a reviewer must not miss comes first, in case the rest is cut.
	var removed []string
	for _, result := range r.Packages {
		if lines := details(result); len(lines) > 0 {
			sections = append(sections, fmt.Sprintf("**%s** %s\n\n%s", result.Action, textdiff.MarkdownCode(result.Target),
				textdiff.MarkdownBlock("text", strings.Join(lines, "\n"))))
		}
		if result.Action == fleet.Removed {
			removed = append(removed, result.Target)
		}
	}
	if len(removed) > 0 {
		sections = append([]string{"**Removes** " + listTargets(removed, textdiff.MarkdownCode) + "\n"}, sections...)
	}
	for _, line := range r.imports(textdiff.MarkdownCode) {
		sections = append(sections, line+"\n")
	}
	for _, group := range r.Changes {
		sections = append(sections, fmt.Sprintf("%s is %s in %s\n\n%s", textdiff.MarkdownCode(group.Path), group.Action,
			listTargets(group.Targets, textdiff.MarkdownCode), textdiff.MarkdownBlock("diff", group.Unified(group.Targets[0]))))
	}

	return writeMarkdownSections(w, r.tally.String(), sections, "pkgvar diff")
}

// writeMarkdownSections leaves out the sections that do not fit in a comment, and names the command that shows them.
func writeMarkdownSections(w io.Writer, title string, sections []string, command string) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n", title)
	omitted := 0
	for _, section := range sections {
		if out.Len()+len(section) > markdownLimit {
			omitted++
			continue
		}
		out.WriteString("\n" + section)
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\n**Left out for length: %s.** `%s` shows everything.\n", count(omitted, "more section"), command)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// listTargets returns, for example, "7 packages: a, b, c, d, e and 2 more".
func listTargets(targets []string, quote func(string) string) string {
	var names []string
	for _, target := range targets[:min(len(targets), namedTargets)] {
		names = append(names, quote(target))
	}
	list := count(len(targets), "package") + ": " + strings.Join(names, ", ")
	if rest := len(targets) - len(names); rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return list
}
