package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// madeByInit are the files that Porch's init task puts in a draft.
var madeByInit = []string{krm.KptfileName, "README.md", kpt.ContextFile}

// first derives a package's first revision, on which the pipeline then runs once.
func (d *derivation) first() (*Step, error) {
	a, asPorch, err := d.firstAttempt()
	if err != nil {
		return nil, err
	}
	a.action = Create
	step, err := d.step(nil, a)
	if err == nil {
		step.Moved = d.Moved != nil
		step.CloneSuffices = asPorch && len(a.changes)+len(d.declaredGates()) == 0 && !mayChangeGenerated(a.version) && !record.HasFiles(step.Files) &&
			kustomization.ScopeOf(step.Files) == kustomization.Nothing
	}
	return step, err
}

// firstAttempt also reports whether Porch's clone task gives the package that the attempt starts from.
func (d *derivation) firstAttempt() (a *attempt, asPorch bool, err error) {
	if d.Moved != nil {
		a, err = d.fromMoved()
		return a, false, err
	}
	from, err := d.wantedUpstream()
	if err != nil {
		return nil, false, err
	}
	cloned, err := d.cloneFor(from, nil)
	if err != nil {
		return nil, false, err
	}
	if a, err = d.clean(cloned.files, nil, mutate.Applied{}); err == nil {
		a.base = from
	}
	return a, cloned.asPorch, err
}

// fromMoved carries the edits over from where the package was.
func (d *derivation) fromMoved() (*attempt, error) {
	moved, err := d.open(d.Moved)
	if err != nil {
		return nil, err
	}
	want := declaration{policy: upgradePolicy(d.Variant)}
	if moved.kptfile.Lock != nil {
		if want.to, err = d.upgradeFor(moved); err != nil {
			return nil, err
		}
	}
	a, err := d.advance(moved, want)
	if err != nil {
		return nil, fmt.Errorf("carrying over the edits of %s: %w", d.nameOf(moved), err)
	}
	a.unchanged, a.reworked = false, a.edited
	return a, nil
}

// fillEmptyDraft derives a first revision again for a draft that was created empty and never written.
// The files that a person has added meanwhile are kept.
func (d *derivation) fillEmptyDraft(draft *stored) (*Step, error) {
	a, _, err := d.firstAttempt()
	if err != nil {
		return nil, err
	}
	added := draft.content.Clone()
	maps.DeleteFunc(added, func(name, _ string) bool { return slices.Contains(madeByInit, name) })
	if a.action = Update; len(added) > 0 {
		a.source, a.rendered, a.edited, a.reworked = a.source.Clone(), nil, true, true
		maps.Copy(a.source, added)
	}
	return d.step(draft, a)
}
