package fanout

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Places says where each target of a set is, by the name that its child has in v1alpha2.TargetAnnotation.
type Places map[string]Place

// Place is what people choose a variant by.
type Place struct {
	// Wave is counted from 1. It is 0 in a set with no rollout, and for a variant that no target asks for.
	Wave int
	// Labels are those that waves select by. Places.Of adds the variant's.
	Labels labels.Set
}

// PlacesOf finds a set's targets. It evaluates no template, and so needs only in.List. After an error,
// the result lacks the targets of the entries that are invalid or could not be listed.
func PlacesOf(set *v1alpha2.PackageVariantSet, in Inputs) (Places, error) {
	compiled, invalid := Compile(set)
	if compiled == nil {
		return nil, invalid.ToAggregate()
	}
	repositories, err := listRepositories(in, false)
	if err != nil {
		return nil, err
	}
	scope, places := expander{Compiled: compiled, repositories: repositories}, Places{}
	var errs []error
	for _, entry := range compiled.entries {
		targets, err := entry.targets(in, false, set.Spec.Upstream.Package)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", entry.at, err))
		}
		for _, target := range targets {
			wave, labelled := scope.place(target)
			place := Place{Labels: labelled}
			if set.Spec.Rollout != nil {
				place.Wave = wave + 1
			}
			places[target.String()] = place
		}
	}
	return places, errors.Join(errs...)
}

// Of returns the place of a child, or with nil Places that of a variant which has no set.
// The variant's own labels win over its spec.labels, and those over its target's.
func (p Places) Of(variant *v1alpha1.PackageVariant) Place {
	place := p[variant.Annotations[v1alpha2.TargetAnnotation]]
	place.Labels = labels.Merge(place.Labels, labels.Merge(variant.Spec.Labels, variant.Labels))
	return place
}

// Matches reports whether --wave and -l choose the place. Wave 0 and a nil selector choose any.
func (p Place) Matches(wave int, selector labels.Selector) bool {
	return (wave == 0 || wave == p.Wave) && (selector == nil || selector.Matches(p.Labels))
}

// CheckWave refuses a --wave that none of the sets has. Wave 0 chooses any.
func CheckWave(wave int, sets []v1alpha2.PackageVariantSet) error {
	last := 0
	for _, set := range sets {
		if set.Spec.Rollout != nil {
			last = max(last, len(set.Spec.Rollout.Waves)+1)
		}
	}
	switch {
	case wave <= last:
		return nil
	case last == 0:
		return errors.New("--wave: no chosen set has a spec.rollout")
	}
	return fmt.Errorf("--wave: there is no wave %d; the last is %d", wave, last)
}
