package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// releaseRecheckDelay outlasts the reads that overlap a write. Porch's CR cache has a read store the
// metadata that it first saw, which can bring an owner back, with no event, after a get showed it gone.
const releaseRecheckDelay = 2 * time.Second

var (
	errRecheckingRelease = errors.New("making sure that the released revisions stay released")
	errTerminating       = errors.New("nothing is written to the package")
)

// finalize lets go of every package, and only then of the variant.
func (p *pass) finalize(ctx context.Context) error {
	// Only the cache knows of a package that the variant left before status recorded it.
	if _, err := p.Revisions.Package(p.variant.Namespace, "", ""); err != nil {
		return err
	}
	if err := p.deleteLeftScratch(ctx); err != nil {
		return err
	}
	if err := p.releaseFormerTargets(ctx); err != nil {
		return err
	}
	if p.hasUsableTarget() {
		if err := p.release(ctx, p.target()); err != nil {
			return err
		}
	}
	if err := p.Cluster.SetFinalizer(ctx, p.variant, false); err != nil {
		return err
	}
	p.memory.finalized = p.variant.UID
	return nil
}

func (p *pass) hasUsableTarget() bool {
	if p.variant.Spec.Downstream == nil {
		return false
	}
	cached, _ := p.cached(p.variant.Spec.Downstream)
	return len(cached) > 0 || indexOf(p.status.Owned, p.target()) >= 0 ||
		!slices.ContainsFunc(mutate.Validate(p.variant), func(mistake *field.Error) bool { return strings.HasPrefix(mistake.Field, "spec.downstream") })
}

// formerTargets returns the packages other than spec.downstream that the variant still holds.
func (p *pass) formerTargets() []v1alpha1.Downstream {
	var targets []v1alpha1.Downstream
	isNew := func(target v1alpha1.Downstream) bool {
		return (p.variant.Spec.Downstream == nil || target != p.target()) && !slices.Contains(targets, target)
	}
	for _, entry := range p.status.Owned {
		if isNew(entry.Downstream) {
			targets = append(targets, entry.Downstream)
		}
	}
	for _, key := range p.Revisions.ClaimedBy(p.variant.UID) {
		target := v1alpha1.Downstream{Repo: key.Repo, Package: key.Package}
		if !isNew(target) || plan.IsScratch(key.Package) {
			continue
		}
		if cached, _ := p.cached(&target); len(plan.Release(p.withStatus(), cached)) > 0 {
			targets = append(targets, target)
		}
	}
	return targets
}

func (p *pass) releaseFormerTargets(ctx context.Context) error {
	for _, target := range p.formerTargets() {
		if err := p.release(ctx, target); err != nil {
			return err
		}
	}
	return nil
}

// release treats one package by the deletion policy, and records what is left of it.
// The variant holds the package until a later look finds no owner to remove.
func (p *pass) release(ctx context.Context, target v1alpha1.Downstream) error {
	began := time.Now()
	if p.memory.recheckReleaseAt.After(began) {
		return errRecheckingRelease
	}
	owned := plan.Remembered(p.status.Owned, target)
	released := slices.Clone(plan.Remembered(p.status.Released, target))
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, target.Repo)
	if err != nil {
		return err
	}
	if repository == nil {
		// Porch forgets a repository that is unregistered, so nothing can be destroyed there.
		if err := p.releaseAbandoned(ctx, target); err != nil {
			return err
		}
		released = append(released, owned...)
	} else {
		left, err := p.releaseRevisions(ctx, target, owned)
		if err != nil {
			return err
		}
		released = append(released, left...)
	}
	if len(released) > 0 {
		remember(&p.status.Released, target, released)
	}
	if p.memory.recheckReleaseAt.After(began) {
		return errRecheckingRelease
	}
	if indexOf(p.status.Owned, target) >= 0 {
		p.status.Branch = nil
	}
	forget(&p.status.Owned, target)
	p.status.DownstreamTargets = slices.DeleteFunc(p.status.DownstreamTargets, func(t v1alpha1.DownstreamTarget) bool { return slices.Contains(owned, t.Name) })
	return nil
}

