package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// WayBack is a package's previous revision, as it was when its diff was made.
type WayBack struct {
	// Variant is the variant's name, and To that of the revision to publish again.
	Variant, To string

	variant *v1alpha1.PackageVariant
	// from is the highest revision, which the diff was against.
	from, previous *porchapi.PackageRevision
	fingerprint    string
	head           *porchapi.PackageRevision // the branch head, if any
}

// Spared is a chosen variant that has nothing to take back.
type Spared struct{ Variant, Why string }

// RollbackReview is what rolling some variants back would do.
type RollbackReview struct {
	// Variants is the number of variants that were selected.
	Variants int
	Ways     []WayBack
	// Changes are the differences of the previous revisions from the highest ones.
	Changes []textdiff.Group
	Spared  []Spared
	// Errors are the variants that cannot be rolled back.
	Errors []error
}

// rollbackReviewer reads each upstream once.
type rollbackReviewer struct {
	staleCheck
	index revisionIndex
	// byName is true if the user named the variants, and is then taken at their word.
	byName bool

	mu      sync.Mutex
	changes textdiff.Grouper
}

// ReviewRollback finds the previous revisions of the selected variants' packages.
func (c *Cluster) ReviewRollback(ctx context.Context, selection Selection) (RollbackReview, error) {
	sets, variants, err := c.selected(ctx, selection)
	if err != nil {
		return RollbackReview{}, err
	}
	r := &rollbackReviewer{staleCheck: staleCheck{Cluster: c}, byName: len(selection.Variants) > 0}
	if r.index, err = c.listRevisions(ctx, selection.Namespace); err != nil {
		return RollbackReview{}, err
	}
	unreached, err := r.unreached(ctx, selection, sets, variants)
	if err != nil {
		return RollbackReview{}, err
	}
	ways, whys, errs := make([]*WayBack, len(variants)), make([]string, len(variants)), make([]error, len(variants))
	err = forEach(ctx, len(variants), func(i int) { ways[i], whys[i], errs[i] = r.wayBack(ctx, &variants[i], unreached[variants[i].Name]) })
	review := RollbackReview{Variants: len(variants), Changes: r.changes.Groups()}
	for i, variant := range variants {
		switch {
		case errs[i] != nil:
			review.Errors = append(review.Errors, fmt.Errorf("variant %s: %w", variant.Name, errs[i]))
		case ways[i] != nil:
			review.Ways = append(review.Ways, *ways[i])
		default:
			review.Spared = append(review.Spared, Spared{variant.Name, whys[i]})
		}
	}
	return review, err
}

// wayBack returns where a package would go, or else why it stays.
func (r *rollbackReviewer) wayBack(ctx context.Context, variant *v1alpha1.PackageVariant, unreached bool) (_ *WayBack, why string, err error) {
	revisions, err := r.revisionsOf(ctx, variant, r.index)
	if err != nil {
		return nil, "", err
	}
	pkg, last := plan.Survey(variant, revisions), rollback.Last(variant, revisions)
	way := &WayBack{Variant: variant.Name, variant: variant, from: pkg.Latest, head: pkg.Head, previous: rollback.Previous(variant, revisions)}
	switch {
	case variant.DeletionTimestamp != nil:
		return nil, "its deletion has begun", nil
	case len(pkg.Owned) == 0:
		return nil, "it owns no revision", nil
	case last != nil && !last.Ended && (last.Name == pkg.Latest.Name || !r.byName):
		return nil, "it is rolled back already, to " + last.Copied, nil
	case unreached && pkg.Open != nil:
		return nil, "it has its set's change only in " + pkg.Open.Name + "; revert the set to withdraw that", nil
	case unreached:
		return nil, "it has not published its set's change; to go back all the same, name it with --variant", nil
	case way.previous == nil:
		return nil, "its package has no earlier revision", nil
	}
	way.To = way.previous.Name
	if way.fingerprint, err = r.fingerprintOf(ctx, variant); err != nil {
		return nil, "", err
	}
	highest, err := r.readHighest(ctx, variant, revisions)
	if err != nil {
		return nil, "", err
	}
	previous, err := r.porch.Files(ctx, way.previous)
	if err != nil {
		return nil, "", err
	}
	if pkg.Open != nil {
		// A variant whose draft takes the change back wants the previous revision, and no later change would end its rollback.
		_, draft, err := r.readLive(ctx, variant.Namespace, pkg.Open.Name)
		if err != nil && !errors.Is(err, porch.ErrNotFound) {
			return nil, "", err
		}
		if err == nil && engine.CheckExactCopy(previous, draft) == nil {
			way.fingerprint = ""
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changes.Add(porch.KeyOf(way.from).String(), textdiff.Compare(record.Hidden(highest), record.Hidden(previous)))
	return way, "", nil
}

func (r *rollbackReviewer) fingerprintOf(ctx context.Context, variant *v1alpha1.PackageVariant) (string, error) {
	resolve := func() (*porchapi.PackageRevision, error) {
		return r.resolve(ctx, variant.Namespace, *variant.Spec.Upstream)
	}
	return rollback.Fingerprint(variant.Spec, resolve, func(upstream *porchapi.PackageRevision) (krm.Files, error) {
		return r.porch.LockedFiles(ctx, upstream)
	})
}

// readHighest returns the files of the highest revision, unless the branch has work that they lack.
func (c *Cluster) readHighest(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision) (krm.Files, error) {
	published := slices.DeleteFunc(slices.Clone(revisions), func(revision porchapi.PackageRevision) bool { return !plan.IsPublished(&revision) })
	request := engine.Request{Variant: variant}
	if err := request.SetPackages(published, func(revision *porchapi.PackageRevision) (krm.Files, error) { return c.porch.Files(ctx, revision) }); err != nil {
		return nil, err
	}
	if strays := request.Unmerged(); len(strays) > 0 {
		return nil, fmt.Errorf("%s has work that the highest revision lacks, and a rollback would lose it; first approve the draft that merges it", strays[0].Name)
	}
	return request.Current.Files, nil
}
