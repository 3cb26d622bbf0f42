package cluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// staleCheck finds out whether the draft of a variant is what the variant and its set want now.
// It reads each upstream once, and expands each generation of a set once.
type staleCheck struct {
	*Cluster
	upstreams  once.Map[porch.PackageKey, []porchapi.PackageRevision]
	expansions once.Map[generation, *fanout.Expansion]
}

type generation struct {
	uid    types.UID
	number int64
}

// blockers returns why the variant's open revision may be stale. The set is nil for a variant that has none.
func (s *staleCheck) blockers(ctx context.Context, variant *v1alpha1.PackageVariant, set *v1alpha2.PackageVariantSet) ([]Blocker, error) {
	// The draft of a variant that is not Ready may lack its changes.
	if state, own := stateOf(variant, variant.Spec.Suspend, variant.Status.Conditions); state != Ready {
		if own[0].Reason == v1alpha1.ReasonAwaitingReview {
			return []Blocker{{reasonStale, "it lacks the variant's latest change; reject the proposal, and the controller brings it up to date"}}, nil
		}
		return own, nil
	}
	if order := variant.Spec.Release; order != nil && order.Hold != "" && set != nil {
		return []Blocker{{v1alpha1.ReasonHeld, order.Hold}}, nil
	}
	if upstream, checked := variant.Spec.Upstream, variant.Status.Upstream; upstream != nil && upstream.Track != "" && checked != nil {
		resolved, err := s.resolve(ctx, variant.Namespace, *upstream)
		if err != nil {
			return nil, err
		}
		if resolved.Name != checked.Name {
			return []Blocker{{reasonNotChecked, "pkgvar-controller has not moved it to " + resolved.Name + " yet"}}, nil
		}
	}
	if set == nil {
		return nil, nil
	}
	return s.setBlockers(ctx, variant, set)
}

func (s *staleCheck) setBlockers(ctx context.Context, variant *v1alpha1.PackageVariant, set *v1alpha2.PackageVariantSet) ([]Blocker, error) {
	switch {
	case set.DeletionTimestamp != nil:
		return []Blocker{{reasonDeleting, "the deletion of the set " + set.Name + " has begun"}}, nil
	case set.Spec.Suspend:
		return []Blocker{{v1alpha1.ReasonSuspended, "the set " + set.Name + " is suspended"}}, nil
	case fanout.ArrivalsOf(variant).Last().Earlier:
		return nil, nil // It is meant to have what its wave runs.
	}
	expansion, err := s.expansions.Get(generation{set.UID, set.Generation}, func() (*fanout.Expansion, error) { return s.expand(ctx, set) })
	switch {
	case err != nil && isUpToDate(set):
		// An approver need not have the right to list what the set selects.
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("finding out what the set %s wants: %w", set.Name, err)
	case !expansion.Wants(variant):
		return []Blocker{{reasonStale, "the set " + set.Name + " now wants something else of " + variant.Name + ", and has not passed that on yet"}}, nil
	}
	return nil, nil
}

// isUpToDate reports whether the controller found that a set has exactly the children that it wants.
func isUpToDate(set *v1alpha2.PackageVariantSet) bool {
	ready := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != set.Generation || set.Status.Updated != set.Status.Desired || set.Status.HeldDeletions != nil {
		return false
	}
	switch ready.Reason {
	case v1alpha2.ReasonReconciled, v1alpha2.ReasonProgressing, v1alpha2.ReasonRollingOut, v1alpha2.ReasonChildFailed:
		return true
	}
	return false // The counts may be those of an earlier spec.
}

func (s *staleCheck) resolve(ctx context.Context, namespace string, upstream v1alpha1.Upstream) (*porchapi.PackageRevision, error) {
	key := porch.PackageKey{Namespace: namespace, Repo: upstream.Repo, Package: upstream.Package}
	revisions, err := s.upstreams.Get(key, func() ([]porchapi.PackageRevision, error) { return s.porch.Cache.Refresh(ctx, key) })
	if err != nil {
		return nil, err
	}
	return plan.ResolveUpstream(upstream, revisions)
}

func (s *staleCheck) expand(ctx context.Context, set *v1alpha2.PackageVariantSet) (*fanout.Expansion, error) {
	compiled, mistakes := fanout.Compile(set)
	if compiled == nil {
		return nil, mistakes.ToAggregate()
	}
	upstream, err := s.resolve(ctx, set.Namespace, *set.Spec.Upstream)
	if err != nil {
		return nil, err
	}
	targets := &targetLists{kube: s.kube, namespace: set.Namespace}
	in := targets.inputs(ctx)
	in.Upstream = upstream
	expansion := compiled.Expand(in)
	return expansion, targets.failure
}

// confirm fails unless a variant, read again, still wants the draft that it wanted when it was reviewed.
func (s *staleCheck) confirm(ctx context.Context, reviewed *v1alpha1.PackageVariant, reviewedSet *v1alpha2.PackageVariantSet) error {
	var variant v1alpha1.PackageVariant
	if err := s.kube.Get(ctx, client.ObjectKeyFromObject(reviewed), &variant); err != nil {
		return fmt.Errorf("reading its variant: %w", err)
	}
	var set *v1alpha2.PackageVariantSet
	if reviewedSet != nil {
		set = &v1alpha2.PackageVariantSet{}
		if err := s.kube.Get(ctx, client.ObjectKeyFromObject(reviewedSet), set); err != nil {
			return fmt.Errorf("reading its set: %w", err)
		}
	}
	blockers, err := s.blockers(ctx, &variant, set)
	if len(blockers) > 0 {
		return fmt.Errorf("it is held since its diff was shown: %s", blockers[0])
	}
	return err
}

// holds returns why approve would hold a variant's draft whose gates are met.
func (s *staleCheck) holds(ctx context.Context, variant *v1alpha1.PackageVariant, set *v1alpha2.PackageVariantSet, revisions []porchapi.PackageRevision) []Blocker {
	open := plan.Survey(variant, revisions).Open
	if open == nil || len(plan.UnmetGates(open)) > 0 {
		return nil
	}
	if state, own := stateOf(variant, variant.Spec.Suspend, variant.Status.Conditions); state != Ready {
		return []Blocker{{own[0].Reason, "it is held until its variant is Ready"}}
	}
	blockers, err := s.blockers(ctx, variant, set)
	if len(blockers) == 0 && err == nil {
		var draft *porchapi.PackageRevisionResources
		if draft, err = s.porch.Read(ctx, variant.Namespace, open.Name); err == nil {
			blockers, _, err = s.revertBlockers(ctx, variant, revisions, draft.Spec.Resources)
		}
	}
	if err != nil {
		return []Blocker{{reasonNotChecked, "whether it can be approved is not known: " + err.Error()}}
	}
	return blockers
}
