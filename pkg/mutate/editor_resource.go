package mutate

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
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

// isCore reports whether r has the given kind of the core API group.
func (r *resource) isCore(kind string) bool {
	return kpt.Group(r.node) == "" && r.kind() == kind
}

// String names the resource in messages.
func (r *resource) String() string {
	if namespace := r.namespace(); namespace != "" {
		return fmt.Sprintf("%s %q", r.kind(), namespace+"/"+r.name())
	}
	return fmt.Sprintf("%s %q", r.kind(), r.name())
}
