package kptfile

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// FunctionPrefix starts the name of every function that a variant adds.
const FunctionPrefix = "PackageVariant."

func functionName(variant, function string, index int) string {
	return fmt.Sprintf("%s%s.%s.%d", FunctionPrefix, variant, function, index)
}

// OwnedBy reports whether a function's name is `PackageVariant.<variant>.<name>.<index>`.
// A function's own name has no dots, so variant "a" owns none of the functions of "a.b".
func OwnedBy(functionName, variant string) bool {
	rest, found := strings.CutPrefix(functionName, FunctionPrefix+variant+".")
	_, index, _ := strings.Cut(rest, ".")
	return found && index != "" && strings.Trim(index, "0123456789") == ""
}

// functionNode writes fn under the given name, in kpt's order of keys.
func functionNode(fn v1alpha1.Function, name string) *yaml.Node {
	configRef := field{key: "configRef"}
	if ref := fn.ConfigRef; ref != nil {
		configRef.value = selectorNode(v1alpha1.Selector{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, Namespace: ref.Namespace})
	}
	return mapping(
		textField("image", fn.Image),
		textField("exec", fn.Exec),
		textField("tag", fn.Tag),
		textField("when", fn.When),
		textField("configPath", fn.ConfigPath),
		mapField("configMap", fn.ConfigMap),
		configRef,
		textField("name", name),
		selectorsField("selectors", fn.Selectors),
		selectorsField("exclude", fn.Exclude),
	)
}

func selectorsField(key string, selectors []v1alpha1.Selector) field {
	if len(selectors) == 0 {
		return field{key: key}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, s := range selectors {
		list.Content = append(list.Content, selectorNode(s))
	}
	return field{key, list}
}

func selectorNode(s v1alpha1.Selector) *yaml.Node {
	return mapping(
		textField("apiVersion", s.APIVersion),
		textField("kind", s.Kind),
		textField("name", s.Name),
		textField("namespace", s.Namespace),
		mapField("labels", s.Labels),
		mapField("annotations", s.Annotations),
	)
}
