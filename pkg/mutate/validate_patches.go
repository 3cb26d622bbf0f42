package mutate

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/patch"
)

func validatePatches(at *field.Path, patches []v1alpha1.Patch) (errs field.ErrorList) {
	for i, entry := range patches {
		at := at.Index(i)
		switch hasText := strings.TrimSpace(entry.Patch) != ""; {
		case hasText && entry.ConfigMapRef != nil:
			errs = append(errs, field.Forbidden(at.Child("configMapRef"), "give either patch or configMapRef, not both"))
		case !hasText && entry.ConfigMapRef == nil:
			errs = append(errs, field.Required(at.Child("patch"), "give either patch or configMapRef"))
		}
		if err := CheckPatch(entry.Patch, entry.Target); err != nil {
			errs = append(errs, field.Invalid(at.Child("patch"), field.OmitValueType{}, err.Error()))
		}
		if entry.Target != nil {
			if _, err := patch.NewSelector(entry.Target, nil); err != nil {
				errs = append(errs, field.Invalid(at.Child("target"), field.OmitValueType{}, err.Error()))
			}
		}
		errs = append(errs, validateKeyReference(at.Child("configMapRef"), entry.ConfigMapRef)...)
	}
	return errs
}

// CheckPatch says, with the line, why a text is no patch for a target, which may be nil.
func CheckPatch(text string, target *v1alpha1.PatchTarget) error {
	_, err := parsePatch(text, target)
	return err
}

func validateImages(at *field.Path, images []v1alpha1.Image) (errs field.ErrorList) {
	for i, image := range images {
		if _, err := patch.NewImageSetter(image); err != nil {
			errs = append(errs, field.Invalid(at.Index(i), image.Name, err.Error()))
		}
	}
	return errs
}