// releaseRevisions returns the names of the variant's revisions that remain, with no owner.
func (p *pass) releaseRevisions(ctx context.Context, target v1alpha1.Downstream, owned []string) ([]string, error) {
	revisions, err := p.refresh(ctx, target, owned...)
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 {
		// An empty list may be an outage. After a get has succeeded, a second one is believed.
		if err := p.probe(ctx, target, plan.Package{}); err != nil {
			return nil, err
		}
		var unrecorded []string
		if len(owned) == 0 && indexOf(p.status.Owned, target) >= 0 {
			unrecorded = []string{plan.RevisionName(target.Repo, target.Package, plan.Package{}.NextWorkspace(0))}
		}
		if revisions, err = p.refresh(ctx, target, unrecorded...); err != nil {
			return nil, err
		}
	}
	if err := p.deleteUnlistedScratch(ctx, target.Repo); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.awaitNumbers(ctx, revisions), awaitDeletions(p.variant.UID, revisions)); err != nil {
		return nil, err
	}
	var left []string
	for _, r := range revisions {
		if slices.Contains(owned, r.Name) && metav1.GetControllerOf(&r) == nil && (plan.IsPublished(&r) || plan.Creator(&r) == p.variant.UID) {
			left = append(left, r.Name)
		}
	}
	changes := plan.Release(p.withStatus(), revisions)
	if err := p.checkNotTerminating(ctx, changes); err != nil {
		return nil, err
	}
	var deletion error
	for _, change := range changes {
		// Recorded first, so that a failure half-way leaves every name in status.
		owned = append(slices.Clone(owned), change.Read.Name)
		remember(&p.status.Owned, target, owned)
		_, err := p.apply(ctx, change)
		if change.Wanted != nil {
			p.memory.recheckReleaseAt = time.Now().Add(releaseRecheckDelay)
		}
		if err != nil {
			return nil, err
		}
		if change.Wanted == nil && change.Read.Status.Async != nil {
			deletion = waitFor(change.Read, deleting)
		} else if err := p.confirmReleased(ctx, change); err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(name string) bool { return name == change.Read.Name })
		if change.Wanted != nil {
			left = append(left, change.Read.Name)
		}
	}
	return left, deletion
}

// checkNotTerminating keeps a release from helping Kubernetes to destroy revisions. While it empties a
// namespace it deletes every revision that it may, so a proposal to delete one would need nobody's approval.
// The wait ends with the Repository, which goes too, and Porch then forgets the owners.
func (p *pass) checkNotTerminating(ctx context.Context, changes []plan.Change) error {
	for _, change := range changes {
		if change.Read.DeletionTimestamp != nil {
			return fmt.Errorf("%w while %s is terminating; waiting for it or its Repository to go", errTerminating, change.Read.Name)
		}
	}
	if len(changes) == 0 || p.Surroundings == nil {
		return nil
	}
	terminating, err := p.Surroundings.Terminating(ctx, p.variant.Namespace)
	if terminating {
		return fmt.Errorf("%w while the namespace is being deleted; waiting for the Repository %s to go", errTerminating, changes[0].Read.Spec.Repository)
	}
	return err
}

func (p *pass) confirmReleased(ctx context.Context, change plan.Change) error {
	live, err := p.Porch.Get(ctx, p.variant.Namespace, change.Read.Name)
	switch {
	case errors.Is(err, porch.ErrNotFound):
		return nil
	case err != nil:
		return err
	case change.Wanted == nil || plan.OwnedBy(live, p.variant.UID):
		return fmt.Errorf("%s is not released yet: %w", live.Name, porch.ErrConflict)
	}
	return nil
}

// apply makes one change, and returns the revision that results, if any.
func (p *pass) apply(ctx context.Context, change plan.Change) (*porchapi.PackageRevision, error) {
	var result *porchapi.PackageRevision
	var err error
	if change.Wanted == nil {
		err = p.deleteUnchanged(ctx, change.Read)
	} else {
		result, err = p.Porch.Update(ctx, change.Read, change.Wanted)
	}
	if err == nil {
		p.did("%s %s", change.Verb, change.Read.Name)
	}
	return result, err
}

// deleteUnchanged stands in for the precondition that v1alpha1 ignores: the draft may have been published since.
func (p *pass) deleteUnchanged(ctx context.Context, read *porchapi.PackageRevision) error {
	live, err := p.Porch.Get(ctx, read.Namespace, read.Name)
	if err != nil {
		return err
	}
	if live.ResourceVersion != read.ResourceVersion || live.Spec.Lifecycle != read.Spec.Lifecycle {
		return fmt.Errorf("deleting %s: %w", read.Name, porch.ErrConflict)
	}
	return p.Porch.Delete(ctx, live)
}
