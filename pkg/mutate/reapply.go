package mutate

import (
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// signsOfInterest are in every file that a variant with no templates or label layers can change.
// A backslash could hide any of the others in an escape.
var signsOfInterest = []string{v1alpha1.InjectionAnnotation, contextName, v1alpha1.GroupVersion.Group + "/", `\`}

// ApplyToParsed is Apply for a package whose files are known to parse. It is several times
// faster, because it does not read the files that the variant cannot change.
func ApplyToParsed(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	if len(variant.Spec.Resources)+len(variant.Spec.NamespaceLabels) > 0 {
		return Apply(files, variant, sources)
	}
	narrowed := files.Clone()
	var hidden []string
	for name, text := range files {
		interesting := slices.ContainsFunc(signsOfInterest, func(sign string) bool { return strings.Contains(text, sign) })
		if !interesting && path.Base(name) != krm.KptfileName {
			narrowed[name], hidden = "", append(hidden, name)
		}
	}
	result, err := Apply(narrowed, variant, sources)
	if err != nil {
		return Result{}, err
	}
	for _, name := range hidden {
		result.Files[name], result.WithBookkeeping[name] = files[name], files[name]
	}
	return result, krm.CheckLimits(result.Files)
}
