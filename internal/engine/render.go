package engine

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// renderOnce runs the pipeline, and returns the result with its bookkeeping.
func (d *derivation) renderOnce(files krm.Files) (krm.Files, error) {
	hash := sha256.New()
	for _, name := range files.Paths() {
		fmt.Fprintf(hash, "%q %d %s", name, len(files[name]), files[name])
	}
	key := string(hash.Sum(nil))
	if d.renders[key] == nil {
		rendered, err := d.Renderer.Render(files)
		if err != nil {
			return nil, err
		}
		d.renders[key] = rendered
	}
	return d.renders[key], nil
}

// render returns the content that writing files would leave.
func (d *derivation) render(files krm.Files) (krm.Files, error) {
	rendered, err := d.renderOnce(files)
	if err == nil && d.mayChangeGenerated(files) {
		var mutated mutate.Result
		if mutated, err = d.mutate(rendered); err != nil && !isUnreadSource(err) {
			err = nil // Today's spec need not fit an old package.
		} else if err == nil && changesGenerated(files, rendered, mutated) {
			rendered, err = d.renderOnce(mutated.WithBookkeeping)
		}
	}
	if err != nil {
		return nil, err
	}
	return withoutBookkeeping(rendered)
}

// mayChangeGenerated reports whether the pipeline may generate a Namespace to label or a point to inject into.
func (d *derivation) mayChangeGenerated(files krm.Files) bool {
	mutates, mentionsPoint := false, false
	for name, text := range files {
		mutates = mutates || (path.Base(name) == krm.KptfileName && strings.Contains(text, "mutators"))
		points := slices.DeleteFunc(documentsNaming(files, name, v1alpha1.InjectionAnnotation), func(doc *document.Document) bool {
			return doc.Annotation(v1alpha1.InjectionAnnotation) == ""
		})
		// A function's script or config can name the annotation without having it.
		mentionsPoint = mentionsPoint || (kpt.IsYAML(name) && strings.Count(text, v1alpha1.InjectionAnnotation) > len(points))
	}
	return mutates && (mentionsPoint || len(d.Variant.Spec.NamespaceLabels) > 0)
}

// changesGenerated reports whether the variant changes a resource that only the render made.
// Any other change that is left after a render is one that the pipeline undoes.
func changesGenerated(written, rendered krm.Files, mutated mutate.Result) bool {
	if len(mutated.Changes) == 0 {
		return false
	}
	generated := map[string]bool{}
	for _, change := range merge.Differences(written, rendered) {
		if isAddedResource(change) {
			generated[change.File+change.Document.CurrentID()] = true
			if change.Document.Annotation(v1alpha1.InjectionAnnotation) != "" {
				return true // Even an unfilled point needs its condition and gate.
			}
		}
	}
	return slices.ContainsFunc(merge.Differences(rendered, mutated.Files), func(change merge.Difference) bool {
		return change.Document != nil && generated[change.File+change.Document.CurrentID()]
	})
}

func isAddedResource(change merge.Difference) bool {
	return change.Aspect == merge.OfValue && change.Document != nil && len(change.Path) == 0 && change.Before == nil
}
