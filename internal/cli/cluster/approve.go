package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Draft is a draft or proposal as it was when its diff was made.
type Draft struct {
	// Name of the revision.
	Name string
	// Notice is what the variant says of its last write, or "".
	Notice string

	variant    *v1alpha1.PackageVariant
	set        *v1alpha2.PackageVariantSet // nil for a variant that has none
	key        porch.PackageKey
	digest     string // of its files
	base       string // the published revision that the diff was against, if any
	baseNumber int64
	head       *porchapi.PackageRevision // the branch head, if any
}

// Held is a variant's draft that cannot be approved now.
type Held struct {
	Name     string
	Blockers []Blocker
}

// Review is what publishing the drafts of some variants would do.
type Review struct {
	// Variants is the number of variants that were selected.
	Variants int
	Drafts   []Draft
	// Changes are the drafts' differences from the highest published revisions.
	Changes []textdiff.Group
	Held    []Held
	// Errors are the drafts that could not be read.
	Errors []error
}

// Review reads the drafts of the selected variants. People's own drafts are never among them.
func (c *Cluster) Review(ctx context.Context, selection Selection) (Review, error) {
	sets, variants, err := c.selected(ctx, selection)
	if err != nil {
		return Review{}, err
	}
	index, err := c.listRevisions(ctx, selection.Namespace)
	if err != nil {
		return Review{}, err
	}
	var (
		mu      sync.Mutex
		changes textdiff.Grouper
	)
	stale := &staleCheck{Cluster: c}
	findings := make([]finding, len(variants))
	err = forEach(ctx, len(variants), func(i int) {
		findings[i] = c.inspect(ctx, &variants[i], parentOf(&variants[i], sets), stale, index, func(target string, diff []textdiff.Change) {
			mu.Lock()
			defer mu.Unlock()
			changes.Add(target, diff)
		})
	})
	review := Review{Variants: len(variants), Changes: changes.Groups()}
	for i, found := range findings {
		switch {
		case found.err != nil:
			review.Errors = append(review.Errors, fmt.Errorf("variant %s: %w", variants[i].Name, found.err))
		case found.held != nil:
			review.Held = append(review.Held, *found.held)
		case found.draft != nil:
			review.Drafts = append(review.Drafts, *found.draft)
		}
	}
	return review, err
}

func parentOf(variant *v1alpha1.PackageVariant, sets []v1alpha2.PackageVariantSet) *v1alpha2.PackageVariantSet {
	for i := range sets {
		if sets[i].UID == fanout.Parent(variant) {
			return &sets[i]
		}
	}
	return nil
}

// finding has at most one field set, and none for a variant with nothing to approve.
type finding struct {
	draft *Draft
	held  *Held
	err   error
}

func (c *Cluster) inspect(ctx context.Context, variant *v1alpha1.PackageVariant, set *v1alpha2.PackageVariantSet, stale *staleCheck, index revisionIndex, show func(string, []textdiff.Change)) finding {
	revisions, err := c.revisionsOf(ctx, variant, index)
	pkg := plan.Survey(variant, revisions)
	if err != nil || pkg.Open == nil {
		return finding{err: err}
	}
	revision, files, err := c.readLive(ctx, variant.Namespace, pkg.Open.Name)
	if err != nil || plan.IsPublished(revision) || !plan.OwnedBy(revision, variant.UID) {
		return finding{err: err}
	}
	*pkg.Open = *revision
	outdated, err := stale.blockers(ctx, variant, set)
	if err != nil {
		return finding{err: err}
	}
	reverts, published, err := c.revertBlockers(ctx, variant, revisions, files)
	if err != nil {
		return finding{err: err}
	}
	if blockers := slices.Concat(gateBlockers(revision), outdated, reverts); len(blockers) > 0 {
		return finding{held: &Held{Name: revision.Name, Blockers: blockers}}
	}
	draft := &Draft{Name: revision.Name, Notice: noticeOf(variant), variant: variant, set: set, key: porch.KeyOf(revision), digest: krm.Digest(files), head: pkg.Head}
	if pkg.Latest != nil {
		draft.base, draft.baseNumber = pkg.Latest.Name, pkg.Latest.Spec.Revision
	}
	show(draft.key.String(), textdiff.Compare(record.Hidden(published), record.Hidden(files)))
	return finding{draft: draft}
}

