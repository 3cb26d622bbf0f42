package engine

import (
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
)

// wantsLocalBack reports whether upgrade.onConflict now gives an open conflict to the local side.
func (d *derivation) wantsLocalBack(draft *stored) bool {
	return upgradePolicy(d.Variant).OnConflict == v1alpha1.ConflictLocal &&
		slices.ContainsFunc(draft.open, func(r conflicts.Record) bool { return !r.NeedsPerson() && !r.Unrestorable })
}

// settle drops the conflicts whose local value is back, and lets upgrade.onConflict decide those that are open.
func (d *derivation) settle(draft *stored, a *attempt) (err error) {
	if len(draft.open) < draft.recorded {
		a.action, a.changes = max(a.action, Update), append(a.changes, "dropped the conflicts whose local value is back")
	}
	before := a.open
	switch upgradePolicy(d.Variant).OnConflict {
	case v1alpha1.ConflictUpstream:
		a.open = slices.DeleteFunc(slices.Clone(a.open), func(r conflicts.Record) bool { return !r.NeedsPerson() })
	case v1alpha1.ConflictLocal:
		if len(a.open) == 0 {
			return nil
		}
		if a.files, a.open, err = conflicts.RestoreLocal(a.files, a.open); err != nil {
			return err
		}
		for i, r := range a.open {
			if !r.NeedsPerson() && !r.Unrestorable {
				a.open[i].Unrestorable, a.action = true, max(a.action, Update)
				a.notes = append(a.notes, "upgrade.onConflict cannot bring back the local value: "+r.Text)
			}
		}
		if len(a.open) < len(before) {
			a.derivation.Edits, a.derivation.Reworked, a.exact = v1alpha1.EditsUnknown, true, nil
		}
	case v1alpha1.ConflictReview:
	}
	if settled := len(before) - len(a.open); settled > 0 {
		a.action, a.changes = max(a.action, Update), append(a.changes, fmt.Sprintf("upgrade.onConflict settled %d of the open conflicts", settled))
	}
	return nil
}
