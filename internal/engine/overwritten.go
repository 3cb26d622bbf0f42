package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// editSet is a package with and without some edits. With no clean version, every value may be an edit.
type editSet struct{ clean, edited krm.Files }

// overwrittenEdits names the edits that are not in rendered.
func overwrittenEdits(sets []editSet, rendered krm.Files) (notes []string) {
	for _, set := range sets {
		texts := sync.OnceValue(func() secrets.Texts { return secrets.Of(set.edited, rendered) })
		// Both lists start from the edited package, so that they name its items alike.
		var edits []merge.Difference
		if set.clean != nil {
			edits = merge.Differences(set.edited, set.clean)
		}
		for _, change := range merge.Differences(set.edited, rendered) {
			overwrites := func(edit merge.Difference) bool { return overwrites(change, edit) }
			if change.Aspect == merge.OfValue && (slices.ContainsFunc(edits, overwrites) || (set.clean == nil && change.Before != nil)) {
				edit := describe(change, texts())
				notes = append(notes, fmt.Sprintf("the pipeline overwrites an edit: %s: it was %s, and is now %s", edit.Place(), edit.before(), edit.after()))
			}
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// overwrites reports whether a change by the render undoes an edit. Before is the edited value in both.
func overwrites(change, edit merge.Difference) bool {
	switch {
	case !overlap(change, edit):
		return false
	case len(change.Path) > len(edit.Path):
		// The pipeline is meant to work on a resource that a site added, and to add to what it changed.
		return len(edit.Path) > 0 && change.Before != nil
	case len(change.Path) == len(edit.Path) && isText(edit.Before) && isText(edit.After) && isText(change.After):
		return slices.ContainsFunc(linesOnlyIn(edit.Before, edit.After), func(line string) bool { return slices.Contains(linesOnlyIn(change.Before, change.After), line) }) ||
			slices.ContainsFunc(linesOnlyIn(edit.After, edit.Before), func(line string) bool { return slices.Contains(linesOnlyIn(change.After, change.Before), line) })
	}
	return true
}

// overlap reports whether one difference is at or inside the place of the other.
func overlap(a, b merge.Difference) bool {
	if a.Aspect != merge.OfValue || b.Aspect != merge.OfValue || a.File != b.File || (a.Document == nil) != (b.Document == nil) {
		return false
	}
	shared := min(len(a.Path), len(b.Path))
	return (a.Document == nil || a.Document.CurrentID() == b.Document.CurrentID()) && slices.Equal(a.Path[:shared], b.Path[:shared])
}

// isText reports whether a value has several lines.
func isText(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.ScalarNode && strings.Contains(strings.TrimSpace(n.Value), "\n")
}

func linesOnlyIn(text, other *yaml.Node) []string {
	others := map[string]bool{"": true}
	for line := range strings.SplitSeq(other.Value, "\n") {
		others[strings.TrimRight(line, "\r")] = true
	}
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(text.Value, "\r\n", "\n"), "\n"), func(line string) bool { return others[line] })
}