// readLive reads the revision before its files. Its version then makes any later write fail
// unless the files are still these.
func (c *Cluster) readLive(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, krm.Files, error) {
	revision, err := c.porch.Get(ctx, namespace, name)
	if err != nil {
		return nil, nil, err
	}
	resources, err := c.porch.Read(ctx, namespace, name)
	if err != nil {
		return nil, nil, err
	}
	return revision, resources.Spec.Resources, nil
}

// Publish proposes and publishes drafts, and reports each outcome, one at a time.
// It refuses a draft that is no longer what Review saw.
func (c *Cluster) Publish(ctx context.Context, drafts []Draft, report func(Draft, error)) error {
	var mu sync.Mutex
	stale := &staleCheck{Cluster: c}
	return forEach(ctx, len(drafts), func(i int) {
		// An interrupt starts no further draft, but leaves none half-way.
		err := c.publish(context.WithoutCancel(ctx), drafts[i], stale)
		mu.Lock()
		defer mu.Unlock()
		report(drafts[i], err)
	})
}

// publish has the store judge the gates and the branch, as it does for the controller.
func (c *Cluster) publish(ctx context.Context, draft Draft, stale *staleCheck) error {
	revisions, err := c.porch.WithPushes(ctx, porch.AsCommand(draft.variant))
	if err != nil {
		return err
	}
	pkg, err := c.confirm(ctx, draft, revisions)
	if err != nil || plan.IsPublished(pkg.Open) {
		return err
	}
	if err := stale.confirm(ctx, draft.variant, draft.set); err != nil {
		return err
	}
	if pkg.Open.Spec.Lifecycle == porchapi.Draft {
		if _, err := c.porch.Propose(ctx, pkg.Open); err != nil {
			return err
		}
		// Porch renders a draft again when it is proposed.
		if pkg, err = c.confirm(ctx, draft, revisions); err != nil {
			return fmt.Errorf("proposed, but %w", err)
		}
	}
	if plan.IsPublished(pkg.Open) {
		return nil
	}
	published, err := c.porch.Publish(ctx, draft.variant, pkg)
	if errors.Is(err, porch.ErrConflict) {
		return fmt.Errorf("%w; run approve again", err)
	}
	if err != nil {
		return err
	}
	return c.checkNothingSkipped(ctx, draft, published)
}

// confirm returns the package with the live draft as its open revision, if publishing that still does what its diff showed.
func (c *Cluster) confirm(ctx context.Context, draft Draft, revisions []porchapi.PackageRevision) (plan.Package, error) {
	pkg := plan.Survey(draft.variant, revisions)
	owned := pkg.Open != nil
	revision, files, err := c.readLive(ctx, draft.key.Namespace, draft.Name)
	pkg.Open = revision
	switch latest := pkg.Latest; {
	case err != nil:
		return pkg, err
	case krm.Digest(files) != draft.digest:
		return pkg, errors.New("it changed after its diff was shown; run approve again to see it")
	case plan.IsPublished(revision):
		return pkg, nil
	case len(plan.UnmetGates(revision)) > 0:
		return pkg, fmt.Errorf("its gates are no longer True: %s", strings.Join(plan.UnmetGates(revision), ", "))
	case latest == nil && draft.base != "":
		return pkg, fmt.Errorf("%s, which its diff was against, is no longer listed", draft.base)
	case latest != nil && latest.Name != draft.base:
		return pkg, fmt.Errorf("%s was published after its diff was shown; run approve again", latest.Name)
	case !owned || porch.SameVersion(pkg.Head, draft.head):
		return pkg, nil
	}
	reverts, _, err := c.revertBlockers(ctx, draft.variant, revisions, files)
	if len(reverts) > 0 {
		return pkg, errors.New(reverts[0].Message)
	}
	return pkg, err
}
