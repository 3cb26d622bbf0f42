package mutate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// signsOfInterest are in every file that a variant with no templates or label layers can change.
// A backslash could hide any of the others in an escape.
var signsOfInterest = []string{v1alpha1.InjectionAnnotation, kpt.ContextName, v1alpha1.GroupVersion.Group + "/", `\`}

// ApplyToParsed is Apply for a package whose files are known to parse. It is several times
// faster, because it does not read the files that the variant cannot change.
//
// Deprecated: it guesses from a file's text what the variant can change. Use Apply.
func ApplyToParsed(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	if readsEveryFile(variant) {
		return Apply(files, variant, sources)
	}
	narrowed, hidden := narrow(files)
	result, err := Apply(narrowed, variant, sources)
	if err != nil {
		return Result{}, err
	}
	for _, name := range hidden {
		result.Files[name], result.WithBookkeeping[name] = files[name], files[name]
	}
	return result, krm.CheckLimits(result.Files)
}

// SurvivedRender reports, without parsing, that a render touched no file that the variant reads,
// so that applying it again would change nothing. False means only that it may.
//
// Deprecated: it guesses from a file's text what the variant reads. Use Apply on the rendered package.
func SurvivedRender(applied, rendered krm.Files, variant *v1alpha1.PackageVariant) bool {
	if readsEveryFile(variant) {
		return false
	}
	before, _ := narrow(applied)
	after, _ := narrow(rendered)
	return maps.Equal(before, after)
}

func readsEveryFile(variant *v1alpha1.PackageVariant) bool {
	return len(variant.Spec.Resources)+len(variant.Spec.NamespaceLabels) > 0
}

// narrow empties the files of no interest, and names them. Their paths stay taken.
func narrow(files krm.Files) (narrowed krm.Files, hidden []string) {
	narrowed = files.Clone()
	for name, text := range files {
		interesting := slices.ContainsFunc(signsOfInterest, func(sign string) bool { return strings.Contains(text, sign) })
		if !interesting && path.Base(name) != krm.KptfileName && path.Base(name) != kpt.IgnoreFile {
			narrowed[name], hidden = "", append(hidden, name)
		}
	}
	return narrowed, hidden
}
