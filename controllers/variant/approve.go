package variant

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

func (p *pass) propose(ctx context.Context) error {
	if err := p.confirmGates(ctx); err != nil {
		return err
	}
	return p.move(ctx, "proposed", porchapi.Proposed)
}

// publish looks once more for a revision published meanwhile, which ours would revert.
func (p *pass) publish(ctx context.Context) error {
	revisions, err := p.Revisions.Refresh(ctx, p.key(p.target()), p.pkg.Owned...)
	if err != nil {
		return err
	}
	if latest := plan.Survey(p.variant, revisions).Latest; latest != nil && (p.pkg.Latest == nil || latest.Name != p.pkg.Latest.Name) {
		return fmt.Errorf("%s was published: %w", latest.Name, porch.ErrConflict)
	}
	if err := p.confirmGates(ctx); err != nil {
		return err
	}
	err = p.move(ctx, "published", porchapi.Published)
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w; install the component config/components/publish: %w", errPublishNotAllowed, err)
	}
	return err
}

// confirmGates judges the gates on a live read of the very files that were checked. Porch does not enforce them.
func (p *pass) confirmGates(ctx context.Context) error {
	open := p.pkg.Open
	live, err := p.Porch.Get(ctx, open.Namespace, open.Name)
	if err != nil {
		return err
	}
	if live.ResourceVersion != open.ResourceVersion || live.Spec.Lifecycle != open.Spec.Lifecycle || len(plan.UnmetGates(live)) > 0 {
		return fmt.Errorf("checking the gates of %s: %w", open.Name, porch.ErrConflict)
	}
	p.updateRevision(live.Name, live)
	return nil
}
