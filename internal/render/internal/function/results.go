package function

import (
	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// ReadResults returns the results of a ResourceList, in their present form or, below `items`, their former one.
func ReadResults(resourceList *yaml.Node) fn.Results {
	list := yamlnode.Lookup(resourceList, "results")
	if yamlnode.IsMap(list) {
		list = yamlnode.Lookup(list, "items")
	}
	var results fn.Results
	for _, node := range yamlnode.Items(list) {
		result := &fn.Result{Message: yamlnode.Text(node, "message"), Severity: fn.Severity(yamlnode.Text(node, "severity"))}
		if ref := yamlnode.Lookup(node, "resourceRef"); yamlnode.IsMap(ref) {
			names := ref
			if metadata := yamlnode.Lookup(ref, yaml.MetadataField); metadata != nil {
				names = metadata
			}
			result.ResourceRef = &fn.ResourceRef{
				APIVersion: yamlnode.Text(ref, yaml.APIVersionField), Kind: yamlnode.Text(ref, yaml.KindField),
				Name: yamlnode.Text(names, yaml.NameField), Namespace: yamlnode.Text(names, yaml.NamespaceField),
			}
		}
		if field := yamlnode.Text(node, "field", "path"); field != "" {
			result.Field = &fn.Field{Path: field}
		}
		if file := yamlnode.Text(node, "file", "path"); file != "" {
			result.File = &fn.File{Path: file}
		}
		results = append(results, result)
	}
	return results
}
