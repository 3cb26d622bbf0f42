package variant

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

func (p *pass) propose(ctx context.Context) error {
	if err := p.confirmGates(ctx); err != nil {
		return err
	}
	return p.move(ctx, "proposed", porchapi.Proposed)
}

// publish looks once more for work that ours would revert. Porch has no precondition for that, so it
// also looks afterwards: the next step then finds a revision that came just before ours, and merges it in.
func (p *pass) publish(ctx context.Context) error {
	revisions, err := p.Revisions.Refresh(ctx, p.key(p.target()), p.pkg.Owned...)
	if err != nil {
		return err
	}
	if err := p.awaitNumbers(ctx, revisions); err != nil {
		return err
	}
	if now := plan.Survey(p.variant, revisions); !sameVersion(now.Latest, p.pkg.Latest) || !sameVersion(now.Head, p.pkg.Head) {
		return fmt.Errorf("%s has changed on its branch: %w", p.key(p.target()), porch.ErrConflict)
	}
	if err := p.confirmGates(ctx); err != nil {
		return err
	}
	err = p.move(ctx, "published", porchapi.Published)
	if apierrors.IsForbidden(err) && !p.openIsAsync() {
		return fmt.Errorf("%w; install the component config/components/publish: %w", errPublishNotAllowed, err)
	}
	if err != nil {
		return err
	}
	if revisions, err = p.Revisions.Refresh(ctx, p.key(p.target()), p.pkg.Owned...); err != nil {
		return err
	}
	p.setRevisions(revisions)
	return nil
}

func sameVersion(a, b *porchapi.PackageRevision) bool {
	return a == b || a != nil && b != nil && a.Name == b.Name && a.ResourceVersion == b.ResourceVersion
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
