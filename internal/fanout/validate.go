package fanout

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// validateSet checks the fields that every target depends on.
func validateSet(spec *v1alpha2.PackageVariantSetSpec) field.ErrorList {
	at := field.NewPath("spec")
	errs := slices.DeleteFunc(validateSpec(v1alpha1.PackageVariantSpec{Upstream: spec.Upstream}),
		func(err *field.Error) bool { return !isUpstreamError(err) })
	if len(spec.Targets) == 0 {
		errs = append(errs, field.Required(at.Child("targets"), "give at least one target"))
	}
	if spec.MaxDeletions != nil && *spec.MaxDeletions < 0 {
		errs = append(errs, field.Invalid(at.Child("maxDeletions"), *spec.MaxDeletions, "must not be negative"))
	}
	return errs
}

func validateLimit(at *field.Path, limit *intstr.IntOrString, least int) field.ErrorList {
	if limit == nil {
		return nil
	}
	if n, err := intstr.GetScaledValueFromIntOrPercent(limit, 100, false); err != nil || n < least || limit.Type == intstr.String && n > 100 {
		return field.ErrorList{field.Invalid(at, limit.String(), fmt.Sprintf("must be a count of %d or more, or a percentage from %[1]d%% to 100%%", least))}
	}
	return nil
}

func validateSpec(spec v1alpha1.PackageVariantSpec) field.ErrorList {
	return mutate.Validate(&v1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Name: placeholder}, Spec: spec})
}

func isUpstreamError(err *field.Error) bool {
	return strings.HasPrefix(err.Field, "spec.upstream")
}

func validateTarget(at *field.Path, target v1alpha2.Target) field.ErrorList {
	var errs field.ErrorList
	const choice = "give exactly one of repositories, repositorySelector and objectSelector"
	given := []bool{len(target.Repositories) > 0, target.RepositorySelector != nil, target.ObjectSelector != nil}
	if first := slices.Index(given, true); first < 0 {
		errs = append(errs, field.Required(at, choice))
	} else if slices.Contains(given[first+1:], true) {
		errs = append(errs, field.Forbidden(at, choice))
	}
	for i, repository := range target.Repositories {
		at := at.Child("repositories").Index(i)
		errs = append(errs, required(at.Child("name"), repository.Name)...)
		for j, name := range repository.PackageNames {
			errs = append(errs, required(at.Child("packageNames").Index(j), name)...)
		}
	}
	if objects := target.ObjectSelector; objects != nil {
		errs = append(errs, validateKind(at.Child("objectSelector"), objects.APIVersion, objects.Kind)...)
	}
	return errs
}

func validateKind(at *field.Path, apiVersion, kind string) field.ErrorList {
	errs := slices.Concat(required(at.Child("apiVersion"), apiVersion), required(at.Child("kind"), kind))
	if _, err := schema.ParseGroupVersion(apiVersion); err != nil {
		errs = append(errs, field.Invalid(at.Child("apiVersion"), apiVersion, "must be a version, or a group and a version"))
	}
	return errs
}

func required(at *field.Path, value string) field.ErrorList {
	if value == "" {
		return field.ErrorList{field.Required(at, "")}
	}
	return nil
}

func validateSelector(at *field.Path, given *metav1.LabelSelector) field.ErrorList {
	errs := metavalidation.ValidateLabelSelector(given, metavalidation.LabelSelectorValidationOptions{}, at)
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}
