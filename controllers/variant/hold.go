package variant

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// openIsAsync reports whether the variant has an open revision on v1alpha2.
func (p *pass) openIsAsync() bool {
	return p.pkg.Open != nil && p.pkg.Open.Status.Async != nil
}

// awaitOpen waits until Porch's controller is done with the open revision, and deals with what it could not do.
func (p *pass) awaitOpen(ctx context.Context) error {
	open := p.pkg.Open
	switch {
	case !p.openIsAsync():
		return nil
	case open.Busy():
		return p.waitForBusy(ctx, open)
	case open.Content() == porchapi.CreateFailed:
		// Porch does not try again. The draft's deletion must not cut the retry's delay short.
		p.memory.attempted = open.Name
		_, err := p.apply(ctx, plan.Change{Verb: "deleted the half-made", Read: open})
		return errors.Join(porch.ContentError(open), err)
	case open.Content() != porchapi.Rendered && !plan.HasPendingGate(open):
		// Somebody else's write failed, or was proposed before its render. Porch would let it be published.
		if err := p.hold(ctx, nil); err != nil {
			return err
		}
		p.did("gated %s", open.Name)
		return waitFor(p.pkg.Open, nothing)
	}
	p.memory.attempted = ""
	return nil
}

// hold keeps the open revision from being published. kptfileGates are those that its Kptfile has.
func (p *pass) hold(ctx context.Context, kptfileGates []string) error {
	return p.changeOpen(ctx, plan.Held(p.pkg.Open, kptfileGates))
}

// holdForWrite is hold with the markers that the write will have. It fails if anybody has written since the revision was read.
func (p *pass) holdForWrite(ctx context.Context, stored *contents, markers map[string]string) error {
	open := p.pkg.Open
	wanted := plan.Rebased(plan.Held(open, stored.kptfile.Gates), markers)
	// A blank Kptfile has no gates that could replace the hold.
	if !equality.Semantic.DeepEqual(open, wanted) || plan.IsBlank(stored.Spec.Resources) {
		return p.changeOpen(ctx, wanted)
	}
	// With nothing to change there is no precondition, and the render of a person's edit takes the hold off.
	live, err := p.Porch.Get(ctx, open.Namespace, open.Name)
	if err == nil && (!plan.AwaitsWrite(live) || !plan.HasPendingGate(live)) {
		err = fmt.Errorf("holding %s: %w", open.Name, porch.ErrConflict)
	}
	return err
}

// unhold gives the open revision the gates of stored, its files. It fails if anybody has written since the revision was read.
func (p *pass) unhold(ctx context.Context, stored *contents) error {
	if !p.openIsAsync() {
		return nil
	}
	err := p.changeOpen(ctx, plan.Unheld(p.pkg.Open, stored.kptfile))
	if err == nil {
		p.noteRead(stored)
	}
	return err
}

func (p *pass) changeOpen(ctx context.Context, wanted *porchapi.PackageRevision) error {
	open := p.pkg.Open
	if equality.Semantic.DeepEqual(open, wanted) {
		return nil
	}
	changed, err := p.Porch.Update(ctx, open, wanted)
	if err == nil {
		p.updateRevision(changed.Name, changed)
	}
	return err
}

// discardIfLost deletes the object of a draft whose files went with an earlier Repository of the same name.
func (p *pass) discardIfLost(ctx context.Context, cause error) error {
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.target().Repo)
	if err != nil || repository == nil || repository.Syncing() || !p.pkg.Open.CreationTimestamp.Before(&repository.CreationTimestamp) {
		return errors.Join(cause, err)
	}
	return p.discardOpen(ctx)
}
