package engine

import (
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Result is a derived package, for a caller whose store does not render.
type Result struct {
	*Step
	Outcome
	// Files is the package to store.
	Files krm.Files
	// Unrendered is true if it has a change that no render has seen.
	Unrendered bool
	// EditedSource has the edited files as they were before the render, if that cannot be worked out from Files.
	// Passing it back keeps a later edit of them exact.
	EditedSource krm.Files
	// Undone are the changes of the variant that the pipeline undoes.
	Undone []string
}

// Build plans a step and renders it.
func Build(r Request) (*Result, error) {
	step, err := Plan(r)
	if err != nil {
		return nil, err
	}
	switch {
	case step.RolledBack:
		step.Action = Stay
		step.attempt.notes = []string{"rolled back: " + RollbackMessage(r.Rollback)}
		return unchanged(step, r.Current), nil
	case step.Interim:
		return buildAfter(step, r)
	case step.Action == Stay:
		return unchanged(step, r.Current), nil
	case step.Action == Revert:
		return unchanged(step, r.Published), nil
	}
	d, a := step.derivation, step.attempt
	result := &Result{Step: step, Files: step.Files, Unrendered: r.Renderer == nil}
	for write := step.Files; write != nil; write = result.Again {
		if r.Renderer != nil {
			if result.Files, err = d.renderToStore(write, a); err != nil {
				return nil, err
			}
		}
		if result.Files, step.Conflicts, _, err = upgrade.Settle(result.Files); err != nil {
			return nil, err
		}
		if r.Current != nil && !a.inPlace && !d.isReplaced(a) {
			result.Files = keepingBytesOf(r.Current.Files, result.Files)
		}
		if result.Outcome, err = step.Finish(result.Files); err != nil {
			return nil, err
		}
	}
	result.Undone = result.Outcome.Undone
	if a.inPlace || needsSource(a.editedSource, step.Files, a, result.Files) {
		result.EditedSource = a.editedSource
	}
	return result, nil
}

// buildAfter builds from the draft that an interim step would leave.
func buildAfter(interim *Step, r Request) (*Result, error) {
	files, err := Marked(interim.Files, map[string]string{v1alpha1.MergedAnnotation: interim.Merged})
	if err != nil {
		return nil, err
	}
	if !r.Current.Draft {
		r.Published = r.Current
	}
	r.Current = &Package{Files: files, Draft: true}
	result, err := Build(r)
	if err == nil {
		result.Changes = append(interim.Changes, result.Changes...)
	}
	return result, err
}

func unchanged(step *Step, pkg *Package) *Result {
	result := &Result{Step: step, Files: pkg.Files, Unrendered: pkg.Unrendered, EditedSource: pkg.EditedSource, Undone: step.Undone}
	result.Notes = step.attempt.notes
	if len(step.Undone) > 0 {
		result.Overridden = step.derivation.Variant.Status.Overridden
	}
	if pkg.Derivation != nil {
		result.Derivation = *pkg.Derivation
	}
	return result
}

// isReplaced reports whether an attempt is a new upstream's files alone, whose formatting then comes down too.
func (d *derivation) isReplaced(a *attempt) bool {
	return a.action == Upgrade && len(a.edits) == 0
}

// renderToStore renders a write. A folder can also hold what Porch cannot: a value that the pipeline
// would change anew on every run stays as the site has it.
func (d *derivation) renderToStore(write krm.Files, a *attempt) (krm.Files, error) {
	rendered, err := d.renderOnce(write)
	if err != nil || !d.InFolder || a.exact == nil {
		return rendered, err
	}
	once, err := withoutBookkeeping(rendered)
	if err != nil || same(a.exact, once) {
		return rendered, err
	}
	kept := a.exact.Clone()
	if !a.exactOnly {
		twice, err := d.render(once)
		if err != nil || same(once, twice) {
			return rendered, ignoring(err, ErrPipeline)
		}
		stable, err := merge.Unrender(twice, once, a.exact, merge.BesideOutput)
		if err != nil {
			return nil, err
		}
		if kept, err = merge.Unrender(twice, stable, a.exact, merge.OverOutput); err != nil {
			return nil, err
		}
	}
	return kept, conflicts.Write(kept, a.open)
}

// keepingBytesOf gives each file that means what it did its old bytes.
func keepingBytesOf(old, files krm.Files) krm.Files {
	kept := files.Clone()
	for name, text := range files {
		if was, existed := old[name]; existed && was != text {
			if before, after := (krm.Files{name: was}), (krm.Files{name: text}); krm.Equal(before, after) && same(before, after) {
				kept[name] = was
			}
		}
	}
	return kept
}

// needsSource reports whether a later derivation would misread the edits without their source: an input has
// output that goes stale with its next edit, and an edit that the render changed would be changed again.
func needsSource(edited, written krm.Files, a *attempt, rendered krm.Files) bool {
	if len(edited) == 0 || maps.Equal(written, rendered) {
		return false
	}
	if slices.ContainsFunc(edited.Paths(), isInput(written)) {
		return true
	}
	for _, set := range a.edits {
		edits := merge.Differences(set.edited, set.clean)
		if slices.ContainsFunc(merge.Differences(set.edited, rendered), func(change merge.Difference) bool {
			return slices.ContainsFunc(edits, func(edit merge.Difference) bool { return overlap(change, edit) })
		}) {
			return true
		}
	}
	return false
}
