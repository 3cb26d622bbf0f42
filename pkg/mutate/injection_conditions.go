package mutate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

const conditionTrue = "True"

// reportPoints gives each point its condition and gate, and drops those of points that are gone.
func (m *mutation) reportPoints(points []*point) error {
	text := m.files[krm.KptfileName]
	if len(points) == 0 && !strings.Contains(text, kpt.InjectionCondition) {
		return nil
	}
	current, err := kptfile.Parse(text)
	if err != nil {
		return krm.InFile(krm.KptfileName, err)
	}
	r := &readiness{editor: m.editor, gates: sets.New(current.Gates...), conditions: map[string]kptfile.Condition{}}
	for _, condition := range slices.Backward(current.Conditions) {
		r.conditions[condition.Type] = condition
	}
	live := sets.New[string]()
	for _, p := range points {
		condition := p.condition(r.conditions)
		live.Insert(condition.Type)
		r.report(condition, p.required)
	}
	r.dropVanished(current, live)
	return m.editKptfile(r.change.Apply)
}

// readiness collects the changes to a Kptfile's gates and conditions, for one edit.
type readiness struct {
	*editor
	gates      sets.Set[string]
	conditions map[string]kptfile.Condition
	change     kptfile.Readiness
}

// report never removes a gate: a person may have put one on an optional point.
func (r *readiness) report(wanted kptfile.Condition, required bool) {
	if required && !r.gates.Has(wanted.Type) {
		r.change.AddGates = append(r.change.AddGates, wanted.Type)
		r.note(krm.KptfileName, "added the readiness gate %q", wanted.Type)
	}
	have := r.conditions[wanted.Type]
	if have.Status != wanted.Status {
		r.note(krm.KptfileName, "set the condition %q to %s: %s", wanted.Type, wanted.Status, wanted.Message)
	}
	if have != wanted {
		r.change.SetConditions = append(r.change.SetConditions, wanted)
	}
}

// dropVanished removes the gates and conditions of points that are gone. Porch's own controller
// leaves them behind, so only a gate that blocks the package is worth a write of its own.
func (r *readiness) dropVanished(current *kptfile.Kptfile, live sets.Set[string]) {
	vanished := func(conditionType string) bool {
		return strings.HasPrefix(conditionType, kpt.InjectionCondition) && !live.Has(conditionType)
	}
	for _, gate := range current.Gates {
		if !vanished(gate) {
			continue
		}
		r.change.RemoveGates = append(r.change.RemoveGates, gate)
		if r.conditions[gate].Status != conditionTrue {
			r.note(krm.KptfileName, "removed the readiness gate %q, whose injection point is gone", gate)
		}
	}
	for _, condition := range current.Conditions {
		if vanished(condition.Type) {
			r.change.RemoveConditions = append(r.change.RemoveConditions, condition.Type)
		}
	}
}

// condition describes the outcome for p. A renamed point keeps the condition type that it has.
func (p *point) condition(current map[string]kptfile.Condition) kptfile.Condition {
	condition := kptfile.Condition{Type: p.conditionFor(p.names[0]), Status: "False", Reason: "NoResourceSelected", Message: p.outcome}
	if p.filled {
		condition.Status, condition.Reason = conditionTrue, "ConfigInjected"
	}
	for _, name := range p.names {
		if have := current[p.conditionFor(name)]; have.Type != "" {
			condition.Type = have.Type
			break
		}
	}
	return condition
}

func (p *point) conditionFor(name string) string {
	return kpt.InjectionCondition + p.kind() + "." + name
}
