package main

import (
	"fmt"
	"os"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// labelValue is the schema of a selector's label. An API server drops a null before it validates,
// and the selector then matches more. A null that has a default gets that instead, which the rule refuses.
const labelValue = `default: (no value)
type: string
x-kubernetes-validations:
- message: has no value; write "" to select an empty one
  rule: self != '(no value)'
`

// requireLabelValues makes a CRD refuse a selector's label that has no value.
// No marker can do this, since it would have to be on the values of Kubernetes' own type.
func requireLabelValues(crdFile string) error {
	text, err := os.ReadFile(crdFile)
	if err != nil {
		return err
	}
	edited, err := yamledit.Edit(string(text), func(f *yamledit.File) error {
		for _, path := range labelMaps(f.Get(0), nil) {
			if err := f.Set(0, append(path, "additionalProperties"), yaml.MustParse(labelValue).YNode()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return os.WriteFile(crdFile, []byte(edited), 0o666)
}

// labelMaps returns the paths of the maps by which label selectors and functions' selectors match.
func labelMaps(node *yaml.Node, path []string) (found [][]string) {
	above := func(steps int) string { return path[max(len(path)-1-steps, 0)] }
	if yamlnode.Lookup(node, "additionalProperties") != nil && (above(0) == "matchLabels" || above(3) == "selectors" || above(3) == "exclude") {
		return [][]string{path}
	}
	for _, e := range yamlnode.Entries(node) {
		found = append(found, labelMaps(e.Value, slices.Concat(path, []string{e.Key.Value}))...)
	}
	for i, item := range yamlnode.Items(node) {
		found = append(found, labelMaps(item, slices.Concat(path, []string{fmt.Sprint(i)}))...)
	}
	return found
}
