package kptfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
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
	return Readiness{AddGates: []string{conditionType}}.Apply(text)
}

// SetCondition updates the condition of c's type in place, or adds it after the others.
func SetCondition(text string, c Condition) (string, error) {
	return Readiness{SetConditions: []Condition{c}}.Apply(text)
}

// RemoveCondition removes a condition, and the list with its last one.
func RemoveCondition(text, conditionType string) (string, error) {
	return Readiness{RemoveConditions: []string{conditionType}}.Apply(text)
}

// Readiness is any number of the changes above, which together cost as much as one.
type Readiness struct {
	// AddGates, RemoveGates and RemoveConditions hold condition types.
	AddGates, RemoveGates, RemoveConditions []string
	// SetConditions are updated in place, or added after the others.
	SetConditions []Condition
}

// Apply makes the changes in a Kptfile's text.
func (r Readiness) Apply(text string) (string, error) {
	var gates, conditions []keyedItem
	for _, gate := range r.AddGates {
		gates = append(gates, keyedItem{id: gate})
	}
	for _, c := range r.SetConditions {
		// Porch panics on any other status.
		if !slices.Contains([]string{"True", "False", "Unknown"}, c.Status) {
			return "", fmt.Errorf("condition %q: the status must be True, False or Unknown, not %q", c.Type, c.Status)
		}
		conditions = append(conditions, keyedItem{c.Type, []field{textField("status", c.Status), textField("reason", c.Reason), textField("message", c.Message)}})
	}
	return edit(text, func(e editor) error {
		return cmp.Or(gateList.put(e, gates), conditionList.put(e, conditions), gateList.remove(e, r.RemoveGates), conditionList.remove(e, r.RemoveConditions))
	})
}

// keyedItem is the wanted fields of one item of a keyedList.
type keyedItem struct {
	id     string
	fields []field
}

func (l keyedList) put(e editor, wanted []keyedItem) error {
	if len(wanted) == 0 {
		return nil
	}
	items, err := e.items(l.path)
	if err != nil {
		return err
	}
	list, places := &yaml.Node{Kind: yaml.SequenceNode, Content: slices.Clone(items)}, map[string][]int{}
	for i, item := range items {
		id := yamlnode.Text(item, l.key)
		places[id] = append(places[id], i)
	}
	for _, w := range wanted {
		if w.id == "" {
			return errors.New("a condition type cannot be empty")
		}
		if places[w.id] == nil {
			places[w.id], list.Content = []int{len(list.Content)}, append(list.Content, nil)
		}
		for _, i := range places[w.id] {
			list.Content[i] = updated(list.Content[i], append([]field{textField(l.key, w.id)}, w.fields...)...)
		}
	}
	// Two edits, because in one an updated item could be taken for a new one.
	added := list.Content[len(items):]
	if list.Content = list.Content[:len(items)]; len(items) > 0 {
		err = e.file.Set(e.doc, l.path, list)
	}
	if err != nil || len(added) == 0 {
		return err
	}
	return e.setItems(l.path, slices.Concat(yamlnode.Items(e.file.Get(e.doc, l.path...)), added))
}

func (l keyedList) remove(e editor, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	items, err := e.items(l.path)
	unwanted := sets.New(ids...)
	kept := slices.DeleteFunc(slices.Clone(items), func(item *yaml.Node) bool { return unwanted.Has(yamlnode.Text(item, l.key)) })
	if len(kept) == len(items) {
		return err
	}
	return e.setItems(l.path, kept)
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
