package cluster

import (
	"context"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
)

// Spared is a chosen variant that has nothing to take back.
type Spared struct{ Variant, Why string }

// RollbackReview is what rolling some variants back would do.
type RollbackReview struct {
	// Variants is the number of variants that were selected.
	Variants int
	// Goals say where each set goes.
	Goals []string
	Ways  []*porch.WayBack
	// Changes are the differences of the ways back from the highest revisions.
	Changes []textdiff.Group
	Spared  []Spared
	// Errors are the variants that cannot be rolled back.
	Errors []error
}

// rollbackReviewer is the scope of one review.
type rollbackReviewer struct {
	staleCheck
	// byName is true if the user named the variants, and is then taken at their word.
	byName bool
	// to is the release that was asked for, or 0.
	to int64
}

// ReviewRollback finds where the selected variants' packages go back to. With to, that is a release of
// the set or, if the selection names variants and no set, one of each variant's own.
func (c *Cluster) ReviewRollback(ctx context.Context, selection Selection, to int64) (RollbackReview, error) {
	sets, variants, err := c.selected(ctx, selection)
	if err != nil {
		return RollbackReview{}, err
	}
	index, err := c.listRevisions(ctx, selection.Namespace)
	if err != nil {
		return RollbackReview{}, err
	}
	sites, errs := make([]site, len(variants)), make([]error, len(variants))
	err = forEach(ctx, len(variants), func(i int) {
		sites[i].variant = &variants[i]
		sites[i].revisions, errs[i] = c.revisionsOf(ctx, &variants[i], index)
		// On v1alpha2 a revision that has just been published has no number yet, and would be overlooked.
		if slices.ContainsFunc(sites[i].revisions, func(r porchapi.PackageRevision) bool { return r.Status.Async != nil && r.Status.Async.Unnumbered }) {
			sites[i].revisions, errs[i] = c.porch.Revisions(ctx, porch.AsCommand(&variants[i]), porch.DownstreamKey(&variants[i]))
		}
	})
	if err != nil {
		return RollbackReview{}, err
	}
	r := &rollbackReviewer{staleCheck{Cluster: c}, len(selection.Variants) > 0, to}
	review, reaches := RollbackReview{Variants: len(variants)}, map[*v1alpha2.PackageVariantSet]reach{}
	for i := range sets {
		children := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return fanout.Parent(s.variant) != sets[i].UID })
		if _, hasGood := fanout.LastGood(sets[i].Status.Releases); len(children) == 0 || r.byName && selection.Set == "" && (to > 0 || !hasGood) {
			continue
		}
		var goal string
		if reaches[&sets[i]], goal, err = r.reachOf(ctx, &sets[i], children, to); err != nil {
			return RollbackReview{}, err
		}
		review.Goals = append(review.Goals, fmt.Sprintf("The set %s goes back to %s.", sets[i].Name, goal))
	}
	ways, whys := make([]*porch.WayBack, len(sites)), make([]string, len(sites))
	err = forEach(ctx, len(sites), func(i int) {
		if errs[i] == nil {
			ways[i], whys[i], errs[i] = r.wayBack(ctx, sites[i], reaches[parentOf(sites[i].variant, sets)])
		}
	})
	var changes textdiff.Grouper
	for i, variant := range variants {
		switch way := ways[i]; {
		case errs[i] != nil:
			review.Errors = append(review.Errors, fmt.Errorf("variant %s: %w", variant.Name, errs[i]))
		case way != nil:
			review.Ways = append(review.Ways, way)
			before, _ := record.Content(way.Before) // The engine has read it.
			changes.Add(porch.KeyOf(way.From).String(), textdiff.Compare(before, way.Content))
		default:
			review.Spared = append(review.Spared, Spared{variant.Name, whys[i]})
		}
	}
	review.Changes = changes.Groups()
	return review, err
}

// wayBack returns where a package would go, or else why it stays. ofSet is nil where the package's own history decides.
func (r *rollbackReviewer) wayBack(ctx context.Context, s site, ofSet reach) (_ *porch.WayBack, why string, _ error) {
	pkg, last := plan.Survey(s.variant, s.revisions), rollback.Last(s.variant, s.revisions, "")
	var candidates []*porchapi.PackageRevision
	switch {
	case s.variant.DeletionTimestamp != nil:
		return nil, "its deletion has begun", nil
	case len(pkg.Owned) == 0:
		return nil, "it owns no revision", nil
	case last != nil && !last.Ended && r.to == 0:
		return nil, "it is rolled back already, to " + last.Copied + "; --to goes further back", nil
	case ofSet != nil:
		if candidates, why = ofSet(s); len(candidates) == 0 && r.byName && r.to == 0 {
			candidates, why = toPrevious(s)
		}
	case r.to > 0:
		candidates, why = toRevision(r.to)(s)
	default:
		candidates, why = toPrevious(s)
	}
	switch {
	case len(candidates) == 0 && why == whyRunsIt:
		return nil, "", fmt.Errorf("the revision that it should go back to does not exist; pkgvar history --variant %s lists those that do", s.variant.Name)
	case len(candidates) == 0:
		return nil, why, nil
	}
	way, err := r.porch.FindWayBack(ctx, s.variant, porch.AsCommand(s.variant), s.revisions, candidates)
	return way, why, err
}
