package cluster

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// unreached names the children that their set's change has not reached. Their previous revision is from before
// the change that is being taken back.
func (r *rollbackReviewer) unreached(ctx context.Context, selection Selection, sets []v1alpha2.PackageVariantSet, chosen []v1alpha1.PackageVariant) (map[string]bool, error) {
	unreached := map[string]bool{}
	if r.byName {
		return unreached, nil
	}
	_, all, err := r.named(ctx, Selection{Namespace: selection.Namespace})
	if err != nil {
		return nil, err
	}
	places, done := r.placer(ctx, sets), map[*v1alpha2.PackageVariantSet]bool{}
	for i := range chosen {
		if set := parentOf(&chosen[i], sets); set != nil && !done[set] {
			done[set] = true
			if err := r.findUnreached(ctx, set, all, places, unreached); err != nil {
				return nil, fmt.Errorf("finding out how far the set %s has rolled out: %w; name the variants with --variant", set.Name, err)
			}
		}
	}
	return unreached, nil
}

func (r *rollbackReviewer) findUnreached(ctx context.Context, set *v1alpha2.PackageVariantSet, variants []v1alpha1.PackageVariant, places placer, unreached map[string]bool) error {
	if set.Spec.Rollout == nil {
		r.findUnpublished(ctx, set, variants, unreached)
		return nil
	}
	expansion, err := r.expand(ctx, set)
	if err != nil {
		return err
	}
	waveOf, begun := map[string]int{}, map[int]bool{}
	for i := range variants {
		child := &variants[i]
		if fanout.Parent(child) != set.UID {
			continue
		}
		place, err := places.of(child)
		if err != nil {
			return err
		}
		reached := expansion.Wants(child) && r.hasPublishedSpec(ctx, child)
		waveOf[child.Name], unreached[child.Name], begun[place.Wave] = place.Wave, !reached, begun[place.Wave] || reached
	}
	// After a revert, the waves that the bad change never reached have what the set wants, too.
	firstIdle := math.MaxInt
	for wave, has := range begun {
		if !has && wave > 0 {
			firstIdle = min(firstIdle, wave)
		}
	}
	for name, wave := range waveOf {
		unreached[name] = unreached[name] || wave > firstIdle
	}
	return nil
}

// findUnpublished is for a set that gives all children a change at once. If none has
// published it, the user means the change before it, which has reached them all.
func (r *rollbackReviewer) findUnpublished(ctx context.Context, set *v1alpha2.PackageVariantSet, variants []v1alpha1.PackageVariant, unreached map[string]bool) {
	lacking, begun := map[string]bool{}, false
	for i := range variants {
		if child := &variants[i]; fanout.Parent(child) == set.UID {
			lacking[child.Name] = !r.hasPublishedSpec(ctx, child)
			begun = begun || !lacking[child.Name]
		}
	}
	if begun {
		maps.Copy(unreached, lacking)
	}
}

// hasPublishedSpec also counts a variant that has been rolled back from its spec.
func (r *rollbackReviewer) hasPublishedSpec(ctx context.Context, variant *v1alpha1.PackageVariant) bool {
	if published := variant.Status.Published; published != nil && published.SpecDigest == variant.Spec.Digest() {
		return true
	}
	revisions, err := r.revisionsOf(ctx, variant, r.index)
	if err != nil {
		return true // wayBack reports it.
	}
	if last := rollback.Last(variant, revisions); last != nil {
		return !last.Ended
	}
	// Status may not have caught up with an approval.
	pkg, targets := plan.Survey(variant, revisions), variant.Status.DownstreamTargets
	return fanout.HealthOf(variant).Ready && pkg.Open == nil && pkg.Latest != nil && len(targets) > 0 && targets[0].Name == pkg.Latest.Name
}
