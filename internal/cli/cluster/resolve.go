package cluster

import (
	"context"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Conflicted returns the selected variants whose draft is held for merge conflicts.
func (c *Cluster) Conflicted(ctx context.Context, selection Selection) ([]v1alpha1.PackageVariant, error) {
	_, variants, err := c.selected(ctx, selection)
	if err != nil {
		return nil, err
	}
	index, err := c.listRevisions(ctx, selection.Namespace)
	if err != nil {
		return nil, err
	}
	var conflicted []v1alpha1.PackageVariant
	for _, variant := range variants {
		revisions, err := c.revisionsOf(ctx, &variant, index)
		if err != nil {
			return nil, err
		}
		if open := plan.Survey(&variant, revisions).Open; open != nil && slices.Contains(plan.UnmetGates(open), v1alpha1.MergeConflictGate) {
			variant.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))
			conflicted = append(conflicted, variant)
		}
	}
	return conflicted, nil
}
