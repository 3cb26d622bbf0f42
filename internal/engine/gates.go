package engine

import (
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// The gates of spec.readinessGates, and their conditions, describe one revision. So they are
// bookkeeping: passing a check is nobody's edit, and no later release inherits it.

// declaredGates returns none for a folder, which has no draft to hold and nobody to set a condition.
func (d *derivation) declaredGates() (gates []string) {
	if d.InFolder {
		return nil
	}
	for _, gate := range d.Variant.Spec.ReadinessGates {
		gates = append(gates, gate.ConditionType)
	}
	return gates
}

// OwnGates returns the gates that a package would have without spec.readinessGates.
func OwnGates(parsed *kptfile.Kptfile) []string {
	return without(parsed.Gates, record.DeclaredGates(parsed))
}

func without(gates, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(gates), func(gate string) bool { return slices.Contains(unwanted, gate) })
}

// hasDeclaredGates reports whether a draft has every declared gate, and none that has left the spec.
func (d *derivation) hasDeclaredGates(draft *stored) bool {
	declared := d.declaredGates()
	return d.InFolder || len(without(declared, draft.kptfile.Gates))+len(without(record.DeclaredGates(draft.kptfile), declared)) == 0
}

// declareGates puts the declared gates into files, which replace current. What a check has said of
// a draft holds only while the draft's content stays the same.
func (d *derivation) declareGates(files krm.Files, current *stored, unchanged bool) error {
	declared := d.declaredGates()
	if len(declared) == 0 {
		return nil
	}
	parsed, err := kptfile.Of(files)
	if err != nil {
		return err
	}
	readiness := kptfile.Readiness{AddGates: declared}
	checked := current != nil && current.Draft && !current.isPending() && unchanged
	for _, gate := range declared {
		// False, and not removed, because v1alpha2 goes on showing the conditions of a Kptfile that has none left.
		condition := kptfile.Condition{Type: gate, Status: "False", Reason: v1alpha1.ReasonGated, Message: "this version of the package has yet to be checked"}
		if checked && current.kptfile.Condition(gate).Type != "" {
			condition = current.kptfile.Condition(gate)
		}
		readiness.SetConditions = append(readiness.SetConditions, condition)
	}
	changes := []kptfile.Change{readiness.Apply}
	if added := strings.Join(without(declared, parsed.Gates), " "); added != "" {
		changes = append(changes, func(text string) (string, error) { return kptfile.SetAnnotation(text, v1alpha1.GatesAnnotation, added) })
	}
	return kptfile.EditIn(files, changes...)
}
