package mutate

import (
	"fmt"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// reservedContextKeys are the keys that Porch writes.
var reservedContextKeys = []string{kpt.ContextNameKey, kpt.ContextPathKey}

// editContext applies spec.packageContext. A key in both data and removeKeys is removed.
func (m *mutation) editContext() error {
	spec := m.applied.Context
	if spec == nil || len(spec.Data)+len(spec.RemoveKeys) == 0 {
		return nil
	}
	data := maps.Clone(spec.Data)
	for _, key := range spec.RemoveKeys {
		delete(data, key)
	}
	return m.updateContext(data, spec.RemoveKeys)
}

// updateContext edits the package context, which it creates if there is a key to set.
func (e *editor) updateContext(data map[string]string, unwanted []string) error {
	context, err := e.findContext()
	if err == nil && context == nil && len(data) > 0 {
		context, err = e.add(kpt.ContextStem, yaml.MustParse(kpt.EmptyContext).YNode())
	}
	if context == nil {
		return err
	}
	set, removed, err := e.update(context, data, unwanted, "data")
	for _, key := range set {
		e.note(context.path, "set context key %q", key)
	}
	for _, key := range removed {
		e.note(context.path, "removed context key %q", key)
	}
	return err
}

// contextData returns the keys of the package context. The map is never nil.
func (e *editor) contextData() (map[string]string, error) {
	data := map[string]string{}
	context, err := e.findContext()
	if context == nil {
		return data, err
	}
	for _, f := range yamlnode.Entries(yamlnode.Lookup(context.node, "data")) {
		if yamlnode.Resolve(f.Value).Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s:%d: context key %q must hold text", context.path, f.Key.Line, f.Key.Value)
		}
		data[f.Key.Value] = yamlnode.Text(f.Value)
	}
	return data, nil
}

// findContext returns the package's own context ConfigMap, not a subpackage's, or nil.
func (e *editor) findContext() (*resource, error) {
	var found []*resource
	for _, r := range e.resources {
		if !r.isContext() || kpt.Scope(e.files, r.path) != "." {
			continue
		}
		if r.path == kpt.ContextFile {
			return r, nil
		}
		found = append(found, r)
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("%s and %s both hold the ConfigMap %s; keep one", found[0].path, found[1].path, kpt.ContextName)
	}
}

func (r *resource) isContext() bool {
	return r.isCore("ConfigMap") && r.name() == kpt.ContextName
}
