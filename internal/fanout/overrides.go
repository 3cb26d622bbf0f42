package fanout

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// override is an item of spec.overrides. Its entry holds its repositories and its template.
type override struct {
	*entry
	labels labels.Selector
}

func compileOverride(at *field.Path, given v1alpha2.Override) *override {
	o := &override{entry: &entry{at: at, listed: given.Repositories, template: cmp.Or(given.Template, &v1alpha2.Template{}), programs: map[string]program{}}}
	switch {
	case (given.Selector != nil) == (len(given.Repositories) > 0):
		o.invalid = field.ErrorList{field.Invalid(at, field.OmitValueType{}, "give exactly one of selector and repositories")}
	case given.Selector != nil:
		o.labels, o.invalid = parseSelector(at.Child("selector"), given.Selector)
	default:
		o.invalid = validateTarget(at, v1alpha2.Target{Repositories: given.Repositories})
	}
	if o.template.Downstream != nil {
		o.invalid = append(o.invalid, field.Forbidden(at.Child("template", "downstream"), "an override cannot move a child"))
	}
	o.compileTemplate(at.Child("template"))
	return o
}

func (o *override) matches(targetLabels labels.Set, downstream v1alpha1.Downstream) bool {
	if o.labels != nil {
		return o.labels.Matches(targetLabels)
	}
	return slices.ContainsFunc(o.listed, func(r v1alpha2.RepositoryTarget) bool {
		return r.Name == downstream.Repo && (len(r.PackageNames) == 0 || slices.Contains(r.PackageNames, downstream.Package))
	})
}

// UnmatchedOverrides names the items of spec.overrides that match no target.
func (x *Expansion) UnmatchedOverrides() (names []string) {
	if slices.ContainsFunc(x.errors, func(e *TargetError) bool { return e.unlisted }) {
		return nil // the targets that are missing could be theirs
	}
	for _, o := range x.compiled.overrides {
		if !x.matched.Has(o) {
			names = append(names, o.at.String())
		}
	}
	return names
}

// overridden returns spec with over merged onto it, and modifies neither.
func overridden(spec, over v1alpha1.PackageVariantSpec) v1alpha1.PackageVariantSpec {
	spec.AdoptionPolicy = cmp.Or(over.AdoptionPolicy, spec.AdoptionPolicy)
	spec.DeletionPolicy = cmp.Or(over.DeletionPolicy, spec.DeletionPolicy)
	spec.ApprovalPolicy = cmp.Or(over.ApprovalPolicy, spec.ApprovalPolicy)
	spec.KustomizationPolicy = cmp.Or(over.KustomizationPolicy, spec.KustomizationPolicy)
	spec.Suspend = over.Suspend || spec.Suspend
	spec.Labels, spec.Annotations = byKey(spec.Labels, over.Labels), byKey(spec.Annotations, over.Annotations)
	spec.ReadinessGates = byName(spec.ReadinessGates, over.ReadinessGates, func(g v1alpha1.ReadinessGate) string { return g.ConditionType })
	spec.Resources = byName(spec.Resources, over.Resources, func(r v1alpha1.ResourceTemplate) string { return r.Name })
	spec.Images = byName(spec.Images, over.Images, func(i v1alpha1.Image) string { return i.Name })
	spec.NamespaceLabels, spec.Patches = slices.Concat(spec.NamespaceLabels, over.NamespaceLabels), slices.Concat(spec.Patches, over.Patches)
	// Of injectors the first wins.
	spec.Injectors = slices.Concat(over.Injectors, spec.Injectors)
	if is := over.Upgrade; is != nil {
		was := cmp.Or(spec.Upgrade, &v1alpha1.Upgrade{})
		spec.Upgrade = &v1alpha1.Upgrade{Strategy: cmp.Or(is.Strategy, was.Strategy), OnConflict: cmp.Or(is.OnConflict, was.OnConflict), Base: cmp.Or(is.Base, was.Base)}
	}
	if is := over.PackageContext; is != nil {
		was := cmp.Or(spec.PackageContext, &v1alpha1.PackageContext{})
		removed := slices.DeleteFunc(slices.Clone(was.RemoveKeys), func(key string) bool { _, isSet := is.Data[key]; return isSet })
		spec.PackageContext = &v1alpha1.PackageContext{Data: byKey(was.Data, is.Data), RemoveKeys: slices.Compact(slices.Sorted(slices.Values(append(removed, is.RemoveKeys...))))}
	}
	if is := over.Pipeline; is != nil {
		was, name := cmp.Or(spec.Pipeline, &v1alpha1.Pipeline{}), func(f v1alpha1.Function) string { return f.Name }
		spec.Pipeline = &v1alpha1.Pipeline{
			Position: cmp.Or(is.Position, was.Position), Mutators: byName(was.Mutators, is.Mutators, name), Validators: byName(was.Validators, is.Validators, name),
		}
	}
	return spec
}

func byKey(base, over map[string]string) map[string]string {
	if len(over) == 0 {
		return base
	}
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

// byName puts each item of over in the place of base's item of that name, or else at the end.
func byName[T any](base, over []T, name func(T) string) []T {
	merged := slices.Clone(base)
	for _, item := range over {
		if i := slices.IndexFunc(base, func(other T) bool { return name(other) == name(item) }); i >= 0 && name(item) != "" {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}
