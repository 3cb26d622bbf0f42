// Package textdiff compares packages as text, and groups the changes that many packages share.
package textdiff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Action is what happens to a file.
type Action string

// The actions.
const (
	Added    Action = "added"
	Removed  Action = "removed"
	Modified Action = "modified"
	Renamed  Action = "renamed"
)

// Change is the difference in one file.
type Change struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// From is the former path of a file that is Renamed.
	From   string `json:"from,omitempty"`
	Binary bool   `json:"binary,omitempty"`
	// Hidden is true when the file holds a Secret or one of its values, which Hunks leaves out.
	Hidden bool `json:"hidden,omitempty"`
	// Mode is git's new mode, 100755 or 100644, when the file gains or loses its executable bit.
	Mode string `json:"mode,omitempty"`
	// Hunks is the unified diff without its two header lines.
	Hunks string `json:"diff,omitempty"`

	// essence is the same for the same edit at the same place, whatever lines are around it.
	essence [sha256.Size]byte
}

// Compare returns the changes from before to after, in path order. Either may be nil.
// They say that the value of a Secret changed, and never show one.
func Compare(before, after krm.Files) []Change {
	paths := slices.AppendSeq(before.Paths(), maps.Keys(after))
	slices.Sort(paths)
	var changes []Change
	texts := sync.OnceValue(func() secrets.Texts { return secrets.Of(before, after) })
	formerNames := engine.FormerNames(before, after)
	renamed := slices.Collect(maps.Values(formerNames))
	for _, path := range slices.Compact(paths) {
		old, existed := before[path]
		text, remains := after[path]
		switch from := formerNames[path]; {
		case from != "":
			change := compareFile(path, Renamed, before[from], text, texts())
			change.From, change.essence = from, sha256.Sum256(append(change.essence[:], from...))
			changes = append(changes, change)
		case slices.Contains(renamed, path):
		case !existed:
			changes = append(changes, compareFile(path, Added, "", text, texts()))
		case !remains:
			changes = append(changes, compareFile(path, Removed, old, "", texts()))
		case old != text:
			changes = append(changes, compareFile(path, Modified, old, text, texts()))
		}
	}
	return changes
}

func compareFile(path string, action Action, before, after string, texts secrets.Texts) Change {
	change := Change{Path: path, Action: action, Binary: isBinary(before) || isBinary(after)}
	edits := editsBetween(change, before, after)
	if !change.Binary {
		shownBefore, shownAfter, hasSecrets := hideSecrets(before, after)
		shownBefore, shownAfter, hasCopies := hideCopies(shownBefore, shownAfter, texts)
		shown := edits
		if change.Hidden = hasSecrets || hasCopies; change.Hidden {
			shown = editsBetween(change, shownBefore, shownAfter)
		}
		if shownBefore != shownAfter {
			// It fails only for edits that do not fit the text, and these were made from it.
			unified, _ := udiff.ToUnified("a", "b", shownBefore, shown, udiff.DefaultContextLines)
			change.Hunks = strings.TrimPrefix(unified, "--- a\n+++ b\n")
		}
	}
	hash := sha256.New()
	for _, edit := range edits {
		for _, part := range []string{placeOf(before, edit), before[edit.Start:edit.End], edit.New} {
			fmt.Fprintf(hash, "%d:%s", len(part), part)
		}
	}
	hash.Sum(change.essence[:0])
	return change
}

func editsBetween(change Change, before, after string) []udiff.Edit {
	if change.Binary || change.Action == Added || change.Action == Removed {
		return []udiff.Edit{{End: len(before), New: after}}
	}
	return udiff.Lines(before, after)
}

func isBinary(text string) bool {
	return strings.ContainsRune(text, 0) || !utf8.ValidString(text)
}

// Unified returns the change as a unified diff of the file in dir, with control characters escaped.
func (c Change) Unified(dir string) string {
	name := func(path string) string { return escape.Line(strings.TrimPrefix(dir+"/"+path, "/")) }
	before, after := "a/"+name(cmp.Or(c.From, c.Path)), "b/"+name(c.Path)
	switch c.Action {
	case Added:
		before = "/dev/null"
	case Removed:
		after = "/dev/null"
	case Modified, Renamed:
	}
	text := fmt.Sprintf("--- %s\n+++ %s\n", before, after)
	if c.Binary {
		text = fmt.Sprintf("Binary files %s and %s differ\n", before, after)
	}
	if c.Hidden && c.Hunks == "" {
		text = fmt.Sprintf("Files %s and %s differ in layout, or in a Secret's values or comments\n", before, after)
	}
	if c.Action == Renamed {
		text = fmt.Sprintf("rename from %s\nrename to %s\n%s", name(c.From), name(c.Path), text)
	}
	if c.Mode != "" {
		text = fmt.Sprintf("new mode %s\n%s", c.Mode, text)
	}
	return text + escape.Text(c.Hunks)
}

// Write prints the changes to the package in dir as a unified diff that is safe for a terminal.
func Write(w io.Writer, palette terminal.Palette, dir string, changes ...Change) {
	var out strings.Builder
	for _, change := range changes {
		inHunks := false
		for line := range strings.Lines(change.Unified(dir)) {
			line = strings.TrimSuffix(line, "\n")
			switch {
			case strings.HasPrefix(line, "@@"):
				inHunks, line = true, palette.Cyan(line)
			case !inHunks:
				line = palette.Bold(line)
			case strings.HasPrefix(line, "+"):
				line = palette.Green(line)
			case strings.HasPrefix(line, "-"):
				line = palette.Red(line)
			}
			out.WriteString(line + "\n")
		}
	}
	fmt.Fprint(w, out.String())
}
