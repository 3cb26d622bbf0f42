package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// renderEdited renders an attempt that has edits, and makes a conflict of each that the pipeline overwrites.
// onto is the attempt without them, and e says which were edits of what the pipeline writes.
func (d *derivation) renderEdited(pkg *stored, m move, onto, a *attempt, e split) (err error) {
	merged := a.source
	if a.rendered, err = d.render(a.version); err != nil {
		return err
	}
	if !a.reworked && !onto.edited || !hasMutators(merged) {
		a.open = record.Unsettled(a.rendered, a.open)
		return d.gateTwins(pkg, onto, a)
	}
	unedited, err := d.render(onto.version)
	if err := ignoring(err, ErrPipeline); err != nil {
		return err
	}
	lost, changed := lostInRender(onto.source, merged, a.rendered, unedited, pkg.content)
	if e.edited != nil {
		lostOutput, err := d.carryOntoOutput(pkg, m, a, e)
		if err != nil {
			return err
		}
		lost = append(lost, lostOutput...)
	}
	texts := sync.OnceValue(func() secrets.Texts { return secrets.Of(merged, a.rendered, pkg.content) })
	a.open = record.Unsettled(a.rendered, a.open)
	for _, change := range changed {
		a.notes = append(a.notes, describeOverwrite("the pipeline changes an edit", change, texts()))
	}
	for _, change := range lost {
		text := describeOverwrite("the pipeline overwrites an edit", change, texts())
		if a.overwrites = true; m.policy.OnConflict == v1alpha1.ConflictUpstream {
			a.notes = append(a.notes, text)
		} else {
			a.raise(record.Overwritten(text, change, change.Secret || texts().HasAny(change.Before) || texts().HideIn(change.Before) != change.Before))
		}
	}
	if a.sources, err = d.sourcesToKeep(a, merged, lost); err != nil {
		return err
	}
	return d.gateTwins(pkg, onto, a)
}

// carryOntoOutput merges the edits of what the pipeline writes into its new output, and puts them in the source.
// Whether they last is then up to the functions. It returns the changes by which they do not.
func (d *derivation) carryOntoOutput(pkg *stored, m move, a *attempt, e split) ([]merge.Difference, error) {
	output := a.rendered
	wanted, err := d.merge(pkg, m, a, merge.Request{Base: e.rendered, Upstream: output, Local: e.edited})
	if err != nil {
		return nil, err
	}
	source, err := merge.Unrender(a.source, output, wanted, merge.OverOutput)
	if err != nil {
		return nil, err
	}
	rendered, err := d.render(version{source, a.applied})
	switch {
	case err != nil:
		return nil, err
	case len(merge.Twins(rendered)) <= len(merge.Twins(wanted)):
		a.source, a.rendered = source, rendered
	// A function that generates whether or not its output is there would make a second copy. Only a folder can do without a source.
	case d.InFolder:
		a.rendered = wanted
	}
	edits := overlapsOf(merge.Differences(wanted, output))
	return slices.DeleteFunc(merge.Differences(wanted, a.rendered), func(change merge.Difference) bool {
		return !slices.ContainsFunc(edits.with(change), func(edit merge.Difference) bool { return overwrites(change, edit) })
	}), nil
}

// lostInRender returns the changes by which a render undoes the edits that turned clean into edited, and those by
// which it only works on one, as a registry's mirror does on an image. unedited is the render of clean, or nil.
func lostInRender(clean, edited, rendered, unedited, stored krm.Files) (lost, changed []merge.Difference) {
	// Every list starts from the edited package, so that they name its items alike.
	edits := overlapsOf(merge.Differences(edited, clean))
	editedFiles := filesOf(edits.all)
	towards := func(other krm.Files) func() overlaps {
		return sync.OnceValue(func() overlaps {
			return overlapsOf(merge.Differences(edited, withFilesOf(edited, other, sets.New(editedFiles...).Has)))
		})
	}
	inStored, withoutEdits := towards(stored), towards(unedited)
	for _, change := range merge.DifferencesIn(editedFiles, edited, rendered) {
		at := edits.with(change)
		if len(at) == 0 || inStored().hasAlike(change) {
			continue
		}
		isWord := change.Before != nil && change.After != nil && change.Before.ShortTag() == yaml.NodeTagString && !merge.IsLines(change.Before)
		switch inside := len(change.Path) > len(at[0].Path); {
		case inside && (change.Before == nil || change.Path[0] == "metadata"):
			// The pipeline is meant to name and label what a site adds, and to add to it.
		case inside, isWord && unedited != nil && !withoutEdits().hasAlike(change):
			changed = append(changed, change)
		case overwrites(change, at[0]):
			lost = append(lost, change)
		}
	}
	return lost, changed
}

