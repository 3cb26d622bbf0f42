package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// claim makes the package's revisions the variant's, as far as spec.adoptionPolicy allows.
func (p *pass) claim(ctx context.Context) error {
	changes, err := plan.Claim(p.withStatus(), p.revisions)
	if err != nil {
		p.setRevisions(nil)
		return err
	}
	if len(changes) > 0 {
		names := slices.Clone(p.pkg.Owned)
		for _, change := range changes {
			names = append(names, change.Read.Name)
			p.status.Adopted = p.status.Adopted || change.Kind == plan.Adopt
		}
		if err := p.requireRecorded(names...); err != nil {
			return err
		}
	}
	// A draft comes last, because it is derived again from the revisions that are claimed before it.
	slices.SortStableFunc(changes, publishedFirst)
	for _, change := range changes {
		if err := p.claimRevision(ctx, change); err != nil {
			return err
		}
	}
	p.recordClaim()
	return nil
}

// checkUnshared fails if the package is, in git, that of a variant that reaches it through another Repository.
func (p *pass) checkUnshared(ctx context.Context) error {
	others, err := p.otherClaimants(ctx, p.target())
	if err == nil {
		err = plan.CheckUnshared(p.withStatus(), others, p.pkg.BuiltBy())
	}
	if err != nil {
		p.setRevisions(nil)
	}
	return err
}

func (p *pass) otherClaimants(ctx context.Context, target v1alpha1.Downstream) ([]plan.Claimant, error) {
	repository, err := p.Store.Repository(ctx, p.variant.Namespace, target.Repo)
	if repository == nil {
		return nil, err
	}
	return p.Surroundings.Claimants(ctx, repository, target.Package)
}

func publishedFirst(a, b plan.Change) int {
	switch first, second := plan.IsPublished(a.Read), plan.IsPublished(b.Read); {
	case first == second:
		return 0
	case first:
		return -1
	}
	return 1
}

// claimRevision reckons with a Porch that renders a draft on every change of its metadata.
func (p *pass) claimRevision(ctx context.Context, change plan.Change) error {
	claimed, rerendered, err := p.Store.UpdateMetadata(ctx, change.Read, change.Wanted)
	if errors.Is(err, porch.ErrRender) && change.Read.Spec.Lifecycle == porchapi.Draft {
		// Its stored files fail, so it must get new ones first.
		p.setRevision(change.Read.Name, change.Wanted)
		if err := p.rewriteDraft(ctx); err != nil {
			return err
		}
		return fmt.Errorf("%s has yet to be claimed: %w", change.Read.Name, porch.ErrConflict)
	}
	if err != nil {
		return err
	}
	p.did("%s %s", change.Kind, claimed.Name)
	p.setRevision(claimed.Name, claimed)
	if rerendered && p.pkg.Open != nil && p.pkg.Open.Name == claimed.Name {
		return p.readAsUnfinished(ctx)
	}
	return nil
}

// readAsUnfinished has the open draft derived afresh, whatever it holds.
func (p *pass) readAsUnfinished(ctx context.Context) error {
	err := p.readCurrent(ctx)
	if err == nil {
		p.current.Unfinished = true
	}
	return err
}

func (p *pass) rewriteDraft(ctx context.Context) error {
	if err := p.readAsUnfinished(ctx); err != nil {
		return err
	}
	p.inputs = p.newInputs(ctx)
	step, err := p.derive(ctx)
	if err == nil {
		_, err = p.write(ctx, step)
	}
	return err
}
