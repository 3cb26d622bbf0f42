package mutate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// RestoreContext puts back the upstream's context defaults, which Porch erases when it clones into
// a deployment repository, with their comments and in their order. It lists what it changed.
// It is for a first clone only: later, a missing key may be one that somebody removed.
//
// The key namespace is not restored. set-namespace prefers it to the package's name, so it would
// move the package to another namespace than Porch's own controller gives it.
func RestoreContext(cloned, upstream krm.Files) (krm.Files, []string, error) {
	defaults, err := contextDefaults(upstream)
	if err != nil {
		return nil, nil, fmt.Errorf("upstream: %w", err)
	}
	if len(defaults) == 0 {
		return cloned, nil, nil
	}
	e, err := newEditor(withContextsOnly(cloned))
	if err != nil {
		return nil, nil, err
	}
	context, err := e.findContext()
	if err == nil && context == nil {
		context, err = e.add(kpt.ContextStem, yaml.MustParse(kpt.EmptyContext).YNode())
	}
	if err != nil {
		return nil, nil, err
	}
	file, ok := document.Parse(context.path, e.files[context.path])
	if !ok {
		return nil, nil, fmt.Errorf("%s is not plain YAML, so the package context cannot be written to it", context.path)
	}
	root := file.Documents[slices.IndexFunc(file.Documents, (*document.Document).IsContext)].Root()
	for _, entry := range defaults {
		if key := entry.Key.Value; yamlnode.Lookup(root, "data", key) == nil {
			yamlnode.Put(root, entry.Value, "data", key)
			*yamlnode.Key(yamlnode.Lookup(root, "data"), key) = *entry.Key
			e.note(context.path, "restored the upstream's context key %q", key)
		}
	}
	restored := cloned.Clone()
	restored[context.path], err = file.String()
	return restored, e.changes, err
}

// withContextsOnly empties the files that hold no package context, to save parsing them. Their paths stay taken.
func withContextsOnly(files krm.Files) krm.Files {
	contexts := krm.Files{}
	for name, text := range files {
		if contexts[name] = ""; strings.Contains(text, kpt.ContextName) || path.Base(name) == kpt.IgnoreFile {
			contexts[name] = text
		}
	}
	return contexts
}

// contextDefaults returns the entries to restore, each value as a string.
func contextDefaults(upstream krm.Files) ([]yamlnode.Entry, error) {
	e, err := newEditor(withContextsOnly(upstream))
	if err != nil {
		return nil, err
	}
	data, err := e.contextData()
	if err != nil || len(data) == 0 {
		return nil, err
	}
	context, _ := e.findContext()
	entries := slices.DeleteFunc(yamlnode.Entries(yamlnode.Copy(yamlnode.Lookup(context.node, "data"))), func(e yamlnode.Entry) bool {
		return slices.Contains(reservedContextKeys, e.Key.Value) || e.Key.Value == kpt.ContextNamespaceKey
	})
	for _, e := range entries {
		if e.Value.ShortTag() != yaml.NodeTagString || yamlnode.IsBareOldBool(e.Value) {
			e.Value.Tag, e.Value.Style, e.Value.Value = yaml.NodeTagString, yaml.DoubleQuotedStyle, data[e.Key.Value]
		}
	}
	return entries, nil
}