// overwritten names the values that a render changes, for a package in which any may be an edit.
func overwritten(stored, rendered krm.Files) (notes []string) {
	texts := secrets.Of(stored, rendered)
	for _, change := range merge.Differences(stored, rendered) {
		if change.Aspect == merge.OfValue && change.Before != nil && !change.Document.IsKptfile() {
			notes = append(notes, describeOverwrite("changed what may be an edit", change, texts))
		}
	}
	return notes
}

func describeOverwrite(what string, change merge.Difference, texts secrets.Texts) string {
	edit := describe(change, texts)
	return fmt.Sprintf("%s: %s: it was %s, and is now %s", what, edit.Place(), escape.Brief(cmp.Or(edit.Clean, "absent")), escape.Brief(cmp.Or(edit.Local, "absent")))
}

// gateTwins holds a package in which an edit and the render together give something the name of something else.
func (d *derivation) gateTwins(pkg *stored, onto, a *attempt) error {
	if !a.reworked {
		return nil
	}
	twins := merge.Twins(a.rendered)
	if len(twins) == 0 {
		return nil
	}
	unedited, err := d.render(onto.version)
	known := slices.Concat(merge.Twins(pkg.content), merge.Twins(unedited))
	for _, twin := range without(twins, known) {
		a.raise(record.Conflict{Text: twin + ": there are two after the render; remove or rename one", Manual: true})
	}
	return ignoring(err, ErrPipeline)
}

// sourcesToKeep returns the edited files of merged that a later derivation would misread from the render's result. What a function
// has added to an edit must leave with the function, and in a folder the output of an edited input goes stale with its next edit.
func (d *derivation) sourcesToKeep(a *attempt, merged krm.Files, lost []merge.Difference) (krm.Files, error) {
	clean, err := d.render(a.clean)
	if err != nil || a.plain {
		return nil, ignoring(err, ErrPipeline)
	}
	expected, err := merge.Unrender(clean, a.clean.source, merged, merge.OverOutput)
	if err != nil {
		return nil, err
	}
	rendered, err := d.render(version{merged, a.applied})
	if err != nil {
		return nil, err
	}
	affected := filesOf(merge.Differences(expected, rendered))
	if len(affected) == 0 {
		return nil, nil
	}
	needed, edited := slices.Clone(affected), merge.Differences(a.clean.source, merged)
	if d.InFolder {
		isInput := isInput(merged)
		inputs := filesOf(slices.DeleteFunc(slices.Clone(edited), func(edit merge.Difference) bool {
			return !isInput(edit.File) || edit.Document.IsKptfile() && !edit.InKptfile("pipeline")
		}))
		if needed = append(needed, inputs...); len(inputs) == 0 && len(without(affected, filesOf(edited))) > 0 {
			needed = filesOf(edited) // A function reads one of them.
		}
	}
	return withFilesOf(nil, merged, sets.New(needed...).Delete(filesOf(lost)...).Intersection(sets.New(filesOf(edited)...)).Has), nil
}

func filesOf(differences []merge.Difference) (names []string) {
	for _, difference := range differences {
		names = append(names, difference.File)
	}
	return slices.Compact(names)
}

// overwrites reports whether a change by the render undoes an edit that it overlaps. Before is the edited value in both.
func overwrites(change, edit merge.Difference) bool {
	switch {
	case len(change.Path) > len(edit.Path):
		// The pipeline is meant to work on a resource that a site added, and to add to what it changed.
		return len(edit.Path) > 0 && change.Before != nil
	case len(change.Path) == len(edit.Path) && merge.IsLines(edit.Before) && merge.IsLines(edit.After) && merge.IsLines(change.After):
		return slices.ContainsFunc(linesOnlyIn(edit.Before, edit.After), func(line string) bool { return slices.Contains(linesOnlyIn(change.Before, change.After), line) }) ||
			slices.ContainsFunc(linesOnlyIn(edit.After, edit.Before), func(line string) bool { return slices.Contains(linesOnlyIn(change.After, change.Before), line) })
	}
	return true
}

func linesOnlyIn(text, other *yaml.Node) []string {
	others := map[string]bool{"": true}
	for line := range strings.SplitSeq(other.Value, "\n") {
		others[strings.TrimRight(line, "\r")] = true
	}
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(text.Value, "\r\n", "\n"), "\n"), func(line string) bool { return others[line] })
}
