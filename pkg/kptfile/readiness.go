package kptfile

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
)

// Condition is an entry of status.conditions.
type Condition struct{ Type, Status, Reason, Message string }

// keyedList is a list of mappings that one of their fields tells apart.
type keyedList struct {
	path []string
	key  string
}

var (
	gateList      = keyedList{[]string{"info", "readinessGates"}, "conditionType"}
	conditionList = keyedList{[]string{"status", "conditions"}, "type"}
)

// AddGate adds a readiness gate after the others, unless it is there.
func AddGate(text, conditionType string) (string, error) {
	return gateList.put(text, conditionType)
}

// RemoveGate removes a readiness gate, and the list with its last one.
func RemoveGate(text, conditionType string) (string, error) {
	return gateList.remove(text, conditionType)
}

// SetCondition updates the condition of c's type in place, or adds it after the others.
func SetCondition(text string, c Condition) (string, error) {
	// Porch panics on any other status.
	if !slices.Contains([]string{"True", "False", "Unknown"}, c.Status) {
		return "", fmt.Errorf("condition %q: the status must be True, False or Unknown, not %q", c.Type, c.Status)
	}
	return conditionList.put(text, c.Type, textField("status", c.Status), textField("reason", c.Reason), textField("message", c.Message))
}

// RemoveCondition removes a condition, and the list with its last one.
func RemoveCondition(text, conditionType string) (string, error) {
	return conditionList.remove(text, conditionType)
}

func (l keyedList) put(text, id string, fields ...field) (string, error) {
	if id == "" {
		return "", errors.New("a condition type cannot be empty")
	}
	fields = append([]field{textField(l.key, id)}, fields...)
	return edit(text, func(e editor) error {
		items, err := e.items(l.path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(items, l.has(id)) {
			return e.setItems(l.path, append(slices.Clip(items), mapping(fields...)))
		}
		list := &yaml.Node{Kind: yaml.SequenceNode, Content: slices.Clone(items)}
		for i, item := range items {
			if l.has(id)(item) {
				list.Content[i] = updated(item, fields...)
			}
		}
		return e.file.Set(e.doc, l.path, list)
	})
}

func (l keyedList) remove(text, id string) (string, error) {
	return edit(text, func(e editor) error {
		items, err := e.items(l.path)
		if !slices.ContainsFunc(items, l.has(id)) {
			return err
		}
		return e.setItems(l.path, slices.DeleteFunc(slices.Clone(items), l.has(id)))
	})
}

func (l keyedList) has(id string) func(*yaml.Node) bool {
	return func(item *yaml.Node) bool { return yamlnode.Text(item, l.key) == id }
}

// Condition returns the condition of a type, or the zero Condition.
func (k *Kptfile) Condition(conditionType string) Condition {
	for _, condition := range k.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}

// UnmetGates returns the gates whose condition is not True.
func (k *Kptfile) UnmetGates() []string {
	return slices.DeleteFunc(slices.Clone(k.Gates), func(gate string) bool { return k.Condition(gate).Status == "True" })
}
