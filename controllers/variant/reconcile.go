// Package variant is the PackageVariant controller. A pass observes, derives, writes and reports.
package variant

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	maxAttempts = 4
	// maxSteps is well above the longest path: withdraw, write, propose and publish, and
	// all that again for a revision that was published just before ours.
	maxSteps = 20
)

// Reconciler keeps the downstream packages of variants current.
type Reconciler struct {
	Cluster      Cluster
	Objects      Objects
	Snapshots    Snapshots
	Store        *porch.Store
	Guard        *crdguard.Guard
	Surroundings Surroundings
	// AllowPublish lets approvalPolicy: publish approve revisions.
	AllowPublish bool

	memories memories
}

// Reconcile makes one pass over a variant.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	variant, err := r.Cluster.Variant(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if variant == nil {
		r.memories.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	p := r.newPass(variant)
	if err := r.Guard.Check(variant.Status.ObservedGeneration); err != nil {
		p.warnOfStockCRDs(err)
		return reconcile.Result{}, nil
	}
	began, err := p.glance(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	if result, skip := p.skip(began); skip {
		return result, nil
	}
	return p.report(ctx, began, p.run(ctx))
}

func (p *pass) run(ctx context.Context) error {
	spec := p.variant.Spec
	deleting := p.variant.DeletionTimestamp != nil
	engine.NoteTakeover(spec, p.status)
	if !deleting && !p.hasFinalizer() {
		if err := p.Cluster.SetFinalizer(ctx, p.variant, true); err != nil {
			return err
		}
	}
	switch {
	case deleting && !spec.Suspend:
		return p.retryConflicts(ctx, p.finalize)
	case crdguard.Pruned(p.variant.Generation, p.status.ObservedGeneration, p.status.Conditions, p.recheckRequested()):
		return stalled(v1alpha1.ReasonFieldsPruned, errors.New(crdguard.PrunedAdvice))
	case spec.Suspend:
		return suspended(deleting)
	}
	if mistakes := mutate.Validate(p.variant); len(mistakes) > 0 {
		return stalled(v1alpha1.ReasonValidationError, mistakes.ToAggregate())
	}
	if err := p.checkCycle(ctx); err != nil {
		return err
	}
	return p.retryConflicts(ctx, p.convergeOrRollBack)
}

// converge takes steps until the package carries the variant's changes, or must wait.
func (p *pass) converge(ctx context.Context) error {
	if err := p.observe(ctx); err != nil {
		return err
	}
	for range maxSteps {
		if err := p.deleteOvertakenRollbacks(ctx); err != nil {
			return err
		}
		step, err := p.derive(ctx)
		if err != nil {
			return err
		}
		if done, err := p.write(ctx, step); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing; does a function edit the Kptfile?", p.key(p.target()))
}

// retryConflicts starts a phase afresh, on live reads, when it loses a race or meets a package that the cache may have lacked.
func (p *pass) retryConflicts(ctx context.Context, phase func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := phase(ctx)
		unforeseen := attempt == 1 && errors.Is(err, porch.ErrPackageInTheWay)
		if err == nil || classify(err).class != conflict && !unforeseen || attempt == maxAttempts {
			return err
		}
		p.reader = p.Store.Live()
	}
}
