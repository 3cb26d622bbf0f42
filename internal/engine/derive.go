// Package engine decides what a variant's package should hold: whether it stays or is upgraded,
// which of its bytes are a person's, and what to write. The controller and the CLI only feed it,
// and store what it returns. It does no I/O of its own.
package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// derivation is the scope of one Request.
type derivation struct {
	Request
	// formerNames are the variants whose functions and resources this one takes over.
	formerNames []string
	// renders holds each render's result by the digest of what was rendered.
	renders map[string]krm.Files
	// notes hold for whichever attempt is taken.
	notes []string
}

func newDerivation(r Request) *derivation {
	if r.Sources != nil {
		r.Sources = markedSources{r.Sources}
	}
	return &derivation{Request: r, renders: map[string]krm.Files{}}
}

// attempt is a package as the variant wants it, before its render.
type attempt struct {
	action Action
	files  krm.Files
	// inPlace is true if files are the stored ones with the variant's changes, and so have been rendered before.
	inPlace bool
	open    []conflicts.Record
	// derivation lacks the digest, which only the rendered files have.
	derivation     v1alpha1.Derivation
	changes, notes []string
	resources      []v1alpha1.ResourceCount
	// undone are the variant's changes that are not made again, because the pipeline undoes them.
	undone []string

	// overwrites is true if somebody's work in the stored package is not in files.
	overwrites bool
	// edits are checked against the render's result.
	edits []editSet
	// exact, if set, is the rendered package with the edits of what the pipeline writes.
	exact krm.Files
	// exactOnly is true if files lacks those edits, because no source gives them.
	exactOnly bool
	// editedSource is the files with edits, before any function ran on them.
	editedSource krm.Files
}

// Plan returns what to write. A caller that writes it passes the render's result to Step.Finish.
func Plan(r Request) (*Step, error) {
	d := newDerivation(r)
	if r.Current == nil {
		return d.first()
	}
	current, err := d.open(r.Current)
	if err != nil {
		return nil, err
	}
	if holds, err := d.holdsRollback(); err != nil {
		return nil, err
	} else if holds {
		return d.underRollback(current)
	}
	if current.First && current.isUnwritten() && r.Published == nil {
		if step, err := d.finishFirst(current); !errors.Is(err, ErrBaseNotFound) {
			return step, err
		}
	}
	if strays := r.Unmerged(); len(strays) > 0 {
		return d.takeInStrays(current, strays)
	}
	var to *upstream
	mismatch := d.leaveAsFound(current.kptfile.Lock)
	if mismatch == "" {
		if to, err = d.upgradeFor(current.kptfile.Lock); err != nil {
			return nil, err
		}
	}
	if err := d.findFormerNames(current); err != nil {
		return nil, err
	}
	var a *attempt
	if r.Published != nil {
		a, err = d.overPublished(current, to)
	} else {
		a, err = d.advance(current, to, d.Variant)
	}
	if err != nil {
		return nil, err
	}
	if err := d.guardHandEdits(current, a); err != nil {
		return nil, err
	}
	a.derivation.Reworked = a.derivation.Reworked && current.Draft
	if r.BranchDiffers && !current.Draft {
		a.action, a.changes = max(a.action, Update), append(a.changes, "restored the package for its branch")
	}
	step, err := d.step(current, a)
	if err == nil {
		step.Mismatch, step.Merged = mismatch, r.copiedHead
	}
	return step, err
}

// advance brings a package to an upstream, or with nil keeps it on its base. The variant gives the upgrade's policy.
func (d *derivation) advance(pkg *stored, to *upstream, variant *v1alpha1.PackageVariant) (*attempt, error) {
	switch {
	case to != nil:
		a, err := d.upgrade(pkg, to, variant)
		if err != nil {
			return nil, fmt.Errorf("upgrading to %s: %w", to.name, err)
		}
		a.action, a.changes = Upgrade, append([]string{"upgraded to " + to.name}, a.changes...)
		return a, nil
	case d.mayHoldUnrenderedEdits(pkg):
		return d.renderEdits(pkg)
	}
	return d.inPlace(pkg)
}

// step closes an attempt: it applies upgrade.onConflict to what is open, and puts the bookkeeping in.
func (d *derivation) step(current *stored, a *attempt) (*Step, error) {
	if current != nil && current.Draft && a.action != Revert {
		if err := d.settle(current, a); err != nil {
			return nil, err
		}
		if current.isPending() {
			a.action = max(a.action, Update)
		} else if !d.hasDeclaredGates(current) {
			a.action, a.changes = max(a.action, Update), append(a.changes, "set the readiness gates")
		}
	}
	a.notes = slices.Concat(a.notes, d.notes)
	step := &Step{Action: a.action, Files: a.files, Changes: a.changes, Resources: a.resources, Undone: a.undone, derivation: d, attempt: a}
	if current != nil && current.Draft {
		step.Conflicts = conflicts.Texts(a.open)
	}
	if a.action != Stay && a.action != Revert {
		step.Files = a.files.Clone()
		if err := finishKptfile(step.Files, a); err != nil {
			return nil, err
		}
		if err := d.declareGates(step.Files, current); err != nil {
			return nil, err
		}
		step.MayWriteTwice = d.mayChangeGenerated(step.Files)
	}
	if current != nil && a.action == Stay {
		step.Lock = current.kptfile.Lock
		return step, nil
	}
	parsed, err := kptfile.Of(step.Files)
	if err != nil {
		return nil, err
	}
	step.Lock = parsed.Lock
	return step, nil
}

func finishKptfile(files krm.Files, a *attempt) error {
	if strings.Contains(files[krm.KptfileName], v1alpha1.PendingGate) {
		if err := kptfile.EditIn(files, withoutGate(v1alpha1.PendingGate)...); err != nil {
			return err
		}
	}
	if a.inPlace && len(a.open) == 0 {
		// A gate that a person has cleared stays until the next upgrade, as the record of their review.
		if open, err := conflicts.Open(files); err != nil || len(open) == 0 {
			return err
		}
	}
	return conflicts.Write(files, a.open)
}

func withoutGate(gate string) []kptfile.Change {
	return []kptfile.Change{
		func(text string) (string, error) { return kptfile.RemoveGate(text, gate) },
		func(text string) (string, error) { return kptfile.RemoveCondition(text, gate) },
	}
}
