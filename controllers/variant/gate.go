package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// isUnwritable reports whether a derivation failed because its files cannot be written, as a scratch draft or a merge found out.
func isUnwritable(err error) bool {
	return errors.Is(err, porch.ErrRender) || errors.Is(err, porch.ErrRejected) || errors.Is(err, porch.ErrNotText) || errors.Is(err, engine.ErrStray)
}

// gateAfter gates an open draft that lacks a change because of cause, and returns the cause.
// After a conflict the pass starts afresh, and makes the change then.
func (p *pass) gateAfter(ctx context.Context, stored *contents, cause error) error {
	open, failed := p.pkg.Open, classify(cause)
	if failed.class == conflict || open == nil || open.Spec.Lifecycle != porchapi.Draft {
		return cause
	}
	if p.openIsAsync() && !plan.HasPendingGate(open) {
		return errors.Join(cause, p.hold(ctx, stored.kptfile.Gates))
	}
	if p.openIsAsync() || stored.gated {
		return cause
	}
	message := fmt.Sprintf("the changes of PackageVariant %s could not be written; its status says why", p.variant.Name)
	// If the failed write did land after all, this one is stale, and is refused.
	files, err := engine.Gated(stored.files(), failed.reason, message)
	if err == nil {
		err = p.store(ctx, stored, files)
	}
	if errors.Is(err, porch.ErrNotText) {
		err = p.gateByUpdate(ctx, porchapi.Condition{Type: v1alpha1.PendingGate, Status: "False", Reason: failed.reason, Message: message})
	}
	if err == nil {
		p.did("gated %s", stored.Name)
	}
	return errors.Join(cause, err)
}

// gateByUpdate has Porch edit the Kptfile itself, for a package that a write of files would corrupt.
func (p *pass) gateByUpdate(ctx context.Context, condition porchapi.Condition) error {
	wanted := p.pkg.Open.DeepCopy()
	wanted.Spec.ReadinessGates = append(wanted.Spec.ReadinessGates, porchapi.ReadinessGate{ConditionType: condition.Type})
	others := slices.DeleteFunc(wanted.Status.Conditions, func(c porchapi.Condition) bool { return c.Type == condition.Type })
	wanted.Status.Conditions = append(others, condition)
	gated, err := p.Porch.Update(ctx, p.pkg.Open, wanted)
	if err == nil {
		p.updateRevision(gated.Name, gated)
	}
	return err
}
