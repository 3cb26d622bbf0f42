package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// doneRender is the content that the pipeline made of some files.
type doneRender struct{ files, content krm.Files }

// renderOnce runs the pipeline, and returns the content that it leaves.
func (d *derivation) renderOnce(files krm.Files) (krm.Files, error) {
	for _, done := range d.renders {
		if maps.Equal(done.files, files) {
			return done.content, nil
		}
	}
	content, err := d.Renderer.Render(files)
	if err == nil {
		content, err = record.Content(content)
	}
	if err != nil {
		return nil, err
	}
	d.renders = append(d.renders, doneRender{files.Clone(), content})
	return content, nil
}

// render returns the content that writing a version would leave.
func (d *derivation) render(v version) (krm.Files, error) {
	files, err := d.withGenerated(v)
	if err != nil {
		return nil, err
	}
	rendered, err := d.renderOnce(files)
	return kustomization.Unlisted(rendered), err
}

// withGenerated returns the files to write for a version. The variant's labels and injections also go to what the
// pipeline generates, so such a resource is written beside the source. Nothing else passes through the pipeline twice.
func (d *derivation) withGenerated(v version) (krm.Files, error) {
	if d.Renderer == nil || !mayChangeGenerated(v) {
		return v.source, nil
	}
	rendered, err := d.renderOnce(v.source)
	if err != nil {
		return nil, err
	}
	files := v.source.Clone()
	for _, change := range merge.Differences(v.source, rendered) {
		if !isAddedResource(change) || !isPoint(change.Document) && (change.Document.GroupKind() != "|Namespace" || len(v.applied.Labels) == 0) {
			continue
		}
		if file, ok := document.Parse(change.File, files[change.File]); ok {
			file.Documents = append(file.Documents, change.Document)
			if files[change.File], err = file.String(); err != nil {
				return nil, err
			}
		}
	}
	if maps.Equal(files, v.source) {
		return v.source, nil
	}
	if files, _, err = enforce(files, v.applied); err != nil {
		return nil, err
	}
	// A function that generates whether or not its output is there would make a second copy.
	if again, err := d.renderOnce(files); err != nil || len(merge.Twins(again)) > len(merge.Twins(rendered)) {
		return v.source, err
	}
	return files, nil
}

// withGeneratedPoints adds the objects for the injection points that a version's pipeline generates.
func (d *derivation) withGeneratedPoints(v version) (mutate.Applied, error) {
	if d.Renderer == nil || len(v.applied.Injectors) == 0 || !mayGeneratePoints(v.source) {
		return v.applied, nil
	}
	rendered, err := d.renderOnce(v.source)
	if err != nil {
		return v.applied, err
	}
	found, err := d.resolve(rendered, v.applied)
	v.applied.Objects = found.Objects
	return v.applied, err
}

// mayChangeGenerated reports whether the pipeline may generate a Namespace to label or a point to inject into.
// It only spares a render: what is generated decides.
func mayChangeGenerated(v version) bool {
	return len(v.applied.Labels) > 0 && hasMutators(v.source) || mayGeneratePoints(v.source)
}

func mayGeneratePoints(files krm.Files) bool {
	for name, text := range files {
		// A function's script or config can name the annotation without having it.
		if named := strings.Count(text, v1alpha1.InjectionAnnotation); named > 0 && kpt.IsYAML(name) &&
			named > len(slices.DeleteFunc(document.Naming(files, name, ""), func(doc *document.Document) bool { return !isPoint(doc) })) {
			return hasMutators(files)
		}
	}
	return false
}

func isPoint(doc *document.Document) bool { return doc.Annotation(v1alpha1.InjectionAnnotation) != "" }

func isAddedResource(change merge.Difference) bool {
	return change.Aspect == merge.OfValue && change.Document != nil && len(change.Path) == 0 && change.Before == nil
}
