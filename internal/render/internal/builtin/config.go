package builtin

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// isConfigMap tells a ConfigMap from the function's own kind, by its present or former name, and refuses anything else.
func isConfigMap(config *yaml.Node, kinds ...string) (bool, error) {
	switch apiVersion, kind := yamlnode.Text(config, yaml.APIVersionField), yamlnode.Text(config, yaml.KindField); {
	case apiVersion == "v1" && kind == "ConfigMap":
		return true, nil
	case apiVersion == "fn.kpt.dev/v1alpha1" && slices.Contains(kinds, kind):
		return false, nil
	}
	return false, fmt.Errorf("the config must be a ConfigMap or a %s", kinds[0])
}

// dataOf returns the data of a config, as it is spelt.
func dataOf(config *yaml.Node) (map[string]string, error) {
	data := map[string]string{}
	for _, e := range yamlnode.Entries(yamlnode.Lookup(config, "data")) {
		if e.Value.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("the config's data.%s must be text; write a list as a string", e.Key.Value)
		}
		data[e.Key.Value] = e.Value.Value
	}
	return data, nil
}
