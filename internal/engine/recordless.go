package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Porch's own controller, and formats 1 and 2, left no record. Taking their packages over writes nothing,
// so what was applied is read off the package until its next change.

// looksCurrent is hasVariantsChanges for a package with no record.
func (d *derivation) looksCurrent(pkg *stored, live mutate.Result) (bool, error) {
	undone := cmp.Or(pkg.record.Format2.Undone, d.Variant.Status.Overridden)
	switch {
	case !live.Applied.Overlay.IsZero(), len(live.Changes) > 0 && (undone == "" || !pkg.undoes(undone, d)):
		return false, nil
	case pkg.Seen != nil && len(without(pkg.Seen.ContextKeys, contextKeys(d.Variant.Spec.PackageContext))) > 0:
		return false, nil
	case !d.InFolder || d.Renderer == nil:
		return true, nil
	case pkg.Seen != nil:
		return pkg.untouched(), nil
	}
	edited, err := d.hasUnrenderedEdits(pkg)
	return !edited, err
}

// undoes reports whether the variant's changes are those that the pipeline was last seen to undo.
func (s *stored) undoes(digest string, d *derivation) bool {
	files, err := record.Strip(s.Files)
	if err != nil {
		return false
	}
	result, err := d.mutate(files)
	return err == nil && krm.DigestOfChange(files, result.Files) == digest
}

// hasUnrenderedEdits is for a package in a folder that has no digest. It has some only if a render changes it and a
// second would change nothing more, so that the package of an earlier release stays as it is.
func (d *derivation) hasUnrenderedEdits(pkg *stored) (bool, error) {
	once, err := d.renderOnce(pkg.content)
	if errors.Is(err, ErrPipeline) {
		d.note("the package does not render as it stands: " + err.Error())
		return false, nil
	}
	if err != nil || same(pkg.content, once) {
		return false, err
	}
	if twice, err := d.renderOnce(once); err != nil || !same(once, twice) {
		return false, ignoring(err, ErrPipeline)
	}
	edits, err := d.edits(pkg)
	return len(edits) > 0, ignoring(err, ErrBaseNotFound, errNoBaseRender)
}

// keepsUpstreamsNamespace reports whether a package has the context key that format version 1 restored.
// It counts as an edit, because taking it away would move the package to another namespace.
func (s *stored) keepsUpstreamsNamespace() bool {
	return s.record.Applied == nil && !s.isUnwritten() && yamlnode.Lookup(clone.Context(s.content).Root(), "data", kpt.ContextNamespaceKey) != nil
}

// lastApplied returns what the variant last applied to a package. Without a record, doubts name what has to be replaced
// whole although it may have been edited. upstream, if known, tells which points a variant further up has filled.
func (d *derivation) lastApplied(pkg *stored, upstream krm.Files) (applied mutate.Applied, doubts []string, err error) {
	if pkg.record.Applied != nil {
		return *pkg.record.Applied, nil, nil
	}
	live, err := pkg.live()
	if mutate.IsOfSource(err) {
		return applied, nil, err
	}
	replaced := pkg.record.Format2.Replaced
	for _, entry := range d.Variant.Status.Derived {
		replaced = append(slices.Clip(replaced), entry.Replaced...)
	}
	in := inference{derivation: d, pkg: pkg, now: live.Applied, applied: mutate.Applied{Variant: d.Variant.Name}}
	in.pipeline()
	in.context(slices.DeleteFunc(slices.Clone(replaced), func(key string) bool { return strings.Contains(key, ":") }))
	for _, name := range pkg.content.Paths() {
		for _, doc := range document.Naming(pkg.content, name, "kpt.dev/") {
			in.labels(doc, replaced)
			if err := errors.Join(in.injection(doc, upstream), in.templated(doc)); err != nil {
				return applied, nil, err
			}
		}
	}
	return in.applied, in.doubts, nil
}

// inference reads what was applied off a package. now is what the variant would apply to it today.
type inference struct {
	*derivation
	pkg          *stored
	now, applied mutate.Applied
	doubts       []string
}

func (in *inference) pipeline() {
	was := &v1alpha1.Pipeline{}
	own := func(functions []v1alpha1.Function) (owned []v1alpha1.Function) {
		for i, function := range functions {
			if !kptfile.OwnedBy(function.Name, in.Variant.Name) {
				continue
			}
			if i > len(owned) {
				was.Position = v1alpha1.Append
			}
			parts := strings.Split(function.Name, ".")
			function.Name = parts[len(parts)-2]
			owned = append(owned, function)
		}
		return owned
	}
	was.Mutators, was.Validators = own(in.pkg.kptfile.Mutators), own(in.pkg.kptfile.Validators)
	in.applied.Pipeline = was
}

func (in *inference) context(replaced []string) {
	keys := append(replaced, contextKeys(in.Variant.Spec.PackageContext)...)
	if in.pkg.Seen != nil {
		keys = append(keys, in.pkg.Seen.ContextKeys...)
	}
	was, context := &v1alpha1.PackageContext{Data: map[string]string{}}, clone.Context(in.pkg.content).Root()
	for _, key := range keys {
		if value := yamlnode.Lookup(context, "data", key); value != nil {
			was.Data[key] = yamlnode.Text(value)
		} else {
			was.RemoveKeys = append(was.RemoveKeys, key)
		}
	}
	in.applied.Context = was
}

