package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/escape"
)

// ExitNeedsPerson is the exit code of build and diff when --strict holds a package.
const ExitNeedsPerson = 3

const (
	conflictAdvice = "upstream's values are in the files; settle the conflicts with pkgvar resolve"
	heldAdvice     = "the package stays as it was; settle the conflicts with pkgvar resolve, and commit it"
)

// tally counts the results of a build.
type tally struct {
	actions    map[fleet.Action]int
	done       int
	conflicted int
}

// String returns, for example, "3 packages: 2 created, 1 unchanged".
func (t tally) String() string {
	var parts []string
	for _, action := range fleet.Actions {
		if n := t.actions[action]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, action))
		}
	}
	summary := count(t.done, "package")
	if len(parts) > 0 {
		summary += ": " + strings.Join(parts, ", ")
	}
	if t.conflicted > 0 {
		summary += fmt.Sprintf("; %d with merge conflicts", t.conflicted)
	}
	return summary
}

// outcome returns what ends the command. Failures have been printed already.
func (t tally) outcome(err error, difference bool) error {
	switch {
	case err != nil:
		return err
	case t.actions[fleet.Failed] > 0:
		return exitCode(ExitError)
	case t.actions[fleet.Held] > 0:
		return exitCode(ExitNeedsPerson)
	case difference:
		return exitCode(ExitDifference)
	}
	return nil
}

// progress prints results as plain lines, and on a terminal keeps a counter below them.
type progress struct {
	tally
	streams     Streams
	interactive bool
	// drawn is when the counter was printed, or zero when it is not on the screen.
	drawn time.Time
}

func newProgress(streams Streams) *progress {
	return &progress{tally: tally{actions: map[fleet.Action]int{}}, streams: streams, interactive: terminal.IsTerminal(streams.Err)}
}

func (p *progress) advance(result fleet.Result, total int) {
	p.actions[result.Action]++
	p.done++
	if len(result.Conflicts) > 0 {
		p.conflicted++
	}
	const redrawEvery = 50 * time.Millisecond
	if p.interactive && time.Since(p.drawn) > redrawEvery {
		fmt.Fprintf(p.streams.Err, "\r%d/%d packages", p.done, total)
		p.drawn = time.Now()
	}
}

func (p *progress) erase() {
	if !p.drawn.IsZero() {
		// With spaces, so that NO_COLOR and a dumb terminal get no escape sequence at all.
		fmt.Fprintf(p.streams.Err, "\r%30s\r", "")
		p.drawn = time.Time{}
	}
}

func (p *progress) notify(notice string) {
	p.erase()
	fmt.Fprintln(p.streams.Err, "note:", escape.Line(notice))
}

// print prints a result, unless all there is to say is that nothing changed.
func (p *progress) print(result fleet.Result) {
	switch {
	case result.Action == fleet.Failed:
		p.erase()
		printResult(p.streams.Err, result)
	case result.Action != fleet.Unchanged || len(result.Conflicts)+len(result.Notes)+len(result.Warnings) > 0:
		p.erase()
		printResult(p.streams.Out, result)
	}
}

func printResult(w io.Writer, result fleet.Result) {
	palette := terminal.PaletteFor(w)
	action, subject := fmt.Sprintf("%-9s", result.Action), result.Target
	switch result.Action {
	case fleet.Failed:
		action = palette.Red(action)
		if result.Variant != "" {
			subject += " (variant " + result.Variant + ")"
		}
	case fleet.Created, fleet.Upgraded:
		action, subject = palette.Green(action), subject+" from "+result.Upstream
		if result.ImportedVersion != "" {
			subject += ", imported from " + result.ImportedVersion
		}
	case fleet.Updated, fleet.Removed, fleet.Held:
		action = palette.Yellow(action)
	case fleet.Unchanged, fleet.Suspended:
	}
	lines := []string{action + " " + escape.Line(subject)}
	for _, detail := range details(result) {
		lines = append(lines, strings.Split(escape.Text(detail), "\n")...)
	}
	fmt.Fprintln(w, strings.Join(lines, "\n  "))
}

// details returns what a person must read about a result.
func details(result fleet.Result) []string {
	var lines []string
	if result.Error != "" {
		lines = append(lines, result.Error)
	}
	for _, conflict := range result.Conflicts {
		lines = append(lines, "conflict: "+conflict)
	}
	switch {
	case len(result.Conflicts) == 0:
	case result.Action == fleet.Held:
		lines = append(lines, heldAdvice)
	default:
		lines = append(lines, conflictAdvice)
	}
	return slices.Concat(lines, result.Notes, result.Warnings)
}
