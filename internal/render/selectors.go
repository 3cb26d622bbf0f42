package render

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// selects reports whether a function is given an item. An empty exclusion excludes nothing.
func (s *step) selects(item *function.Item) bool {
	return (len(s.Selectors) == 0 || slices.ContainsFunc(s.Selectors, func(selector v1alpha1.Selector) bool { return matches(selector, item) })) &&
		!slices.ContainsFunc(s.Exclude, func(selector v1alpha1.Selector) bool { return !isEmpty(selector) && matches(selector, item) })
}

func isEmpty(s v1alpha1.Selector) bool {
	return s.APIVersion+s.Kind+s.Name+s.Namespace == "" && len(s.Labels)+len(s.Annotations) == 0
}

func matches(s v1alpha1.Selector, item *function.Item) bool {
	allows := func(wanted, value string) bool { return wanted == "" || wanted == value }
	if !allows(s.Kind, item.Kind()) || !allows(s.Name, item.Name()) || !allows(s.Namespace, item.Namespace()) || !allows(s.APIVersion, item.APIVersion()) {
		return false
	}
	// A selector may name the annotation that holds a resource's path.
	return hasAll(item.Node, yaml.LabelsField, s.Labels) &&
		(len(s.Annotations) == 0 || hasAll(function.Input{Items: []*function.Item{item}}.Annotated()[0], yaml.AnnotationsField, s.Annotations))
}

func hasAll(resource *yaml.Node, field string, wanted map[string]string) bool {
	for key, value := range wanted {
		if have := yamlnode.Lookup(resource, yaml.MetadataField, field, key); have == nil || have.Value != value {
			return false
		}
	}
	return true
}

// withReturned puts what a function with selectors returned among the items that it did not see.
// Each keeps its place, and new ones come last.
func withReturned(all, selected, returned []*function.Item) []*function.Item {
	gone := make(map[*function.Item]bool, len(selected))
	for _, item := range selected {
		gone[item] = true
	}
	var added []*function.Item
	for _, item := range returned {
		if !gone[item] {
			added = append(added, item)
		}
		delete(gone, item)
	}
	return append(slices.DeleteFunc(all, func(item *function.Item) bool { return gone[item] }), added...)
}
