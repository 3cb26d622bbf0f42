package mutate

import (
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
)

// marks are the words that a file must contain for the variant to change it, other than by a patch or an image.
var marks = []string{v1alpha1.InjectionAnnotation, v1alpha1.TemplateAnnotation, kpt.ContextName, "Namespace"}

// OnlyMarked empties the YAML files that have none of the marks, so that they are not parsed. It is for
// a caller that knows them to be valid, and asks only what a variant would change.
func OnlyMarked(files krm.Files) krm.Files {
	marked := files.Clone()
	for name, text := range files {
		if path.Base(name) != krm.KptfileName && kpt.IsYAML(name) && !kustomization.IsKustomization(name) &&
			!slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) }) {
			marked[name] = ""
		}
	}
	return marked
}
