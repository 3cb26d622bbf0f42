package mutate

import (
	"path"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func validatePipeline(at *field.Path, pipeline *v1alpha1.Pipeline) field.ErrorList {
	if pipeline == nil {
		return nil
	}
	errs := validateEnum(at.Child("position"), pipeline.Position, v1alpha1.Prepend, v1alpha1.Append)
	for i, function := range pipeline.Mutators {
		errs = append(errs, validateFunction(at.Child("mutators").Index(i), function)...)
	}
	for i, function := range pipeline.Validators {
		errs = append(errs, validateFunction(at.Child("validators").Index(i), function)...)
	}
	return errs
}

// validateFunction refuses what kpt would, so that no draft is created for a render that must fail.
func validateFunction(at *field.Path, function v1alpha1.Function) field.ErrorList {
	errs := slices.Concat(validateRuntime(at, function), validateFunctionConfig(at, function))
	if strings.Contains(function.Name, ".") {
		errs = append(errs, field.Invalid(at.Child("name"), function.Name, "must not contain a dot, which separates the parts of its name in the Kptfile"))
	}
	return errs
}

func validateRuntime(at *field.Path, function v1alpha1.Function) field.ErrorList {
	switch {
	case function.Image == "" && strings.TrimSpace(function.Exec) == "":
		return field.ErrorList{field.Required(at.Child("image"), "give either image or exec")}
	case function.Image != "" && function.Exec != "":
		return field.ErrorList{field.Forbidden(at.Child("exec"), "give either image or exec, not both")}
	case function.Image != "" && !reference.ReferenceRegexp.MatchString(function.Image):
		return field.ErrorList{field.Invalid(at.Child("image"), function.Image, "must be an image reference: [registry/]name[:tag][@digest], with the name in lower case")}
	}
	return nil
}

func validateFunctionConfig(at *field.Path, function v1alpha1.Function) field.ErrorList {
	var errs field.ErrorList
	var given []string
	if len(function.ConfigMap) > 0 {
		given = append(given, "configMap")
	}
	if file := function.ConfigPath; file != "" {
		given = append(given, "configPath")
		if strings.TrimSpace(file) == "" || path.IsAbs(file) || strings.Contains(path.Clean(file), "..") {
			errs = append(errs, field.Invalid(at.Child("configPath"), file, `must be a relative path inside the package, without ".."`))
		}
	}
	if ref := function.ConfigRef; ref != nil {
		given = append(given, "configRef")
		if ref.Kind == "" {
			errs = append(errs, field.Required(at.Child("configRef", "kind"), ""))
		}
		if ref.Name == "" {
			errs = append(errs, field.Required(at.Child("configRef", "name"), ""))
		}
	}
	if len(given) > 1 {
		errs = append(errs, field.Forbidden(at.Child(given[1]), "give one source of config, not "+strings.Join(given, " and ")))
	}
	return errs
}
