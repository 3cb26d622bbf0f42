package clone

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// scriptComment is a comment inside a value, as in a script.
var scriptComment = regexp.MustCompile(`(?m)(^|\s)#.*`)

// Context returns the root package's context, or nil.
func Context(files krm.Files) *document.Document {
	for _, name := range append([]string{kpt.ContextFile}, files.Paths()...) {
		if context := contextIn(files, name); context != nil && kpt.Scope(files, name) == "." {
			return context
		}
	}
	return nil
}

func contextIn(files krm.Files, name string) *document.Document {
	documents := document.Naming(files, name, kpt.ContextName)
	if at := slices.IndexFunc(documents, (*document.Document).IsContext); at >= 0 && !kpt.Ignored(files)[name] {
		return documents[at]
	}
	return nil
}

// Defaults returns the entries of the upstream's context that a clone into a deployment repository erases and should have.
//
// The key namespace is not among them. set-namespace prefers it to the package's name, so it would
// move the package to another namespace than Porch's own controller gives it.
func Defaults(upstream krm.Files) []yamlnode.Entry {
	return slices.DeleteFunc(yamlnode.Entries(yamlnode.Lookup(Context(upstream).Root(), "data")), func(e yamlnode.Entry) bool {
		return slices.Contains([]string{kpt.ContextNameKey, kpt.ContextPathKey, kpt.ContextNamespaceKey}, e.Key.Value)
	})
}

// RestoreDefaults puts the Defaults back into a clone, as strings, with their comments and in their order.
func RestoreDefaults(cloned, upstream krm.Files) (krm.Files, error) {
	defaults := Defaults(upstream)
	if len(defaults) == 0 {
		return cloned, nil
	}
	file, ok := document.Parse(kpt.ContextFile, cloned[kpt.ContextFile])
	if !ok || !slices.ContainsFunc(file.Documents, (*document.Document).IsContext) {
		return nil, fmt.Errorf("%s does not hold the package context", kpt.ContextFile)
	}
	root := file.Documents[slices.IndexFunc(file.Documents, (*document.Document).IsContext)].Root()
	for _, e := range defaults {
		if e.Value.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("upstream: %s: context key %q must hold text", Context(upstream).Path, e.Key.Value)
		}
		if e.Value.ShortTag() != yaml.NodeTagString || yamlnode.IsBareOldBool(e.Value) {
			e.Value.Tag, e.Value.Style, e.Value.Value = yaml.NodeTagString, yaml.DoubleQuotedStyle, yamlnode.Text(e.Value)
		}
		if key := e.Key.Value; yamlnode.Lookup(root, "data", key) == nil {
			yamlnode.Put(root, e.Value, "data", key)
			*yamlnode.Key(yamlnode.Lookup(root, "data"), key) = *e.Key
		}
	}
	restored := cloned.Clone()
	var err error
	restored[kpt.ContextFile], err = file.String()
	return restored, err
}

// SubpackageContexts returns the files with the context of a subpackage whose own functions read it.
// Any other stays deleted, as after Porch's clone: a function of the root that looks for the context would find two.
func SubpackageContexts(upstream krm.Files) (needed []string) {
	for _, name := range upstream.Paths() {
		if scope := kpt.Scope(upstream, name); scope != "." && contextIn(upstream, name) != nil && readsContext(upstream, scope, name) {
			needed = append(needed, name)
		}
	}
	return needed
}

// readsContext reports whether a subpackage's function has the context as its config, or has a config that names it.
func readsContext(files krm.Files, scope, contextFile string) bool {
	parsed, err := kptfile.Parse(files[path.Join(scope, krm.KptfileName)])
	if err != nil {
		return false // The render names the mistake.
	}
	var values []string
	for _, function := range slices.Concat(parsed.Mutators, parsed.Validators) {
		values = slices.AppendSeq(values, maps.Values(function.ConfigMap))
		if function.ConfigRef != nil {
			values = append(values, function.ConfigRef.Name)
		}
		config := path.Join(scope, function.ConfigPath)
		if config == contextFile {
			return true
		}
		roots, _ := yamledit.Parse(files[config]) // The render names a mistake here too.
		for _, root := range roots {
			yamlnode.Walk(root, func(n *yaml.Node) { values = append(values, n.Value) })
		}
	}
	return slices.ContainsFunc(values, func(value string) bool {
		return strings.Contains(scriptComment.ReplaceAllString(value, ""), kpt.ContextName)
	})
}

// Erases reports whether a gated clone of upstream lacks something: its own gates, or keys of its context.
func Erases(upstream krm.Files, deployment bool) bool {
	parsed, err := kptfile.Of(upstream)
	return err != nil || len(parsed.Gates) > 0 || deployment && len(Defaults(upstream))+len(SubpackageContexts(upstream)) > 0
}
