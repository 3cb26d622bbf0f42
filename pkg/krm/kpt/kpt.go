// Package kpt holds the conventions of a kpt package that more than one part of the core follows.
package kpt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The package context.
const (
	ContextName = "kptfile.kpt.dev"
	ContextStem = "package-context"
	ContextFile = ContextStem + ".yaml"
	// ContextNameKey and ContextPathKey are the keys that Porch writes.
	ContextNameKey = "name"
	ContextPathKey = "package-path"
	// ContextNamespaceKey is the key that set-namespace prefers to the name.
	ContextNamespaceKey = "namespace"
	EmptyContext        = `apiVersion: v1
kind: ConfigMap
metadata:
  name: ` + ContextName + `
  annotations:
    config.kubernetes.io/local-config: "true"
`
)

// Other names in a package.
const (
	KptfileName = "Kptfile"
	// UpstreamIdentifier is kpt's record of a resource's identity at the clone: group|Kind|namespace|name.
	UpstreamIdentifier = "internal.kpt.dev/upstream-identifier"
	// InjectionPoint is our record of the name that a point had when it was filled.
	InjectionPoint = "config.porch.kpt.dev/injection-point"
	// InjectionCondition starts the type of each injection point's condition.
	InjectionCondition = "config.injection."
)

// IsYAML reports whether a file's name says that it is YAML.
func IsYAML(name string) bool {
	extension := path.Ext(name)
	return extension == ".yaml" || extension == ".yml" || path.Base(name) == KptfileName
}

// IsJSON reports whether a file's name says that it is JSON.
func IsJSON(name string) bool { return path.Ext(name) == ".json" }

// HasManifestExtension reports whether a file's name ends like those that kubectl reads from a folder.
func HasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// GroupVersion returns the two parts of a resource's apiVersion. The core group is "".
func GroupVersion(root *yaml.Node) (group, version string) {
	apiVersion := yamlnode.Text(root, yaml.APIVersionField)
	if group, version, found := strings.Cut(apiVersion, "/"); found {
		return group, version
	}
	return "", apiVersion
}

// Group returns a resource's API group.
func Group(root *yaml.Node) string {
	group, _ := GroupVersion(root)
	return group
}

// IsResource reports whether a document is KRM.
func IsResource(root *yaml.Node) bool {
	return yamlnode.Text(root, yaml.APIVersionField) != "" && yamlnode.Text(root, yaml.KindField) != ""
}

// NotText returns the entries of a ConfigMap's data that Kubernetes refuses, such as an unquoted 8080, true or no.
func NotText(configMap *yaml.Node) []yamlnode.Entry {
	return slices.DeleteFunc(yamlnode.Entries(yamlnode.Lookup(configMap, "data")), func(e yamlnode.Entry) bool {
		value := yamlnode.Resolve(e.Value)
		return value.Kind == yaml.ScalarNode && !yamlnode.IsBareOldBool(value) &&
			!slices.Contains([]string{yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool}, value.ShortTag())
	})
}

// CheckKptfileVersion refuses a Kptfile from before kpt.dev/v1, whose setters and functions
// are in fields that nothing reads any more.
func CheckKptfileVersion(name string, root *yaml.Node) error {
	if version := yamlnode.Text(root, yaml.APIVersionField); strings.HasPrefix(version, "kpt.dev/v1alpha") {
		return fmt.Errorf("%s:%d: apiVersion %s is no longer supported; migrate the package to kpt.dev/v1",
			name, yamlnode.Lookup(root, yaml.APIVersionField).Line, version)
	}
	return nil
}

// Scope returns the directory of the innermost Kptfile above a file: "." for the root package.
func Scope(files map[string]string, name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, found := files[path.Join(dir, KptfileName)]; found {
			return dir
		}
	}
	return "."
}
