package kpt

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// IsList tells a List or a RoleList from a resource of a kind such as AllowList, which has a name.
func IsList(root *yaml.Node) bool {
	kind := yamlnode.Text(root, "kind")
	return kind == "List" || strings.HasSuffix(kind, "List") && yamlnode.Lookup(root, "items") != nil && yamlnode.Text(root, "metadata", "name") == ""
}
