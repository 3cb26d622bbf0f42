package mutate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// labelOwners is the value of NamespaceLabelsAnnotation: the keys that each variant has set.
type labelOwners map[string][]string

// labelNamespaces merges spec.namespaceLabels onto every Namespace of the package.
func (m *mutation) labelNamespaces() error {
	rules := mergeLayers(m.applied.Labels)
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
	owned := owners[m.applied.Variant]
	values, unwanted := chooseLabels(yamlnode.Lookup(r.node, "metadata", "labels"), owned, rules)
	if len(values)+len(unwanted) == 0 {
		return nil
	}
	set, removed, err := m.update(r, values, unwanted, "metadata", "labels")
	if err != nil {
		return err
	}
	for _, key := range set {
		m.note(r.path, "set the label %s=%s on %s", key, values[key], r)
	}
	for _, key := range removed {
		m.note(r.path, "removed the label %q from %s", key, r)
	}
	return m.recordLabels(r, owners, slices.Sorted(maps.Keys(values)))
}

// chooseLabels returns the labels that the variant is to own on a Namespace, and those to remove.
func chooseLabels(current *yaml.Node, owned []string, rules map[string]labelRule) (values map[string]string, unwanted []string) {
	values = map[string]string{}
	for key, rule := range rules {
		switch have := yamlnode.Lookup(current, key); {
		case rule.value == "":
			unwanted = append(unwanted, key)
		case have == nil || slices.Contains(owned, key) || (rule.overwrite && have.Value != rule.value):
			values[key] = rule.value
		}
	}
	for _, key := range owned {
		if _, ok := rules[key]; !ok {
			unwanted = append(unwanted, key)
		}
	}
	return values, unwanted
}

func (m *mutation) recordLabels(r *resource, owners labelOwners, keys []string) error {
	owners[m.applied.Variant] = keys
	if len(keys) == 0 {
		delete(owners, m.applied.Variant)
	}
	if len(owners) == 0 {
		return m.annotate(r, nil, v1alpha1.NamespaceLabelsAnnotation)
	}
	record, err := json.Marshal(owners)
	if err != nil {
		return err
	}
	return m.annotate(r, map[string]string{v1alpha1.NamespaceLabelsAnnotation: string(record)})
}
