package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// mutate removes what the variant's former names put in a package, and makes its changes apart from the overlay.
func (d *derivation) mutate(files krm.Files) (mutate.Result, error) {
	cleared, err := d.withoutFormerNames(files)
	if err != nil {
		return mutate.Result{}, err
	}
	result, err := d.applyUnpatched(cleared)
	if len(d.formerNames) > 0 && !maps.Equal(files, cleared) {
		result.Changes = append([]string{"took over from the variant " + strings.Join(d.formerNames, ", ")}, result.Changes...)
	}
	return result, err
}

func (d *derivation) withoutFormerNames(files krm.Files) (krm.Files, error) {
	return d.withoutVariants(files, d.formerNames...)
}

func (d *derivation) withoutVariants(files krm.Files, names ...string) (krm.Files, error) {
	spec := d.Variant.Spec
	for _, name := range names {
		// The injectors are kept, or every point would be reported as unfilled.
		former := &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{Upstream: spec.Upstream, Downstream: spec.Downstream, Injectors: spec.Injectors}}
		former.Name, former.Namespace = name, d.Variant.Namespace
		result, err := mutate.ApplyUnlisted(files, former, d.Sources)
		if err != nil {
			return nil, err
		}
		files = result.Files
	}
	return files, nil
}

// findFormerNames finds the variants that wrote an adopted package which has no record.
// A name that the package's upstream has too belongs to a variant further up, and stays.
func (d *derivation) findFormerNames(found *stored) error {
	if found.record.Applied != nil {
		return nil
	}
	if name := found.record.Format2.Variant; name != "" && name != d.Variant.Name {
		d.formerNames = []string{name}
	}
	if !d.mayBeAnothersWork(found) {
		return nil
	}
	names := variantsIn(found.content)
	if delete(names, d.Variant.Name); len(names) == 0 {
		return nil
	}
	base, err := d.base(found)
	if err != nil {
		// Without the base, a former name cannot be told from one further up.
		return ignoring(err, ErrBaseNotFound)
	}
	for name := range variantsIn(base.files) {
		delete(names, name)
	}
	d.formerNames = slices.Sorted(maps.Keys(names))
	return nil
}

// mayBeAnothersWork goes by the marker where there is one. Status does not tell of a package
// that a set took back, which another variant may have held meanwhile.
func (d *derivation) mayBeAnothersWork(pkg *stored) bool {
	uid, marker := string(d.Variant.UID), pkg.kptfile.Annotations[v1alpha1.MarkerAnnotation]
	if d.InFolder {
		return pkg.record.Path == ""
	}
	if uid == "" || marker == "" {
		return d.Variant.Status.Adopted
	}
	return !strings.HasPrefix(marker, uid+"/") || d.Variant.Status.Adopted && pkg.isUnwritten()
}

// variantsIn returns the variants that have put a function, a resource or a label in a package.
func variantsIn(files krm.Files) map[string]bool {
	names := map[string]bool{}
	if parsed, err := kptfile.Of(files); err == nil {
		for _, function := range slices.Concat(parsed.Mutators, parsed.Validators) {
			// The name is PackageVariant.<variant>.<function>.<index>, and only the variant can have dots.
			if parts := strings.Split(function.Name, "."); len(parts) > 3 {
				name := strings.Join(parts[1:len(parts)-2], ".")
				names[name] = names[name] || kptfile.OwnedBy(function.Name, name)
			}
		}
	}
	for file := range files {
		for _, doc := range document.Naming(files, file, v1alpha1.GroupVersion.Group+"/") {
			name, _, templated := strings.Cut(doc.Annotation(v1alpha1.TemplateAnnotation), "/")
			names[name] = names[name] || templated
			for name := range labelOwners(doc) {
				names[name] = true
			}
		}
	}
	maps.DeleteFunc(names, func(_ string, isVariant bool) bool { return !isVariant })
	return names
}

// labelOwners returns the label keys that each variant has set on a Namespace. The mutations report a damaged record.
func labelOwners(doc *document.Document) (owners map[string][]string) {
	_ = json.Unmarshal([]byte(doc.Annotation(v1alpha1.NamespaceLabelsAnnotation)), &owners)
	return owners
}
