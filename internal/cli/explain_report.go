package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/folder"
)

// maxValueLines bounds a value outside JSON.
const maxValueLines = 12

func writeExplanation(w io.Writer, e *engine.Explanation) {
	palette := terminal.PaletteFor(w)
	for _, layer := range e.Layers {
		fmt.Fprintln(w, escape.Line(describeLayer(layer)))
	}
	for _, value := range e.Values {
		fmt.Fprintf(w, "\n%s\n", palette.Yellow(escape.Line(value.Place())))
		for _, step := range value.Steps {
			writeSetting(w, step)
		}
	}
	if len(e.Values) == 0 && e.Complete {
		fmt.Fprintf(w, "\nNo value differs from %s.\n", escape.Line(e.Layers[0].Package))
	}
	for _, note := range e.Notes {
		fmt.Fprintf(w, "\n%s %s\n", palette.Yellow("note:"), strings.ReplaceAll(escape.Text(note), "\n", "\n  "))
	}
}

// describeLayer returns, for example, "europe/web at web/v2, commit 0123456789ab, by the variant fleet/for-europe".
func describeLayer(layer engine.Layer) string {
	text := layer.Package + describeVersion(layer.Ref, layer.Commit)
	if layer.ImportedVersion != "" {
		text += ", imported from " + layer.ImportedVersion
	}
	if layer.Variant != "" {
		text += ", by the variant " + layer.Variant
	}
	return text
}

func describeVersion(ref, commit string) (text string) {
	if ref != "" {
		text = " at " + ref
	}
	switch {
	case folder.IsDigest(commit):
		return fmt.Sprintf("%s, files %.19s", text, commit)
	case commit != "":
		return fmt.Sprintf("%s, commit %.12s", text, commit)
	}
	return text
}

func writeSetting(w io.Writer, step engine.Setting) {
	cause := strings.TrimSpace(string(step.Kind) + " " + step.Name)
	switch step.Kind {
	case engine.ByUpstream:
		cause = string(step.Kind) + describeVersion(step.Name, step.Commit)
	case engine.ByUnknown:
		cause = fmt.Sprintf("%s (%s)", step.Kind, step.Name)
	}
	value, lines := step.Value, step.Lines
	if lines == nil && strings.Contains(value, "\n") {
		lines = strings.Split(value, "\n")
	}
	switch {
	case len(lines) > 0:
		value = ""
	case value == "" && step.Kind == engine.ByUpstream:
		value = " (present)"
	case value == "":
		value = fmt.Sprintf(" (%s)", step.Change)
	default:
		value = " " + value
	}
	fmt.Fprintln(w, " ", escape.Line(step.Package+": "+cause+":"+value))
	for _, line := range lines[:min(len(lines), maxValueLines)] {
		fmt.Fprintln(w, "     ", escape.Text(line))
	}
	if more := len(lines) - maxValueLines; more > 0 {
		fmt.Fprintf(w, "      … and %s; -o json has them\n", count(more, "more line"))
	}
}
