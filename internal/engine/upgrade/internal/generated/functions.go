package generated

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

var (
	setterReference = regexp.MustCompile(`\$\{([^}]*)\}`)
	// namespaceFields are the fields that set-namespace writes, by the kind that has them.
	namespaceFields = map[string][]string{
		"Namespace":                {"metadata", "name"},
		"APIService":               {"spec", "service", "namespace"},
		"CustomResourceDefinition": {"spec", "conversion", "webhook", "clientConfig", "service", "namespace"},
	}
)

// mutator is a function of a pipeline.
type mutator struct {
	node *yaml.Node
	// file is the resource at configPath, if any.
	file *yaml.Node
	// config is the function's configMap, or the data of file.
	config *yaml.Node
}

// effect returns what the function writes, or nil if that is not known.
func (f mutator) effect() effect {
	var writes effect
	switch merge.Program(f.node) {
	case "set-namespace":
		writes = f.setsNamespace
	case "set-labels":
		writes = f.setsEntry("labels")
	case "set-annotations":
		writes = f.setsEntry("annotations")
	case "apply-setters":
		writes = f.appliesSetter
	case "apply-replacements":
		writes = f.replaces
	}
	if writes == nil || yamlnode.Lookup(f.node, "when") != nil {
		return nil
	}
	return func(doc *document.Document, at merge.Path, value *yaml.Node) bool {
		return writes(doc, at, value) && f.sees(doc)
	}
}

func (f mutator) sees(doc *document.Document) bool {
	matches := func(selector *yaml.Node) bool { return selects(selector, doc) }
	selectors := yamlnode.Items(yamlnode.Lookup(f.node, "selectors"))
	return (len(selectors) == 0 || slices.ContainsFunc(selectors, matches)) &&
		!slices.ContainsFunc(yamlnode.Items(yamlnode.Lookup(f.node, "exclude")), matches)
}

// selects reports whether doc has every field of a selector of kpt's or of kustomize's.
func selects(selector *yaml.Node, doc *document.Document) bool {
	apiVersion := yamlnode.Text(doc.Root(), "apiVersion")
	group, _, _ := strings.Cut(doc.GroupKind(), "|")
	has := map[string]string{
		"apiVersion": apiVersion, "group": group, "version": strings.TrimPrefix(apiVersion, group+"/"),
		"kind": doc.Kind(), "name": doc.Name(), "namespace": doc.Namespace(),
	}
	for _, key := range yamlnode.Keys(selector) {
		wanted := yamlnode.Lookup(selector, key)
		for _, entry := range yamlnode.Keys(wanted) {
			if yamlnode.Text(doc.Root(), "metadata", key, entry) != yamlnode.Text(wanted, entry) {
				return false
			}
		}
		if wanted.Value != "" && wanted.Value != has[key] {
			return false
		}
	}
	return true
}

func (f mutator) setsNamespace(doc *document.Document, at merge.Path, value *yaml.Node) bool {
	namespace := cmp.Or(yamlnode.Text(f.config, "namespace"), yamlnode.Text(f.file, "namespace"))
	if yamlnode.Text(f.file, "metadata", "name") == kpt.ContextName {
		namespace = yamlnode.Text(f.config, "name")
	}
	isSubject := strings.HasSuffix(doc.Kind(), "RoleBinding") && len(at) == 3 && at[0] == "subjects" && at[2] == "namespace"
	return namespace != "" && value.Value == namespace && doc.Annotation("config.kubernetes.io/local-config") != "true" &&
		(isSubject || slices.Equal(at, merge.Path{"metadata", "namespace"}) || slices.Equal(at, namespaceFields[doc.Kind()]))
}

// setsEntry recognises a label or annotation of the config, in metadata and in selectors.
func (f mutator) setsEntry(field string) effect {
	entries := cmp.Or(f.config, yamlnode.Lookup(f.file, field))
	return func(_ *document.Document, at merge.Path, value *yaml.Node) bool {
		wanted, parent := yamlnode.Lookup(entries, at.Last()), at[:len(at)-1].Last()
		inSelector := field == "labels" && (parent == "matchLabels" || parent == "selector")
		return wanted != nil && value.Kind == yaml.ScalarNode && value.Value == wanted.Value && (parent == field || inSelector)
	}
}

func (f mutator) appliesSetter(_ *document.Document, _ merge.Path, value *yaml.Node) bool {
	_, pattern, found := strings.Cut(value.LineComment, "kpt-set:")
	return found && value.Value == setterReference.ReplaceAllStringFunc(strings.TrimSpace(pattern), func(reference string) string {
		return cmp.Or(yamlnode.Text(f.config, setterReference.FindStringSubmatch(reference)[1]), reference)
	})
}

// replaces recognises a field that a replacement overwrites whole.
func (f mutator) replaces(doc *document.Document, at merge.Path, _ *yaml.Node) bool {
	for _, replacement := range yamlnode.Items(yamlnode.Lookup(f.file, "replacements")) {
		for _, target := range yamlnode.Items(yamlnode.Lookup(replacement, "targets")) {
			if yamlnode.Lookup(target, "reject") != nil || yamlnode.Lookup(target, "options", "delimiter") != nil || !selects(yamlnode.Lookup(target, "select"), doc) {
				continue
			}
			for _, fieldPath := range yamlnode.Items(yamlnode.Lookup(target, "fieldPaths")) {
				if slices.EqualFunc(at, utils.SmarterPathSplitter(fieldPath.Value, "."), sameStep) {
					return true
				}
			}
		}
	}
	return false
}

func sameStep(ours, kustomizes string) bool {
	_, err := strconv.Atoi(kustomizes)
	return ours == kustomizes || (err == nil && ours == "["+kustomizes+"]")
}
