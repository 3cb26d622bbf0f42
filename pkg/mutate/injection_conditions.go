package mutate

import (
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/kpt"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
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
	live := map[string]bool{}
	for _, p := range points {
		condition := p.condition(current)
		live[condition.Type] = true
		if err := m.report(condition, p.required, current); err != nil {
			return err
		}
	}
	return m.dropVanished(current, live)
}

// report never removes a gate: a person may have put one on an optional point.
func (m *mutation) report(wanted kptfile.Condition, required bool, current *kptfile.Kptfile) error {
	if required && !slices.Contains(current.Gates, wanted.Type) {
		if err := m.editKptfile(func(text string) (string, error) { return kptfile.AddGate(text, wanted.Type) }); err != nil {
			return err
		}
		m.note(krm.KptfileName, "added the readiness gate %q", wanted.Type)
	}
	have := current.Condition(wanted.Type)
	if have == wanted {
		return nil
	}
	if have.Status != wanted.Status {
		m.note(krm.KptfileName, "set the condition %q to %s: %s", wanted.Type, wanted.Status, wanted.Message)
	}
	return m.editKptfile(func(text string) (string, error) { return kptfile.SetCondition(text, wanted) })
}

// dropVanished removes the gates and conditions of points that are gone. Porch's own controller
// leaves them behind, so only a gate that blocks the package is worth a write of its own.
func (m *mutation) dropVanished(current *kptfile.Kptfile, live map[string]bool) error {
	vanished := func(conditionType string) bool {
		return strings.HasPrefix(conditionType, kpt.InjectionCondition) && !live[conditionType]
	}
	for _, gate := range current.Gates {
		if !vanished(gate) {
			continue
		}
		if err := m.editKptfile(func(text string) (string, error) { return kptfile.RemoveGate(text, gate) }); err != nil {
			return err
		}
		if current.Condition(gate).Status != conditionTrue {
			m.note(krm.KptfileName, "removed the readiness gate %q, whose injection point is gone", gate)
		}
	}
	for _, condition := range current.Conditions {
		if !vanished(condition.Type) {
			continue
		}
		if err := m.editKptfile(func(text string) (string, error) { return kptfile.RemoveCondition(text, condition.Type) }); err != nil {
			return err
		}
	}
	return nil
}

// condition describes the outcome for p. A renamed point keeps the condition type that it has.
func (p *point) condition(current *kptfile.Kptfile) kptfile.Condition {
	condition := kptfile.Condition{Type: p.conditionFor(p.names[0]), Status: "False", Reason: "NoResourceSelected", Message: p.outcome}
	if p.filled {
		condition.Status, condition.Reason = conditionTrue, "ConfigInjected"
	}
	for _, name := range p.names {
		if have := current.Condition(p.conditionFor(name)); have.Type != "" {
			condition.Type = have.Type
			break
		}
	}
	return condition
}

func (p *point) conditionFor(name string) string {
	return kpt.InjectionCondition + p.kind() + "." + name
}
