package variant

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// review moves the open revision one stage on or back, or says whom it waits for.
func (p *pass) review(ctx context.Context, next plan.Step) error {
	open := p.pkg.Open
	switch next {
	case plan.Withdraw:
		withdrawn, err := p.Store.SetLifecycle(ctx, open, porchapi.Draft)
		return p.moved("withdrew", withdrawn, err)
	case plan.Propose:
		proposed, err := p.Store.Propose(ctx, open)
		return p.moved("proposed", proposed, err)
	case plan.Publish:
		return p.publish(ctx)
	case plan.RefusePublish:
		return fmt.Errorf("spec.approvalPolicy is publish, but %w; start it with --allow-publish, or publish %s by hand", errPublishNotAllowed, open.Name)
	}
	return fmt.Errorf("%w of %s; approve or reject it", errAwaitingReview, open.Name)
}

func (p *pass) moved(verb string, revision *porchapi.PackageRevision, err error) error {
	if err == nil {
		p.did("%s %s", verb, revision.Name)
		p.setRevision(revision.Name, revision)
	}
	return err
}

// publish looks at the package again afterwards: the next step then finds a revision that came just before ours, and merges it in.
func (p *pass) publish(ctx context.Context) error {
	if err := p.checkNoPush(ctx); err != nil {
		return err
	}
	published, err := p.Store.Publish(ctx, p.variant, p.pkg)
	if errors.Is(err, porch.ErrMayNotApprove) {
		return fmt.Errorf("%w; install the component config/components/publish: %w", errPublishNotAllowed, err)
	}
	if err := p.moved("published", published, err); err != nil {
		return err
	}
	revisions, err := p.Store.Revisions(ctx, p.variant, p.key(p.target()), p.pkg.Owned...)
	if err != nil {
		return err
	}
	p.setRevisions(revisions)
	// A published revision may need what a draft did not.
	return p.claim(ctx)
}
