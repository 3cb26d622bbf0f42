// Package variant is the PackageVariant controller: it observes, asks the core, acts and reports.
package variant

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Reconciler keeps the downstream packages of variants current.
type Reconciler struct {
	Cluster   Cluster
	Objects   Objects
	Porch     *porch.Client
	Revisions *porch.Cache
	Guard     *crdguard.Guard
	// Surroundings is optional. With none, cycles and the deletion of a namespace go unnoticed.
	Surroundings Surroundings
	// AllowPublish lets approvalPolicy: publish approve revisions.
	AllowPublish bool

	memories  memories
	published publishedFiles
	turns     turns
}

// Reconcile makes one pass over a variant.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	variant, err := r.Cluster.Variant(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if variant == nil {
		r.memories.forget(request.NamespacedName)
		r.turns.end(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	p := r.newPass(variant)
	if err := r.Guard.Check(variant.Status.ObservedGeneration); err != nil {
		p.warnOfStockCRDs(err)
		return reconcile.Result{}, nil
	}
	result, skip := p.skip(ctx)
	if !skip && !p.takeTurn(ctx, request.NamespacedName) {
		return reconcile.Result{RequeueAfter: turnLength}, nil
	}
	if !skip {
		result, err = p.report(ctx, p.run(ctx))
	}
	if p.memory.progress == nil {
		r.turns.end(request.NamespacedName)
	}
	return result, err
}

// takeTurn reports whether the pass may start. One that goes on from a wait always may.
func (p *pass) takeTurn(ctx context.Context, variant types.NamespacedName) bool {
	if p.resumed {
		p.turns.extend(variant)
	}
	if p.progress.wait != nil || p.variant.Spec.Downstream == nil {
		return true
	}
	repository, _ := p.Cluster.Repository(ctx, variant.Namespace, p.target().Repo)
	return !repository.OnV1Alpha2() || p.turns.take(variant, repository.Name)
}

func (p *pass) run(ctx context.Context) error {
	spec := p.variant.Spec
	deleting := p.variant.DeletionTimestamp != nil
	pruned := crdguard.Pruned(p.variant.Generation, p.status.ObservedGeneration, p.status.Conditions, p.forced)
	engine.NoteTakeover(spec, p.status)
	if !deleting && !p.hasFinalizer() {
		if err := p.Cluster.SetFinalizer(ctx, p.variant, true); err != nil {
			return err
		}
	}
	switch {
	case deleting && !spec.Suspend:
		return p.retryConflicts(ctx, p.finalize)
	case pruned:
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
	return p.retryConflicts(ctx, p.converge)
}

func (p *pass) hasFinalizer() bool {
	return slices.Contains(p.variant.Finalizers, v1alpha1.Finalizer)
}