// withErasedDefaults allows for Porch's clone, which erases every default. If one is there, the others were removed by a person.
func withErasedDefaults(applied mutate.Applied, content, base krm.Files) mutate.Applied {
	context, was := clone.Context(content).Root(), *applied.Context
	for _, entry := range clone.Defaults(base) {
		switch key, value := entry.Key.Value, yamlnode.Lookup(context, "data", entry.Key.Value); {
		case value == nil:
			was.RemoveKeys = append(slices.Clip(was.RemoveKeys), key)
		case !slices.Contains(contextKeys(applied.Context), key) && yamlnode.Text(value) == yamlnode.Text(entry.Value):
			return applied
		}
	}
	applied.Context = &was
	return applied
}

func (in *inference) labels(doc *document.Document, replaced []string) {
	if doc.GroupKind() != "|Namespace" {
		return
	}
	labels := map[string]string{}
	for _, key := range labelOwners(doc)[in.Variant.Name] {
		labels[key] = yamlnode.Text(doc.Root(), "metadata", "labels", key)
	}
	var removed []string
	for _, entry := range replaced {
		if _, key, isLabel := strings.Cut(entry, ":"); isLabel {
			removed = append(removed, key)
		}
	}
	for _, layer := range in.now.Labels {
		removed = append(removed, slices.DeleteFunc(slices.Sorted(maps.Keys(layer.Labels)), func(key string) bool { return layer.Labels[key] != "" })...)
	}
	for _, key := range removed {
		if yamlnode.Lookup(doc.Root(), "metadata", "labels", key) == nil {
			labels[key] = ""
		}
	}
	if len(labels) > 0 {
		in.applied.Labels = append(in.applied.Labels, v1alpha1.LabelLayer{Labels: labels, Overwrite: true})
	}
}

func (in *inference) injection(point *document.Document, upstream krm.Files) error {
	source := point.Annotation(v1alpha1.InjectedAnnotation)
	isOurs := slices.ContainsFunc(in.Variant.Spec.Injectors, func(i v1alpha1.Injector) bool { return i.Name == source })
	// Without the upstream, or if it has the point filled, the data may be that of a variant further up.
	if source == "" || !isPoint(point) || !isOurs && (upstream == nil || strings.Contains(upstream[point.Path], v1alpha1.InjectedAnnotation)) {
		return nil
	}
	ref := v1alpha1.ObjectReference{APIVersion: yamlnode.Text(point.Root(), "apiVersion"), Kind: point.Kind(), Name: source}
	id := point.OriginID()
	target := cmp.Or(point.Annotation(kpt.InjectionPoint), id[strings.LastIndex(id, "|")+1:])
	in.applied.Injectors = append(in.applied.Injectors, v1alpha1.Injector{Name: source, Kind: &ref.Kind, Target: target})
	stored, err := mutate.NewObject(ref, point.Root())
	if err != nil {
		stored = mutate.Object{ObjectReference: ref, Empty: true} // A function or a person has made it unfit to inject.
	}
	var live mutate.Object
	if isOurs {
		if live, err = mutate.ReadObject(in.Sources, ref); err != nil {
			return err
		}
	}
	recorded := point.Annotation(v1alpha1.DigestAnnotation)
	was := func(object mutate.Object) bool {
		value, err := object.Value()
		return err == nil && krm.DigestNode(value) == recorded
	}
	switch {
	case was(live):
		stored = live
	case was(stored), isOurs && live.Content == "", live.Content == stored.Content:
	case recorded != "" || in.pkg.Seen != nil && !in.pkg.untouched():
		in.doubt(point)
	}
	stored.Gone = isOurs && live.Content == "" && stored.Content != ""
	in.applied.Objects = append(in.applied.Objects, stored)
	return nil
}

func (in *inference) templated(doc *document.Document) error {
	entry, isOurs := strings.CutPrefix(doc.Annotation(v1alpha1.TemplateAnnotation), in.Variant.Name+"/")
	if !isOurs {
		return nil
	}
	recorded, stored := doc.Annotation(v1alpha1.DigestAnnotation), yamlnode.Copy(doc.Root())
	for _, key := range []string{v1alpha1.TemplateAnnotation, v1alpha1.DigestAnnotation} {
		yamlnode.Put(stored, nil, "metadata", "annotations", key)
	}
	if yamlnode.IsEmpty(yamlnode.Lookup(stored, "metadata", "annotations")) {
		yamlnode.Put(stored, nil, "metadata", "annotations")
	}
	candidates := []*yaml.Node{stored}
	for _, product := range in.now.Resources {
		if roots, err := yamledit.Parse(product.YAML); err == nil && product.Entry == entry {
			// Most functions change only the metadata.
			unnamed := yamlnode.Copy(stored)
			yamlnode.Put(unnamed, yamlnode.Lookup(roots[0], "metadata"), "metadata")
			candidates = append(candidates, roots[0], unnamed)
		}
	}
	at := slices.IndexFunc(candidates, func(n *yaml.Node) bool { return krm.DigestNode(n) == recorded })
	if at < 0 && recorded != "" {
		in.doubt(doc)
	}
	text, err := yamledit.AppendDocument("", candidates[max(at, 0)])
	if resource := (mutate.Templated{Entry: entry, YAML: text}); !slices.Contains(in.applied.Resources, resource) {
		in.applied.Resources = append(in.applied.Resources, resource)
	}
	return err
}

func (in *inference) doubt(doc *document.Document) {
	in.doubts = append(in.doubts, fmt.Sprintf("%s: %s: replaced whole, because its source has changed and the package has no record of what it held; check that it had no edit", doc.Path, doc))
}
