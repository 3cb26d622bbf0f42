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

// marks are the words of which a resource has one if any change but a patch or an image can concern it.
var marks = []string{v1alpha1.InjectionAnnotation, v1alpha1.TemplateAnnotation, kpt.ContextName, "Namespace"}

// OnlyMarked empties the resource files that only patches and images can concern. A caller that knows
// them to be sound, and asks only what a variant would change, is spared their parse.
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
