package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

// Selection chooses the variants that match all of its fields that are set.
type Selection struct {
	// Namespace is empty for every namespace.
	Namespace string
	Set       string
	Variants  []string
	// Wave is a wave of a variant's set, counted from 1.
	Wave int
	// Labels sees a variant's own labels, those that it puts on its drafts, and its target's.
	Labels labels.Selector
	// Warn is told of variants that are left out because their targets could not be read.
	Warn func(message string)
}

// NarrowsVariants reports whether names, a wave or labels are given.
func (s Selection) NarrowsVariants() bool {
	return len(s.Variants) > 0 || s.Wave > 0 || !s.Labels.Empty()
}

// decidedBy reports whether a variant's own labels settle the choice, whatever its target has.
func (s Selection) decidedBy(own labels.Set) bool {
	requirements, _ := s.Labels.Requirements()
	return s.Wave == 0 && !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !own.Has(r.Key()) })
}

func (s Selection) notFound(kind, name string) error {
	if s.Namespace == "" {
		return fmt.Errorf("there is no %s %q in any namespace", kind, name)
	}
	return fmt.Errorf("there is no %s %q in the namespace %q", kind, name, s.Namespace)
}

// selected returns the chosen variants, and the chosen set or else every set.
func (c *Cluster) selected(ctx context.Context, s Selection) ([]v1alpha2.PackageVariantSet, []v1alpha1.PackageVariant, error) {
	sets, variants, err := c.named(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	variants, err = s.narrow(variants, c.placer(ctx, sets))
	return sets, variants, err
}

// named returns the sets and variants that the selection's names leave.
func (c *Cluster) named(ctx context.Context, s Selection) ([]v1alpha2.PackageVariantSet, []v1alpha1.PackageVariant, error) {
	var variants v1alpha1.PackageVariantList
	if err := c.kube.List(ctx, &variants, client.InNamespace(s.Namespace)); err != nil {
		return nil, nil, fmt.Errorf("listing PackageVariants: %w", err)
	}
	var sets v1alpha2.PackageVariantSetList
	// A cluster may have variants without the CRD of sets.
	if err := c.kube.List(ctx, &sets, client.InNamespace(s.Namespace)); err != nil && !meta.IsNoMatchError(err) {
		return nil, nil, fmt.Errorf("listing PackageVariantSets: %w", err)
	}
	for _, name := range s.Variants {
		if !slices.ContainsFunc(variants.Items, func(v v1alpha1.PackageVariant) bool { return v.Name == name }) {
			return nil, nil, s.notFound(v1alpha1.Kind, name)
		}
	}
	if s.Set != "" {
		sets.Items = slices.DeleteFunc(sets.Items, func(set v1alpha2.PackageVariantSet) bool { return set.Name != s.Set })
		if len(sets.Items) == 0 {
			return nil, nil, s.notFound(v1alpha2.Kind, s.Set)
		}
	}
	return sets.Items, slices.DeleteFunc(variants.Items, func(v v1alpha1.PackageVariant) bool {
		return len(s.Variants) > 0 && !slices.Contains(s.Variants, v.Name) || s.Set != "" && parentOf(&v, sets.Items) == nil
	}), fanout.CheckWave(s.Wave, sets.Items)
}

// narrow keeps the variants of the selection's wave and labels. One whose target cannot be read is never
// taken for one with no labels, which ring!=canary would choose.
func (s Selection) narrow(variants []v1alpha1.PackageVariant, places placer) ([]v1alpha1.PackageVariant, error) {
	var chosen []v1alpha1.PackageVariant
	var unplaced []string
	var cause error
	for _, variant := range variants {
		place := fanout.Places(nil).Of(&variant)
		if !s.decidedBy(place.Labels) {
			var err error
			if place, err = places.of(&variant); err != nil {
				unplaced, cause = append(unplaced, variant.Name), err
				continue
			}
		}
		if place.Matches(s.Wave, s.Labels) {
			chosen = append(chosen, variant)
		}
	}
	switch {
	case cause != nil && s.Wave > 0:
		return nil, fmt.Errorf("--wave: %w", cause)
	case cause != nil:
		s.Warn(fmt.Sprintf("the selector leaves out %d of the variants, such as %s, because their targets' labels are not known: %v", len(unplaced), unplaced[0], cause))
	}
	return chosen, nil
}
