package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// declaration is what a package is to be derived from.
type declaration struct {
	// to is the upstream to move to. With nil the package stays on its base.
	to *upstream
	// applied, if set, stands in for the variant's present changes.
	applied *mutate.Applied
	policy  v1alpha1.Upgrade
	// plain repeats a derivation that could not tell edits from what functions wrote.
	plain bool
}

// strategy is the policy's for an upgrade. Any other change keeps the edits.
func (w declaration) strategy() v1alpha1.UpgradeStrategy {
	if w.to == nil {
		return v1alpha1.ResourceMerge
	}
	return w.policy.Strategy
}

// version is a package before its render, and the variant's changes that it has.
type version struct {
	source  krm.Files
	applied mutate.Applied
}

func versionOf(files krm.Files, applied mutate.Applied) (version, error) {
	result, err := applied.To(files)
	return version{result.WithBookkeeping, applied}, err
}

// hasVariantsChanges reports whether a package is known to have been derived from the variant as it is now.
func (d *derivation) hasVariantsChanges(pkg *stored) (bool, error) {
	if pkg.hasOtherFunctions(d.Variant.Spec.Pipeline) {
		return false, nil
	}
	live, err := pkg.live()
	switch {
	case err != nil && mutate.IsOfSource(err):
		return false, err
	case err != nil:
		return false, nil // The spec may fit the clean package, though it does not fit what the pipeline made of that.
	case len(pkg.staleEntries()) > 0:
		return false, nil
	case pkg.record.Applied == nil:
		return d.looksCurrent(pkg, live)
	}
	now, err := d.withObjectsOf(live.Applied, *pkg.record.Applied)
	if err != nil || !record.SameApplied(now, *pkg.record.Applied) {
		return false, err
	}
	// Porch renders an edit as it is made. In a folder that is up to the next build.
	return pkg.untouched() || len(live.Changes) == 0 && (!d.InFolder || d.Renderer == nil), nil
}

// hasOtherFunctions reports whether the record alone shows that a pipeline would change the package.
func (s *stored) hasOtherFunctions(now *v1alpha1.Pipeline) bool {
	functions := func(p *v1alpha1.Pipeline) mutate.Applied {
		p = cmp.Or(p, &v1alpha1.Pipeline{})
		return mutate.Applied{Pipeline: &v1alpha1.Pipeline{Mutators: p.Mutators, Validators: p.Validators}}
	}
	return s.record.Applied != nil && !record.SameApplied(functions(s.record.Applied.Pipeline), functions(now))
}

// resolve returns what the variant applies to files today, and to the injection points that known has filled.
func (d *derivation) resolve(files krm.Files, known mutate.Applied) (mutate.Applied, error) {
	result, err := d.applyUnpatched(files)
	if err != nil {
		return mutate.Applied{}, err
	}
	return d.withObjectsOf(result.Applied, known)
}

// withObjectsOf reads the objects of known again, and adds those that an injector still names.
// Injected data outlasts a source that has gone or has been emptied.
func (d *derivation) withObjectsOf(now, known mutate.Applied) (mutate.Applied, error) {
	now.Objects = slices.Clone(now.Objects)
	for _, was := range known.Objects {
		if !slices.ContainsFunc(now.Injectors, func(i v1alpha1.Injector) bool { return i.Name == was.Name }) {
			continue
		}
		object, err := mutate.ReadObject(d.Sources, was.ObjectReference)
		if err != nil {
			return now, err
		}
		if object.Content == "" {
			object.Content, object.Gone = was.Content, was.Content != ""
		}
		now.Objects = slices.DeleteFunc(now.Objects, func(o mutate.Object) bool { return o.ObjectReference == was.ObjectReference })
		if object.Content != "" || object.Empty {
			now.Objects = append(now.Objects, object)
		}
	}
	slices.SortFunc(now.Objects, func(a, b mutate.Object) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return now, nil
}

// enforce makes the changes that hold whatever a site has done, and names those that undo an edit.
func enforce(files krm.Files, applied mutate.Applied) (_ krm.Files, putBack []string, _ error) {
	injected, err := applied.Inject(files)
	if err != nil {
		return nil, nil, err
	}
	result, err := applied.PutBack(injected.WithBookkeeping)
	return result.WithBookkeeping, result.Changes, err
}

// contextKeys returns the keys that a variant sets or removes.
func contextKeys(context *v1alpha1.PackageContext) []string {
	if context == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(context.RemoveKeys), maps.Keys(context.Data)))))
}
