package plan

import (
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// withMetadata returns a copy of r with the variant's labels and annotations. Mending does not
// overwrite, or it would fight with whoever changed a value.
func withMetadata(variant *v1alpha1.PackageVariant, r *porch.PackageRevision, overwrite bool) *porch.PackageRevision {
	wanted := r.DeepCopy()
	wanted.Labels = overlay(wanted.Labels, variant.Spec.Labels, overwrite)
	wanted.Annotations = overlay(wanted.Annotations, variant.Spec.Annotations, overwrite)
	return wanted
}

func overlay(existing, added map[string]string, overwrite bool) map[string]string {
	for key, value := range added {
		if _, present := existing[key]; key == porch.LatestLabel || key == porch.ObjectLatestLabel || (present && !overwrite) {
			continue
		}
		if existing == nil {
			existing = map[string]string{}
		}
		existing[key] = value
	}
	return existing
}

// LacksMetadata reports whether a revision lacks any of the variant's labels or annotations.
func LacksMetadata(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return len(overlay(maps.Clone(r.Labels), variant.Spec.Labels, false)) != len(r.Labels) ||
		len(overlay(maps.Clone(r.Annotations), variant.Spec.Annotations, false)) != len(r.Annotations)
}

// DraftMetadata returns the variant's labels and annotations as status records them, added to an earlier record.
func DraftMetadata(variant *v1alpha1.PackageVariant, earlier v1alpha1.DraftMetadata) v1alpha1.DraftMetadata {
	add := func(recorded []string, values map[string]string) []string {
		pairs := slices.Clone(recorded)
		for key, value := range values {
			pairs = append(pairs, pair(key, value))
		}
		slices.Sort(pairs)
		return slices.Compact(pairs)
	}
	return v1alpha1.DraftMetadata{Labels: add(earlier.Labels, variant.Spec.Labels), Annotations: add(earlier.Annotations, variant.Spec.Annotations)}
}

func pair(key, value string) string { return key + "=" + value }

// withoutFormerMetadata returns a copy of r without the labels and annotations that the spec once had
// and no longer has, and whether r had any. A value that somebody else gave stays.
func withoutFormerMetadata(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) (*porch.PackageRevision, bool) {
	former := func(recorded []string, spec map[string]string) func(key, value string) bool {
		return func(key, value string) bool {
			wanted, present := spec[key]
			return (!present || wanted != value) && slices.Contains(recorded, pair(key, value))
		}
	}
	wanted, recorded := r.DeepCopy(), variant.Status.DraftMetadata
	maps.DeleteFunc(wanted.Labels, former(recorded.Labels, variant.Spec.Labels))
	maps.DeleteFunc(wanted.Annotations, former(recorded.Annotations, variant.Spec.Annotations))
	return wanted, len(wanted.Labels)+len(wanted.Annotations) < len(r.Labels)+len(r.Annotations)
}
