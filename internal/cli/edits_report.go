package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// editsReport is the output of edits, and its JSON form.
type editsReport struct {
	Packages []editedPackage `json:"packages"`
	Edits    []*sharedEdit   `json:"edits"`

	byEdit map[engine.Edit]*sharedEdit
}

type editedPackage struct {
	Target  string `json:"target"`
	Variant string `json:"variant,omitempty"`
	// State is edited, clean, absent or failed.
	State string `json:"state"`
	Edits int    `json:"edits"`
	Error string `json:"error,omitempty"`
}

// sharedEdit is an edit with the packages that have it.
type sharedEdit struct {
	engine.Edit
	Targets []string `json:"targets"`
}

var packageStates = []string{"edited", "clean", "absent", "failed"}

func newEditsReport() *editsReport {
	return &editsReport{Packages: []editedPackage{}, Edits: []*sharedEdit{}, byEdit: map[engine.Edit]*sharedEdit{}}
}

func (r *editsReport) add(result fleet.Result) {
	pkg := editedPackage{Target: result.Target, Variant: result.Variant, State: "clean", Edits: len(result.Edits), Error: result.Error}
	switch {
	case result.Action == fleet.Failed:
		pkg.State = "failed"
	case result.Action == fleet.Created:
		pkg.State = "absent"
	case len(result.Edits) > 0:
		pkg.State = "edited"
	}
	r.Packages = append(r.Packages, pkg)
	for _, edit := range result.Edits {
		if r.byEdit[edit] == nil {
			r.byEdit[edit] = &sharedEdit{Edit: edit}
			r.Edits = append(r.Edits, r.byEdit[edit])
		}
		r.byEdit[edit].Targets = slices.Compact(append(r.byEdit[edit].Targets, result.Target))
	}
}

// sort puts the most common edits first: they are the ones that may belong upstream.
func (r *editsReport) sort() {
	slices.SortStableFunc(r.Edits, func(a, b *sharedEdit) int { return cmp.Compare(len(b.Targets), len(a.Targets)) })
}

// summary returns, for example, "3 packages: 2 edited, 1 clean".
func (r *editsReport) summary() string {
	counts := map[string]int{}
	for _, pkg := range r.Packages {
		counts[pkg.State]++
	}
	var parts []string
	for _, state := range packageStates {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return strings.TrimSuffix(count(len(r.Packages), "package")+": "+strings.Join(parts, ", "), ": ")
}

func (r *editsReport) writeText(w io.Writer) {
	palette := terminal.PaletteFor(w)
	for _, edit := range r.Edits {
		fmt.Fprintf(w, "%s: %s in %s\n", palette.Yellow(escape.Line(edit.Place())), edit.Kind, listTargets(edit.Targets, escape.Line))
		for _, line := range edit.Lines() {
			color := palette.Green
			if line[0] == '-' {
				color = palette.Red
			}
			fmt.Fprintln(w, " ", color(escape.Text(line)))
		}
	}
	fmt.Fprintln(w, r.summary())
}

func (r *editsReport) writeMarkdown(w io.Writer) error {
	var sections []string
	for _, pkg := range r.Packages {
		if pkg.Error != "" {
			sections = append(sections, fmt.Sprintf("**failed** %s\n\n%s", textdiff.MarkdownCode(pkg.Target), textdiff.MarkdownBlock("text", pkg.Error)))
		}
	}
	for _, edit := range r.Edits {
		sections = append(sections, fmt.Sprintf("%s is %s in %s\n\n%s", textdiff.MarkdownCode(edit.Place()), edit.Kind,
			listTargets(edit.Targets, textdiff.MarkdownCode), textdiff.MarkdownBlock("diff", strings.Join(edit.Lines(), "\n"))))
	}
	return writeMarkdownSections(w, r.summary(), sections, "pkgvar edits")
}
