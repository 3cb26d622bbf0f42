package mutate

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// resource is one KRM document of the package being edited.
type resource struct {
	path  string
	index int
	node  *yaml.Node
}

func (r *resource) apiVersion() string { return yamlnode.Text(r.node, "apiVersion") }
func (r *resource) kind() string       { return yamlnode.Text(r.node, "kind") }
func (r *resource) name() string       { return yamlnode.Text(r.node, "metadata", "name") }
func (r *resource) namespace() string  { return yamlnode.Text(r.node, "metadata", "namespace") }

func (r *resource) annotation(key string) string {
	return yamlnode.Text(r.node, "metadata", "annotations", key)
}

func (r *resource) groupVersion() (group, version string) {
	if group, version, ok := strings.Cut(r.apiVersion(), "/"); ok {
		return group, version
	}
	return "", r.apiVersion()
}

// isCore reports whether r has the given kind of the core API group.
func (r *resource) isCore(kind string) bool {
	group, _ := r.groupVersion()
	return group == "" && r.kind() == kind
}

// String names the resource in messages.
func (r *resource) String() string {
	if namespace := r.namespace(); namespace != "" {
		return fmt.Sprintf("%s %q", r.kind(), namespace+"/"+r.name())
	}
	return fmt.Sprintf("%s %q", r.kind(), r.name())
}
