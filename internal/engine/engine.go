// Package engine decides what a variant's package should hold. Whatever has changed, that is the new
// clean package plus the site's edits. The controller and the CLI only feed it, and store what it returns.
// It does no I/O of its own.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
)

// derivation is the scope of one Request.
type derivation struct {
	Request
	// formerNames are the variants whose functions and resources this one takes over from a package with no record.
	formerNames []string
	// renders are those made so far.
	renders []doneRender
	// notes hold for whichever attempt is taken.
	notes []string
	// onConflicts, if set, is shown each merge that has conflicts.
	onConflicts func(conflictedMerge)
}

func newDerivation(r Request) *derivation {
	if r.Owner.Path == "" {
		r.Owner = record.OwnerOf(r.Variant)
	}
	r.Clones = cmp.Or(r.Clones, &Clones{})
	return &derivation{Request: r}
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
	if rolledBack, err := d.isRolledBack(); err != nil {
		return nil, err
	} else if rolledBack {
		return d.underRollback(current)
	}
	if current.First && current.isUnwritten() && current.kptfile.Lock == nil && r.Published == nil {
		return d.fillEmptyDraft(current)
	}
	step, err := d.change(current)
	if unmerged := r.Unmerged(); err != nil && len(unmerged) > 0 {
		err = fmt.Errorf("%w %s, which the highest revision lacks: %w", ErrHotfix, unmerged[0].Name, err)
	}
	return step, err
}

// change derives a package that exists.
func (d *derivation) change(current *stored) (*Step, error) {
	var published *stored
	var err error
	if d.Published != nil {
		if published, err = d.open(d.Published); err != nil {
			return nil, err
		}
	}
	if err := d.findFormerNames(cmp.Or(published, current)); err != nil {
		return nil, err
	}
	draft, merged, err := d.takeInHotfixes(current)
	if err != nil {
		return nil, err
	}
	if draft.Draft && !current.Draft {
		published = current
	}
	want := declaration{policy: upgradePolicy(d.Variant)}
	mismatch := d.leaveAsFound(draft)
	if mismatch == "" {
		if want.to, err = d.upgradeFor(draft); err != nil {
			return nil, err
		}
	}
	var a *attempt
	if published != nil {
		a, err = d.overPublished(draft, published, want)
	} else {
		a, err = d.alone(draft, want)
	}
	if err != nil {
		return nil, err
	}
	a.changes, a.mismatch = append(merged, a.changes...), mismatch
	return d.step(draft, a)
}

// alone derives a package from itself.
func (d *derivation) alone(pkg *stored, want declaration) (*attempt, error) {
	if current, err := d.isCurrent(pkg, want); current || err != nil {
		return &attempt{open: pkg.open}, err
	}
	a, err := d.advance(pkg, want)
	if err != nil {
		return nil, err
	}
	a.reworked = pkg.Draft && (a.edited || len(a.open) > 0)
	return a, d.decide(pkg, a, want)
}

// isCurrent reports whether a package is known, with no render, to need no write.
func (d *derivation) isCurrent(pkg *stored, want declaration) (bool, error) {
	if _, why := d.mustWrite(pkg); want.to != nil || why || d.decidesOpenConflicts(pkg) {
		return false, nil
	}
	return d.hasVariantsChanges(pkg)
}

// mustWrite reports whether a package needs a write even if its content is right, and says why if that is news.
func (d *derivation) mustWrite(pkg *stored) (changes []string, _ bool) {
	switch {
	case pkg.hasCredentials():
		changes = append(changes, credentialsRemoved)
	case !pkg.Draft && d.BranchDiffers:
		changes = append(changes, "restored the package for its branch")
	case !pkg.Draft:
	case pkg.Unfinished, pkg.isPending(), pkg.record.Unrendered && d.Renderer != nil:
		return nil, true
	case len(pkg.open) < pkg.recorded:
		changes = append(changes, "dropped the conflicts whose local value is back")
	case !d.hasDeclaredGates(pkg):
		changes = append(changes, "set the readiness gates")
	}
	return changes, len(changes) > 0
}

// decidesOpenConflicts reports whether upgrade.onConflict has a say in a conflict that is open.
func (d *derivation) decidesOpenConflicts(pkg *stored) bool {
	return pkg.Draft && upgradePolicy(d.Variant).OnConflict != v1alpha1.ConflictReview &&
		slices.ContainsFunc(pkg.open, func(c record.Conflict) bool { return !c.NeedsPerson() })
}

// decide says what an attempt does to the package that it was made for.
func (d *derivation) decide(pkg *stored, a *attempt, want declaration) error {
	if want.to != nil {
		a.action, a.changes = Upgrade, []string{"upgraded to " + want.to.name}
		return nil
	}
	if err := d.noteStaleEntries(pkg, a); err != nil {
		return err
	}
	changes, must := d.mustWrite(pkg)
	if d.InFolder && (must || !a.unchanged) {
		a.action = Update // A diff says what changes.
		return nil
	}
	live, liveErr := pkg.live()
	switch a.changes = slices.Concat(live.Changes, a.changes, changes); {
	case must || !a.unchanged:
		a.action = Update
	default:
		a.action, a.notes, a.changes = Stay, nil, nil
		return liveErr
	}
	return nil
}

// upgradePolicy returns spec.upgrade with its defaults.
func upgradePolicy(variant *v1alpha1.PackageVariant) v1alpha1.Upgrade {
	return withDefaults(*cmp.Or(variant.Spec.Upgrade, &v1alpha1.Upgrade{}))
}

func withDefaults(policy v1alpha1.Upgrade) v1alpha1.Upgrade {
	policy.Strategy = cmp.Or(policy.Strategy, v1alpha1.ResourceMerge)
	policy.OnConflict = cmp.Or(policy.OnConflict, v1alpha1.ConflictReview)
	return policy
}

// ignoring returns err unless it is one of those expected.
func ignoring(err error, expected ...error) error {
	if slices.ContainsFunc(expected, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return err
}
