package engine

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Some of a variant's changes outlast their cause: a context key that has left the spec, injected
// data whose source is gone, a label that a layer removed. They are nobody's edit, and an upgrade keeps them.

// replaced returns Derivation.Replaced after the variant has turned before into after.
func (d *derivation) replaced(pkg *stored, before, after krm.Files) []string {
	keys := d.contextKeys()
	if pkg != nil && pkg.Derivation != nil {
		keys = append(keys, pkg.Derivation.Replaced...)
	}
	if len(d.Variant.Spec.NamespaceLabels) > 0 {
		for _, change := range merge.Differences(before, after) {
			isLabel := change.Document.GroupKind() == "|Namespace" && len(change.Path) == 3 && change.Path[1] == "labels"
			if key := change.Path.Last(); isLabel && change.Before != nil && !d.ownsLabel(change.Document, key) {
				keys = append(keys, labelKey(change.Document, key))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (d *derivation) contextKeys() []string {
	spec := d.Variant.Spec.PackageContext
	if spec == nil {
		return nil
	}
	return append(slices.Collect(maps.Keys(spec.Data)), spec.RemoveKeys...)
}

func (d *derivation) ownsLabel(namespace *document.Document, key string) bool {
	return slices.Contains(labelOwners(namespace)[d.Variant.Name], key)
}

// labelKey uses the name that a Namespace has upstream, since a function may rename it.
func labelKey(namespace *document.Document, key string) string {
	id := namespace.OriginID()
	return id[strings.LastIndex(id, "|")+1:] + ":" + key
}

// withLeftovers gives a fresh clone what the variant has left in pkg for good.
func (d *derivation) withLeftovers(cloned krm.Files, pkg *stored) (krm.Files, error) {
	var contextKeys, labels []string
	for _, key := range pkg.remembered().Replaced {
		if strings.Contains(key, ":") {
			labels = append(labels, key)
		} else {
			contextKeys = append(contextKeys, key)
		}
	}
	context := contextOf(pkg.Files)
	// Format version 1 restored this key, and taking it away would move the package to another namespace.
	if d.isDeployed(pkg) && yamlnode.Lookup(context, "data", kpt.ContextNamespaceKey) != nil {
		contextKeys = append(contextKeys, kpt.ContextNamespaceKey)
	}
	inSpec := d.contextKeys()
	contextKeys = slices.DeleteFunc(contextKeys, func(key string) bool { return slices.Contains(inSpec, key) })
	injected := injectedIn(pkg.Files)
	if len(contextKeys)+len(labels)+len(injected) == 0 {
		return cloned, nil
	}

	files := cloned.Clone()
	if contextOf(files) == nil && len(contextKeys) > 0 && context != nil && files[kpt.ContextFile] == "" {
		files[kpt.ContextFile] = kpt.EmptyContext
	}
	return files, editDocuments(files, func(doc *document.Document) {
		if doc.IsContext() && kpt.Scope(files, doc.Path) == "." {
			for _, key := range contextKeys {
				yamlnode.Put(doc.Root(), yamlnode.Copy(yamlnode.Lookup(context, "data", key)), "data", key)
			}
		}
		for _, key := range yamlnode.Keys(yamlnode.Lookup(doc.Root(), "metadata", "labels")) {
			if doc.GroupKind() == "|Namespace" && slices.Contains(labels, labelKey(doc, key)) {
				yamlnode.Put(doc.Root(), nil, "metadata", "labels", key)
			}
		}
		d.keepInjected(doc, injected[kpt.Scope(files, doc.Path)+doc.OriginID()])
	})
}

// keepInjected gives a point the data that it was last filled with, unless its source is still there.
func (d *derivation) keepInjected(point, filled *document.Document) {
	if filled == nil || point.Annotation(v1alpha1.InjectionAnnotation) == "" {
		return
	}
	source := filled.Annotation(v1alpha1.InjectedAnnotation)
	isOurs := slices.ContainsFunc(d.Variant.Spec.Injectors, func(i v1alpha1.Injector) bool { return i.Name == source })
	if !isOurs && point.Annotation(v1alpha1.InjectedAnnotation) != "" {
		return // A variant further upstream fills it.
	}
	if isOurs && d.Sources != nil {
		ref := v1alpha1.ObjectReference{APIVersion: yamlnode.Text(point.Root(), "apiVersion"), Kind: point.Kind(), Name: source}
		// The mutations that follow report a read that fails.
		if object, err := d.Sources.Get(ref); err != nil || (object != nil && !yamlnode.IsNull(yamlnode.Lookup(object.YNode(), injectedField(point)))) {
			return
		}
	}
	point.Take(filled, injectedField(point))
	for _, key := range []string{v1alpha1.DigestAnnotation, kpt.InjectionPoint, v1alpha1.InjectedAnnotation} {
		point.Take(filled, "metadata", "annotations", key)
	}
}

func injectedField(point *document.Document) string {
	if point.GroupKind() == "|ConfigMap" {
		return "data"
	}
	return "spec"
}

// injectedIn returns the filled points by their package and upstream identity.
func injectedIn(files krm.Files) map[string]*document.Document {
	filled := map[string]*document.Document{}
	for name := range files {
		for _, doc := range documentsNaming(files, name, v1alpha1.InjectedAnnotation) {
			if doc.Annotation(v1alpha1.InjectedAnnotation) != "" {
				filled[kpt.Scope(files, name)+doc.OriginID()] = doc
			}
		}
	}
	return filled
}

// contextOf returns the root package's context, or nil.
func contextOf(files krm.Files) *yaml.Node {
	for _, name := range append([]string{kpt.ContextFile}, files.Paths()...) {
		documents := documentsNaming(files, name, kpt.ContextName)
		if at := slices.IndexFunc(documents, (*document.Document).IsContext); at >= 0 && kpt.Scope(files, name) == "." {
			return documents[at].Root()
		}
	}
	return nil
}

// editDocuments passes each YAML document of files to edit. What it leaves alone keeps its bytes.
func editDocuments(files krm.Files, edit func(*document.Document)) error {
	for _, name := range files.Paths() {
		file, ok := document.Parse(name, files[name])
		if !ok {
			continue
		}
		for _, doc := range file.Documents {
			edit(doc)
		}
		text, err := file.String()
		if err != nil {
			return err
		}
		files[name] = text
	}
	return nil
}
