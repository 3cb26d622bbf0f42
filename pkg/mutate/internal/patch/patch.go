// Package patch gives kustomize's results for patches and images, one resource at a time.
// It never modifies a resource, and what it returns keeps the nodes of all that is unchanged.
package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/kustomize/kyaml/yaml/walk"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// IsOperation tells an operation of JSON 6902 from a strategic merge patch.
func IsOperation(part *yaml.Node) bool {
	return yamlnode.Lookup(part, "kind") == nil && (yamlnode.Lookup(part, "op") != nil || yamlnode.Lookup(part, "path") != nil)
}

// Checker returns a check for the parts of one patch, to be called on each in order.
func Checker(hasTarget bool) func(part *yaml.Node) error {
	var first *yaml.Node
	return func(part *yaml.Node) error {
		if first == nil {
			first = part
		}
		var problem string
		switch id := ID(part); {
		case !yamlnode.IsMap(part):
			problem = "neither a strategic merge patch nor a JSON 6902 operation"
		case IsOperation(part) != IsOperation(first):
			problem = "one patch cannot have both resources and JSON 6902 operations"
		case IsOperation(part) && !hasTarget:
			problem = "a JSON 6902 patch needs a target"
		case IsOperation(part):
			problem = checkOperation(part)
		case hasTarget && part != first:
			problem = "a patch with a target can have only one document"
		case !hasTarget && (id.Version == "" || id.Kind == "" || id.Name == ""):
			problem = "a patch without a target needs apiVersion, kind and metadata.name"
		}
		if problem != "" {
			return fmt.Errorf("line %d: %s", part.Line, problem)
		}
		return nil
	}
}

func checkOperation(operation *yaml.Node) string {
	op := yamlnode.Text(operation, "op")
	needs, known := map[string]string{"add": "value", "replace": "value", "test": "value", "move": "from", "copy": "from", "remove": "path"}[op]
	switch path := yamlnode.Text(operation, "path"); {
	case !known:
		return "op must be add, remove, replace, move, copy or test"
	case !strings.HasPrefix(path, "/"):
		return "path must start with /"
	case !slices.Contains(yamlnode.Keys(operation), needs):
		return op + " needs " + needs
	}
	return ""
}

// Operate returns a resource after the operations of a JSON 6902 patch.
func Operate(resource *yaml.Node, operations []*yaml.Node) (_ *yaml.Node, err error) {
	defer recoverTo(&err)
	run := func(operations []*yaml.Node) (*yaml.Node, error) {
		text, err := yaml.NewRNode(&yaml.Node{Kind: yaml.SequenceNode, Content: operations}).MarshalJSON()
		if err != nil {
			return nil, err
		}
		out, err := patchjson6902.Filter{Patch: string(text)}.Filter([]*yaml.RNode{yaml.NewRNode(yamlnode.Bare(resource))})
		if err != nil {
			return nil, err
		}
		return withIntegers(byTags(out[0].YNode())), nil
	}
	before, err := run(nil)
	if err != nil {
		return nil, err
	}
	after, err := run(operations)
	if err != nil {
		return nil, err
	}
	return keepUnchanged(yamlnode.Copy(resource), before, after), nil
}

// Merge returns a resource after a strategic merge patch, or nil if that deletes it. crd is the schema from its CRD, or nil.
func Merge(resource, patch, crd *yaml.Node) (_ *yaml.Node, err error) {
	defer recoverTo(&err)
	patch = withIdentityOf(resource, byTags(patch)) // A strategic merge patch changes no identity.
	known, err := schemaOf(resource, crd)
	if err != nil {
		return nil, err
	}
	merged, err := walk.Walker{
		Sources:      []*yaml.RNode{yaml.NewRNode(byTags(resource)), yaml.NewRNode(yamlnode.Copy(patch))},
		Visitor:      merge2.Merger{},
		MergeOptions: yaml.MergeOptions{ListIncreaseDirection: yaml.MergeOptionsListPrepend},
		Schema:       known,
	}.Walk()
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ": node contents:") // They may be a Secret's.
		return nil, errors.New(cause)
	}
	if merged.IsNilOrEmpty() {
		return nil, nil
	}
	before, after := byTags(resource), byTags(merged.YNode())
	restoreUnnamed(known, before, patch, after)
	return keepUnchanged(yamlnode.Copy(resource), before, after), nil
}

// schemaOf returns the schema from a resource's CRD, or else that of a built-in kind, or nil.
func schemaOf(resource, crd *yaml.Node) (*openapi.ResourceSchema, error) {
	if crd == nil {
		return openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: yamlnode.Text(resource, "apiVersion"), Kind: yamlnode.Text(resource, "kind")}), nil
	}
	known, err := withMergeKeys(crd)
	if err != nil {
		return nil, fmt.Errorf("reading its CRD: %w", err)
	}
	return known, nil
}

// withMergeKeys says in kustomize's terms which lists of a CRD have keys.
func withMergeKeys(schema *yaml.Node) (*openapi.ResourceSchema, error) {
	schema = yamlnode.Bare(schema)
	yamlnode.Walk(schema, func(n *yaml.Node) {
		if key := yamlnode.Text(n, "x-kubernetes-list-map-keys", "0"); key != "" {
			yamlnode.Put(n, yamledit.String("merge"), "x-kubernetes-patch-strategy")
			yamlnode.Put(n, yamledit.String(key), "x-kubernetes-patch-merge-key")
		}
	})
	text, err := yaml.NewRNode(schema).MarshalJSON()
	if err != nil {
		return nil, err
	}
	parsed := &spec.Schema{}
	return &openapi.ResourceSchema{Schema: parsed}, json.Unmarshal(text, parsed)
}

// recoverTo keeps one variant's odd patch from ending the process: the libraries assume well-formed resources.
func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the patch does not fit: %v", cause)
	}
}
