package mutate

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
)

// validateContext allows keys that a real ConfigMap could not have: the context is never applied.
func validateContext(at *field.Path, context *v1alpha1.PackageContext) field.ErrorList {
	if context == nil {
		return nil
	}
	const reserved = "Porch sets this key itself"
	var errs field.ErrorList
	if _, ok := context.Data[""]; ok {
		errs = append(errs, field.Invalid(at.Child("data"), "", "a key must not be empty"))
	}
	for _, key := range reservedContextKeys {
		if _, ok := context.Data[key]; ok {
			errs = append(errs, field.Forbidden(at.Child("data").Key(key), reserved))
		}
		if i := slices.Index(context.RemoveKeys, key); i >= 0 {
			errs = append(errs, field.Invalid(at.Child("removeKeys").Index(i), key, reserved))
		}
	}
	return errs
}

func validateInjectors(at *field.Path, injectors []v1alpha1.Injector) field.ErrorList {
	var errs field.ErrorList
	for i, injector := range injectors {
		errs = append(errs, validateName(at.Index(i).Child("name"), injector.Name, content.IsPathSegmentName)...)
	}
	return errs
}

func validateResources(at *field.Path, entries []v1alpha1.ResourceTemplate) field.ErrorList {
	var errs field.ErrorList
	seen := map[string]bool{}
	for i, entry := range entries {
		at := at.Index(i)
		errs = append(errs, validateName(at.Child("name"), entry.Name, validation.IsValidLabelValue)...)
		if seen[entry.Name] && entry.Name != "" {
			errs = append(errs, field.Duplicate(at.Child("name"), entry.Name))
		}
		seen[entry.Name] = true
		if entry.Template != "" && entry.ConfigMapRef != nil {
			errs = append(errs, field.Forbidden(at.Child("configMapRef"), "give either template or configMapRef, not both"))
		}
		if err := CheckTemplate(entry.Template); err != nil {
			errs = append(errs, field.Invalid(at.Child("template"), field.OmitValueType{}, err.Error()))
		}
		errs = append(errs, validateKeyReference(at.Child("configMapRef"), entry.ConfigMapRef)...)
	}
	return errs
}

// CheckTemplate says, with the line, why a text is no template of resources.
func CheckTemplate(text string) error {
	_, err := template.Parse(text)
	return err
}

func validateLayers(at *field.Path, layers []v1alpha1.LabelLayer) field.ErrorList {
	var errs field.ErrorList
	for i, layer := range layers {
		at := at.Index(i)
		if len(layer.Labels) > 0 && layer.ConfigMapRef != nil {
			errs = append(errs, field.Forbidden(at.Child("configMapRef"), "give either labels or configMapRef, not both"))
		}
		for _, key := range slices.Sorted(maps.Keys(layer.Labels)) {
			if err := checkLabel(key, layer.Labels[key]); err != nil {
				errs = append(errs, field.Invalid(at.Child("labels").Key(key), layer.Labels[key], err.Error()))
			}
		}
		errs = append(errs, validateKeyReference(at.Child("configMapRef"), layer.ConfigMapRef)...)
	}
	return errs
}

func validateKeyReference(at *field.Path, ref *v1alpha1.ConfigMapKeyReference) field.ErrorList {
	if ref == nil {
		return nil
	}
	return slices.Concat(
		validateName(at.Child("name"), ref.Name, validation.IsDNS1123Subdomain),
		validateName(at.Child("key"), ref.Key, validation.IsConfigMapKey),
	)
}
