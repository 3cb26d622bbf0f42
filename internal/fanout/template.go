package fanout

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// resolver gives the value of a field that is written either as a literal or, at the given
// path, as an expression. Compiling and evaluating are two resolvers over the same walk.
type resolver func(at *field.Path, literal, expression string) string

func (resolve resolver) repo(at *field.Path, template *v1alpha2.Template, fallback string) string {
	given := cmp.Or(template.Downstream, &v1alpha2.DownstreamTemplate{})
	if given.Repo == "" && given.RepoExpr == "" {
		return fallback
	}
	return resolve(at.Child("downstream", "repoExpr"), given.Repo, given.RepoExpr)
}

func (resolve resolver) packageName(at *field.Path, template *v1alpha2.Template, fallback string) string {
	given := cmp.Or(template.Downstream, &v1alpha2.DownstreamTemplate{})
	if given.Package == "" && given.PackageExpr == "" {
		return fallback
	}
	return resolve(at.Child("downstream", "packageExpr"), given.Package, given.PackageExpr)
}

// spec fills every field but upstream and downstream. It shares unchanged parts with the template,
// and leaves out empty objects, which server-side apply can turn into null.
func (resolve resolver) spec(at *field.Path, template *v1alpha2.Template) v1alpha1.PackageVariantSpec {
	spec := v1alpha1.PackageVariantSpec{
		AdoptionPolicy:      template.AdoptionPolicy,
		DeletionPolicy:      template.DeletionPolicy,
		ApprovalPolicy:      template.ApprovalPolicy,
		ReadinessGates:      template.ReadinessGates,
		KustomizationPolicy: template.KustomizationPolicy,
		Suspend:             template.Suspend,
		Resources:           template.Resources,
		NamespaceLabels:     template.NamespaceLabels,
		Patches:             template.Patches,
		Images:              template.Images,
		Labels:              resolve.overlay(at.Child("labelExprs"), template.Labels, template.LabelExprs),
		Annotations:         resolve.overlay(at.Child("annotationExprs"), template.Annotations, template.AnnotationExprs),
		PackageContext:      resolve.context(at.Child("packageContext"), template.PackageContext),
		Pipeline:            resolve.pipeline(at.Child("pipeline"), template.Pipeline),
	}
	if template.Upgrade != nil && *template.Upgrade != (v1alpha1.Upgrade{}) {
		spec.Upgrade = template.Upgrade
	}
	for i, injector := range template.Injectors {
		spec.Injectors = append(spec.Injectors, v1alpha1.Injector{
			Group: injector.Group, Version: injector.Version, Kind: injector.Kind, Target: injector.Target,
			Name: resolve(at.Child("injectors").Index(i).Child("nameExpr"), injector.Name, injector.NameExpr),
		})
	}
	return spec
}

func (resolve resolver) overlay(at *field.Path, base map[string]string, entries []v1alpha2.MapExpr) map[string]string {
	if len(entries) == 0 {
		return base
	}
	merged := make(map[string]string, len(base)+len(entries))
	maps.Copy(merged, base)
	for i, entry := range entries {
		key := resolve(at.Index(i).Child("keyExpr"), entry.Key, entry.KeyExpr)
		merged[key] = resolve(at.Index(i).Child("valueExpr"), entry.Value, entry.ValueExpr)
	}
	return merged
}

func (resolve resolver) context(at *field.Path, template *v1alpha2.PackageContextTemplate) *v1alpha1.PackageContext {
	if template == nil || len(template.Data)+len(template.DataExprs)+len(template.RemoveKeys)+len(template.RemoveKeyExprs) == 0 {
		return nil
	}
	remove := slices.Clone(template.RemoveKeys)
	for i, expression := range template.RemoveKeyExprs {
		remove = append(remove, resolve(at.Child("removeKeyExprs").Index(i), "", expression))
	}
	slices.Sort(remove) // as Porch's own controller does, so that a takeover finds no difference
	return &v1alpha1.PackageContext{
		Data:       resolve.overlay(at.Child("dataExprs"), template.Data, template.DataExprs),
		RemoveKeys: slices.Compact(remove),
	}
}

func (resolve resolver) pipeline(at *field.Path, template *v1alpha2.PipelineTemplate) *v1alpha1.Pipeline {
	if template == nil || len(template.Mutators)+len(template.Validators) == 0 {
		return nil
	}
	return &v1alpha1.Pipeline{
		Position:   template.Position,
		Mutators:   resolve.functions(at.Child("mutators"), template.Mutators),
		Validators: resolve.functions(at.Child("validators"), template.Validators),
	}
}

func (resolve resolver) functions(at *field.Path, templates []v1alpha2.FunctionTemplate) []v1alpha1.Function {
	var functions []v1alpha1.Function
	for i, template := range templates {
		function := template.Function
		function.ConfigMap = resolve.overlay(at.Index(i).Child("configMapExprs"), template.ConfigMap, template.ConfigMapExprs)
		functions = append(functions, function)
	}
	return functions
}
