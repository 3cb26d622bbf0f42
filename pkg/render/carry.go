package render

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/yamlnode"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// carryChanges splices into a Kptfile's text what functions changed between before and after.
// They saw the adapted Kptfile, so their output alone would lose the newer fields.
func carryChanges(text, before, after string) (string, error) {
	original, index, errOriginal := parseKptfile(text)
	was, _, errBefore := parseKptfile(before)
	is, _, errAfter := parseKptfile(after)
	if err := errors.Join(errOriginal, errBefore, errAfter); err != nil {
		return "", err
	}
	return yamledit.Set(text, index, nil, merged(original, was, is))
}

// merged returns original with the changes from before to after.
func merged(original, before, after *yaml.Node) *yaml.Node {
	switch {
	case original == nil || before == nil:
		return after
	case yamlnode.Equal(before, after):
		return original
	case yamlnode.IsMap(original) && yamlnode.IsMap(before) && yamlnode.IsMap(after):
		result := yaml.CopyYNode(original)
		deleteFields(result, func(key string) bool {
			return yamlnode.Lookup(before, key) != nil && yamlnode.Lookup(after, key) == nil
		})
		for _, key := range yamlnode.Keys(after) {
			if was, is := yamlnode.Lookup(before, key), yamlnode.Lookup(after, key); was == nil || !yamlnode.Equal(was, is) {
				setField(result, key, merged(yamlnode.Lookup(original, key), was, is))
			}
		}
		return result
	case len(yamlnode.Items(after)) > 0 && len(yamlnode.Items(original)) == len(yamlnode.Items(before)):
		return mergedList(original, before, after)
	default:
		return after
	}
}

// mergedList pairs elements by meaning, or by position when the list kept its length.
func mergedList(original, before, after *yaml.Node) *yaml.Node {
	result := yaml.CopyYNode(after)
	for i, element := range after.Content {
		if same := slices.IndexFunc(yamlnode.Items(before), func(was *yaml.Node) bool { return yamlnode.Equal(was, element) }); same >= 0 {
			result.Content[i] = original.Content[same]
		} else if len(yamlnode.Items(before)) == len(after.Content) {
			result.Content[i] = merged(original.Content[i], before.Content[i], element)
		}
	}
	return result
}
