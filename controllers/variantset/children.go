package variantset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

const (
	// maxWritesPerPass keeps a large set responsive to suspend. The writes' events start the next pass.
	maxWritesPerPass = 1000
	parallelWrites   = 8
)

// errChildChanged means that the plan did not see the child as it is.
var errChildChanged = errors.New("the child has changed")

// applyChildren makes the planned writes. One that fails spares the rest.
func (p *pass) applyChildren(ctx context.Context) error {
	var (
		mu      sync.Mutex
		group   errgroup.Group
		written int
	)
	group.SetLimit(parallelWrites)
	writes := slices.Concat(p.plan.Upkeep, p.plan.Writes)
	errs := make([]error, len(writes))
	for i, write := range writes {
		mu.Lock()
		enough := written >= maxWritesPerPass
		mu.Unlock()
		if enough {
			break
		}
		group.Go(func() error {
			applied, err := p.applyChild(ctx, write)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				written++
				p.memory.unseen.add(applied.UID, unseenWrite{generation: applied.Generation})
			case errors.Is(err, errChildChanged):
				p.recheck = true
			default:
				errs[i] = fmt.Errorf("writing child %s: %w", write.Name, err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), summarize(errs))
}

// applyChild retries while the child's own status writes get in the way.
func (p *pass) applyChild(ctx context.Context, write fanout.Write) (applied *v1alpha1.PackageVariant, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		applied = write.Variant(p.set)
		live := &v1alpha1.PackageVariant{}
		err := p.live.Get(ctx, client.ObjectKeyFromObject(applied), live)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		options := []client.PatchOption{client.FieldOwner(v1alpha2.FieldManager)}
		switch exists := err == nil; {
		case exists != (write.Existing != nil), exists && !asPlanned(live, write.Existing):
			return errChildChanged
		case exists:
			if err := p.Guard.Check(live.Status.ObservedGeneration); err != nil {
				return err
			}
			if err := p.confirmAdoption(ctx, live); err != nil {
				return err
			}
			if err := p.becomeSpecManager(ctx, live); err != nil {
				return err
			}
			applied.UID, applied.ResourceVersion = live.UID, live.ResourceVersion
			options = append(options, client.ForceOwnership)
		}
		body, err := json.Marshal(applied)
		if err != nil {
			return err
		}
		return p.client.Patch(ctx, applied, client.RawPatch(types.ApplyPatchType, body), options...)
	})
	return applied, err
}

// confirmAdoption keeps a child that kubectl delete --cascade=orphan has just orphaned from getting
// its owner back, and with it the garbage collector.
func (p *pass) confirmAdoption(ctx context.Context, child *v1alpha1.PackageVariant) error {
	if metav1.IsControlledBy(child, p.set) {
		return nil
	}
	set := &v1alpha2.PackageVariantSet{}
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(p.set), set); client.IgnoreNotFound(err) != nil {
		return err
	}
	if set.UID != p.set.UID || set.DeletionTimestamp != nil {
		return errChildChanged
	}
	return nil
}

func asPlanned(live, planned *v1alpha1.PackageVariant) bool {
	return live.UID == planned.UID && live.Generation == planned.Generation && fanout.Parent(live) == fanout.Parent(planned) &&
		live.Annotations[v1alpha2.TargetAnnotation] == planned.Annotations[v1alpha2.TargetAnnotation] && maps.Equal(live.Labels, planned.Labels)
}

// deleteChildren uses background propagation. With foreground, the garbage collector
// would destroy a child's unanchored revisions before its finalizer could apply the deletion policy.
func (p *pass) deleteChildren(ctx context.Context) error {
	var errs []error
	for _, child := range p.plan.Deletions.Now {
		// Porch's own CRD would have hidden that the child is suspended.
		if err := p.Guard.Check(child.Status.ObservedGeneration); err != nil {
			return err
		}
		err := p.client.Delete(ctx, child.DeepCopy(), client.Preconditions{UID: &child.UID},
			client.PropagationPolicy(metav1.DeletePropagationBackground))
		if err != nil && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("deleting child %s: %w", child.Name, err))
			continue
		}
		p.deleted = append(p.deleted, child.Name)
		p.memory.unseen.add(child.UID, unseenWrite{deleted: true})
	}
	return summarize(errs)
}

// summarize keeps the first error and counts the rest, which could be thousands.
func summarize(errs []error) error {
	var first error
	var others int
	for _, err := range errs {
		if first == nil {
			first = err
		} else if err != nil {
			others++
		}
	}
	if others > 0 {
		return fmt.Errorf("%w (and %d more)", first, others)
	}
	return first
}
