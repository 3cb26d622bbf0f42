package mutate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// labelOwners is the value of NamespaceLabelsAnnotation: the keys that each variant has set.
type labelOwners map[string][]string

// labelNamespaces merges spec.namespaceLabels onto every Namespace of the package.
func (m *mutation) labelNamespaces() error {
	rules, err := m.mergeLayers()
	if err != nil {
		return err
	}
	for _, r := range m.resources {
		if !r.isCore("Namespace") {
			continue
		}
		if err := m.labelNamespace(r, rules); err != nil {
			return err
		}
	}
	return nil
}

func (m *mutation) labelNamespace(r *resource, rules map[string]labelRule) error {
	owners := labelOwners{}
	if recorded := r.annotation(v1alpha1.NamespaceLabelsAnnotation); recorded != "" {
		if err := json.Unmarshal([]byte(recorded), &owners); err != nil || owners == nil {
			return fmt.Errorf("%s: %s: the annotation %s is not a JSON object of lists; repair or remove it", r.path, r, v1alpha1.NamespaceLabelsAnnotation)
		}
	}
	owned := owners[m.variant.Name]
	keys := slices.AppendSeq(slices.Clone(owned), maps.Keys(rules))
	slices.Sort(keys)
	var nowOwned, unwanted []string
	for _, key := range slices.Compact(keys) {
		rule, current := rules[key], yamlnode.Lookup(r.node, "metadata", "labels", key)
		switch {
		case rule.value == "":
			if current != nil {
				unwanted = append(unwanted, key)
			}
		case current == nil || slices.Contains(owned, key) || (rule.overwrite && current.Value != rule.value):
			nowOwned = append(nowOwned, key)
			if err := m.setLabel(r, key, rule.value); err != nil {
				return err
			}
		}
	}
	// Removing last keeps the labels map, and its place in the file, when one label replaces another.
	for _, key := range unwanted {
		if err := m.unsetMetadata(r, "labels", key); err != nil {
			return err
		}
		m.note(r.path, "removed the label %q from %s", key, r)
	}
	if slices.Equal(owned, nowOwned) {
		return nil
	}
	return m.recordLabels(r, owners, nowOwned)
}

func (m *mutation) setLabel(r *resource, key, value string) error {
	before := m.files[r.path]
	if err := m.set(r, yamledit.String(value), "metadata", "labels", key); err != nil {
		return err
	}
	if m.files[r.path] != before {
		m.note(r.path, "set the label %s=%s on %s", key, value, r)
	}
	return nil
}

func (m *mutation) recordLabels(r *resource, owners labelOwners, keys []string) error {
	owners[m.variant.Name] = keys
	if len(keys) == 0 {
		delete(owners, m.variant.Name)
	}
	if len(owners) == 0 {
		return m.unsetMetadata(r, "annotations", v1alpha1.NamespaceLabelsAnnotation)
	}
	record, err := json.Marshal(owners)
	if err != nil {
		return err
	}
	return m.annotate(r, v1alpha1.NamespaceLabelsAnnotation, string(record))
}
