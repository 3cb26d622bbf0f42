package builtin

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// set-namespace before v0.3 follows kustomize: every resource that is not known to be
// cluster-scoped gets the namespace, local config included, and so do the fields that the config lists.

type namespaceFieldsConfig struct {
	Namespace string        `yaml:"namespace"`
	Fields    types.FsSlice `yaml:"additionalNamespaceFields"`
	// FieldSpecs is the former name of Fields.
	FieldSpecs types.FsSlice `yaml:"fieldSpecs"`
}

// setNamespaceV1 moves the subjects named default.
func setNamespaceV1(in function.Input) error { return setNamespaceFields(in, nil) }

// setNamespaceV2 also moves the subjects that are ServiceAccounts of the package.
func setNamespaceV2(in function.Input) error {
	accounts := map[string]bool{}
	for _, item := range in.Items {
		if item.Kind() == "ServiceAccount" {
			accounts[item.Name()] = true
		}
	}
	return setNamespaceFields(in, accounts)
}

func setNamespaceFields(in function.Input, accounts map[string]bool) error {
	plain, err := isConfigMap(in.Config, "SetNamespace", "SetNamespaceConfig")
	config := namespaceFieldsConfig{Namespace: yamlnode.Text(in.Config, "data", "namespace")}
	if err == nil && !plain {
		err = in.Config.Decode(&config)
	}
	if err != nil {
		return err
	}
	if config.Namespace == "" {
		return errors.New("the config has no namespace")
	}
	return each(in.Items, func(item *function.Item) error {
		places := references(item, nil)
		if !resid.GvkFromNode(yaml.NewRNode(item.Node)).IsClusterScoped() {
			places = append(places, ownPlace(item))
		}
		for _, subject := range yamlnode.Items(yamlnode.Lookup(item.Node, "subjects")) {
			name := yamlnode.Text(subject, yaml.NameField)
			if slices.Contains(bindingKinds, item.Kind()) && (name == "default" || accounts[name] && yamlnode.Text(subject, yaml.KindField) == "ServiceAccount") {
				places = append(places, place{item, subject, yaml.NamespaceField})
			}
		}
		for _, p := range places {
			if err := putText(p.holder, config.Namespace, p.key); err != nil {
				return err
			}
		}
		return visitFields(item, slices.Concat(config.Fields, config.FieldSpecs), yaml.ScalarNode, func(node *yaml.Node) error {
			if node.Kind != yaml.ScalarNode {
				return fmt.Errorf("line %d: a field that the config lists is not text", node.Line)
			}
			setText(node, config.Namespace)
			return nil
		})
	})
}
