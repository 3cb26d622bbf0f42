package fanout

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// DroppedLabels returns the selectors' labels that were applied with no value. The CRD refuses those that reach it,
// but a client-side kubectl apply leaves them out, and only its annotation shows that the selector now matches more.
func DroppedLabels(set *v1alpha2.PackageVariantSet) (errs field.ErrorList) {
	var applied v1alpha2.PackageVariantSet
	if json.Unmarshal([]byte(set.Annotations[corev1.LastAppliedConfigAnnotation]), &applied) != nil {
		return nil
	}
	written, stored := selectorLabels(&applied.Spec), selectorLabels(&set.Spec)
	for _, at := range slices.Sorted(maps.Keys(written)) {
		for _, key := range slices.Sorted(maps.Keys(written[at])) {
			labels, inUse := stored[at]
			if _, kept := labels[key]; inUse && !kept && written[at][key] == "" {
				errs = append(errs, field.Required(field.NewPath(at, "matchLabels").Key(key), `kubectl apply dropped this label, which has no value; write "" to select an empty one`))
			}
		}
	}
	return errs
}

// selectorLabels returns the matchLabels of each selector by its path.
func selectorLabels(spec *v1alpha2.PackageVariantSetSpec) map[string]map[string]string {
	found, root := map[string]map[string]string{}, field.NewPath("spec")
	add := func(at *field.Path, selector *metav1.LabelSelector) {
		if selector != nil {
			found[at.String()] = selector.MatchLabels
		}
	}
	for i, target := range spec.Targets {
		add(root.Child("targets").Index(i).Child("repositorySelector"), target.RepositorySelector)
		if target.ObjectSelector != nil {
			add(root.Child("targets").Index(i).Child("objectSelector"), &target.ObjectSelector.LabelSelector)
		}
	}
	for i, override := range spec.Overrides {
		add(root.Child("overrides").Index(i).Child("selector"), override.Selector)
	}
	if spec.Rollout != nil {
		for i, wave := range spec.Rollout.Waves {
			add(root.Child("rollout", "waves").Index(i), &wave)
		}
	}
	return found
}
