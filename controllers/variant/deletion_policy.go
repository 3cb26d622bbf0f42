package variant

import (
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
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// disownRecheckDelay outlasts the reads that overlap a write. Porch's CR cache has a read store the
// metadata that it first saw, which can bring an owner back, with no event, after a get showed it gone.
const disownRecheckDelay = 2 * time.Second

var (
	errRecheckingOwners = errors.New("making sure that the revisions stay without their owner")
	errTerminating      = errors.New("nothing is written to the package")
)

// finalize lets go of every package, and only then of the variant.
func (p *pass) finalize(ctx context.Context) error {
	// Only the cache knows of a package that the variant left before status recorded it.
	if !p.Store.Cache.Synced(p.variant.Namespace) {
		return porch.ErrNotSynced
	}
	if err := p.Store.DeleteLeftScratch(ctx, p.variant); err != nil {
		return err
	}
	if err := p.disownFormerTargets(ctx); err != nil {
		return err
	}
	if p.hasUsableTarget() {
		if err := p.disown(ctx, p.target()); err != nil {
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
	return len(p.knownRevisions()) > 0 || indexOf(p.status.Owned, p.target()) >= 0 ||
		!slices.ContainsFunc(mutate.Validate(p.variant), func(mistake *field.Error) bool { return strings.HasPrefix(mistake.Field, "spec.downstream") })
}

// formerTargets returns the packages other than spec.downstream that the variant still owns.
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
	for _, key := range p.Store.Cache.ClaimedBy(p.variant.UID) {
		target := v1alpha1.Downstream{Repo: key.Repo, Package: key.Package}
		if !isNew(target) || plan.IsScratch(key.Package) {
			continue
		}
		if len(plan.Disown(p.withStatus(), p.Store.Cache.Known(key))) > 0 {
			targets = append(targets, target)
		}
	}
	return targets
}

func (p *pass) disownFormerTargets(ctx context.Context) error {
	for _, target := range p.formerTargets() {
		if err := p.disown(ctx, target); err != nil {
			return err
		}
	}
	return nil
}

// disown treats one package by the deletion policy, and records what is left of it.
// The package stays in status.owned until a later look finds no owner to remove.
func (p *pass) disown(ctx context.Context, target v1alpha1.Downstream) error {
	began := time.Now()
	if p.memory.recheckOwnersAt.After(began) {
		return errRecheckingOwners
	}
	owned := plan.Remembered(p.status.Owned, target)
	disowned := slices.Clone(plan.Remembered(p.status.Released, target))
	repository, err := p.Store.Repository(ctx, p.variant.Namespace, target.Repo)
	if err != nil {
		return err
	}
	if repository == nil {
		// Porch forgets a repository that is unregistered, so nothing can be destroyed there.
		if err := p.disownAbandoned(ctx, target); err != nil {
			return err
		}
		disowned = append(disowned, owned...)
	} else {
		left, err := p.disownRevisions(ctx, target, owned)
		// Nothing is written to a package before status lists it, so no sync could show anything to disown.
		if err != nil && (!errors.Is(err, porch.ErrRepositoryNotSynced) || indexOf(p.status.Owned, target) >= 0) {
			return err
		}
		disowned = append(disowned, left...)
	}
	if len(disowned) > 0 {
		remember(&p.status.Released, target, disowned)
	}
	if p.memory.recheckOwnersAt.After(began) {
		return errRecheckingOwners
	}
	if indexOf(p.status.Owned, target) >= 0 {
		p.status.Branch = nil
	}
	forget(&p.status.Owned, target)
	p.status.DownstreamTargets = slices.DeleteFunc(p.status.DownstreamTargets, func(t v1alpha1.DownstreamTarget) bool { return slices.Contains(owned, t.Name) })
	return nil
}

// disownRevisions returns the names of the variant's revisions that remain, with no owner.
func (p *pass) disownRevisions(ctx context.Context, target v1alpha1.Downstream, owned []string) ([]string, error) {
	key := p.key(target)
	revisions, err := p.Store.Revisions(ctx, p.variant, key, owned...)
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 {
		// An empty list may be an outage. After a get has succeeded, a second one is believed.
		if err := p.Store.CheckNoFirstDraft(ctx, key); err != nil {
			return nil, err
		}
		var unrecorded []string
		if len(owned) == 0 && indexOf(p.status.Owned, target) >= 0 {
			unrecorded = []string{porch.FirstDraftName(key)}
		}
		if revisions, err = p.Store.Revisions(ctx, p.variant, key, unrecorded...); err != nil {
			return nil, err
		}
	}
	if err := p.Store.DeleteUnlistedScratch(ctx, p.variant, target.Repo); err != nil {
		return nil, err
	}
	var left []string
	for _, r := range revisions {
		if slices.Contains(owned, r.Name) && metav1.GetControllerOf(&r) == nil && (plan.IsPublished(&r) || plan.Creator(&r) == p.variant.UID) {
			left = append(left, r.Name)
		}
	}
	changes, err := p.planDisowning(ctx, target, revisions)
	if err != nil {
		return nil, err
	}
	if err := p.checkNotTerminating(ctx, changes); err != nil {
		return nil, err
	}
	for _, change := range changes {
		// Recorded first, so that a failure half-way leaves every name in status.
		owned = append(slices.Clone(owned), change.Read.Name)
		remember(&p.status.Owned, target, owned)
		err := p.disownRevision(ctx, change)
		if change.Wanted != nil {
			p.memory.recheckOwnersAt = time.Now().Add(disownRecheckDelay)
		}
		if err != nil {
			return nil, err
		}
		if err := p.confirmDisowned(ctx, change); err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(name string) bool { return name == change.Read.Name })
		if change.Wanted != nil {
			left = append(left, change.Read.Name)
		}
	}
	return left, nil
}

// planDisowning follows the deletion policy, except where that would destroy what is somebody else's.
func (p *pass) planDisowning(ctx context.Context, target v1alpha1.Downstream, revisions []porchapi.PackageRevision) ([]plan.Change, error) {
	others, err := p.otherClaimants(ctx, target)
	if err != nil {
		return nil, err
	}
	variant := p.withStatus()
	if plan.StaysInUse(variant, others) {
		variant.Spec.DeletionPolicy = v1alpha1.DeletionOrphan
	}
	changes := plan.Disown(variant, revisions)
	for i, change := range changes {
		if change.Kind != plan.Delete {
			continue
		}
		// The revision was read before its files, so the deletion is refused if they change after this.
		stored, err := p.Store.Read(ctx, variant.Namespace, change.Read.Name)
		if err != nil {
			return nil, err
		}
		if files := stored.Spec.Resources; len(files) > 0 && !engine.HasOnlyOurWork(variant, change.Read, files) {
			changes[i] = plan.Kept(variant, change.Read)
		}
	}
	return changes, nil
}

// checkNotTerminating keeps the deletion policy from helping Kubernetes to destroy revisions. While it empties a
// namespace it deletes every revision that it may, so a proposal to delete one would need nobody's approval.
// The wait ends with the Repository, which goes too, and Porch then forgets the owners.
func (p *pass) checkNotTerminating(ctx context.Context, changes []plan.Change) error {
	for _, change := range changes {
		if change.Read.DeletionTimestamp != nil {
			return fmt.Errorf("%w while %s is terminating; waiting for it or its Repository to go", errTerminating, change.Read.Name)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	terminating, err := p.Surroundings.Terminating(ctx, p.variant.Namespace)
	if terminating {
		return fmt.Errorf("%w while the namespace is being deleted; waiting for the Repository %s to go", errTerminating, changes[0].Read.Spec.Repository)
	}
	return err
}

func (p *pass) confirmDisowned(ctx context.Context, change plan.Change) error {
	live, err := p.Store.Get(ctx, p.variant.Namespace, change.Read.Name)
	switch {
	case errors.Is(err, porch.ErrNotFound):
		return nil
	case err != nil:
		return err
	case change.Wanted == nil || plan.OwnedBy(live, p.variant.UID):
		return fmt.Errorf("%s still has its owner: %w", live.Name, porch.ErrConflict)
	}
	return nil
}

func (p *pass) disownRevision(ctx context.Context, change plan.Change) (err error) {
	if change.Wanted == nil {
		err = p.Store.DeleteUnchanged(ctx, change.Read)
	} else {
		_, err = p.Store.Update(ctx, change.Read, change.Wanted)
	}
	if err == nil {
		p.did("%s %s", change.Kind, change.Read.Name)
	}
	return err
}

// disownAbandoned takes the variant off the revisions that have outlived their Repository, so that Kubernetes can collect them.
func (p *pass) disownAbandoned(ctx context.Context, target v1alpha1.Downstream) error {
	revisions, err := p.Store.Abandoned(ctx, p.key(target))
	if err != nil {
		return err
	}
	orphaning := p.withStatus()
	orphaning.Spec.DeletionPolicy = v1alpha1.DeletionOrphan
	for _, change := range plan.Disown(orphaning, revisions) {
		if err := p.disownRevision(ctx, change); err != nil && !errors.Is(err, porch.ErrNotFound) && !errors.Is(err, porch.ErrTerminating) {
			return err
		}
	}
	return nil
}
