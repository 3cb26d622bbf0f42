package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/derive"
	"github.com/pkgvar/pkgvar/internal/kptfiles"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// createFirst creates the package's first draft. It derives the files first, so that a mistake creates
// nothing and a package that needs no change is not rewritten.
func (p *pass) createFirst(ctx context.Context) (*contents, error) {
	if err := p.resolveUpstream(ctx, true); err != nil {
		return nil, err
	}
	if err := p.requireRecorded(); err != nil {
		return nil, err
	}
	step, err := p.derive(ctx, nil)
	if err != nil {
		return nil, err
	}
	source := p.cloneSource()
	step.CloneSuffices = step.CloneSuffices && source != nil
	if err := porch.CheckWritable(step.Files); err != nil && !step.CloneSuffices {
		return nil, err
	}
	parsed, err := kptfiles.Parse(step.Files)
	if err != nil {
		return nil, invalidPackage(err)
	}
	err = p.create(ctx, source, derive.OwnGates(parsed), !step.CloneSuffices)
	if errors.Is(err, porch.ErrRender) && !step.CloneSuffices {
		// Porch renders a clone before it has the variant's inputs, which the pipeline may demand.
		err = p.create(ctx, nil, derive.OwnGates(parsed), true)
	}
	if errors.Is(err, porch.ErrPackageInTheWay) && !p.distrustCaches {
		return nil, fmt.Errorf("%w: %s", porch.ErrConflict, err.Error())
	}
	if err != nil {
		return nil, err
	}
	return p.fill(ctx, step)
}

// openDraft opens a draft from the current revision, and makes stored the draft's files.
func (p *pass) openDraft(ctx context.Context, stored *contents, step *derive.Step) error {
	if err := porch.CheckWritable(step.Files); err != nil {
		return err
	}
	if err := p.create(ctx, p.pkg.Current(), stored.kptfile.Gates, true); err != nil {
		return err
	}
	filled, err := p.fill(ctx, step)
	if err == nil {
		*stored = *filled
	}
	return err
}

// fill gives the draft that was just created for a step its files.
func (p *pass) fill(ctx context.Context, step *derive.Step) (*contents, error) {
	stored, err := p.readCurrent(ctx)
	if err != nil {
		return nil, err
	}
	if step.CloneSuffices {
		// Whatever is left to change, the next step finds.
		outcome, err := p.finish(stored, step)
		if len(outcome.Undone) > 0 {
			p.status.Overridden = ""
		}
		return stored, err
	}
	unwritten, err := step.Unwritten(stored.files())
	if err != nil {
		return nil, invalidPackage(err)
	}
	derive.Remember(p.status, stored.Name, unwritten)
	return stored, p.write(ctx, stored, step)
}

// create makes a draft from source, or with nil an empty one.
func (p *pass) create(ctx context.Context, source *porchapi.PackageRevision, gates []string, pending bool) error {
	if err := p.requireRecorded(p.pkg.Owned...); err != nil {
		return err
	}
	target := p.target()
	for skip := range plan.MaxWorkspaceSkips {
		request := plan.NewDraft(p.variant, p.pkg.NextWorkspace(skip), source, gates, pending)
		name := plan.RevisionName(target.Repo, target.Package, request.Spec.WorkspaceName)
		// Recorded first, because the draft may exist even if the create seems to fail.
		remember(&p.status.Owned, target, append([]string{name}, p.pkg.Owned...))
		created, err := p.Porch.Create(ctx, request)
		if err == nil {
			p.did("created %s from %s", name, cmp.Or(source, p.upstream).Name)
			p.updateRevision(name, created)
			if !plan.OwnedBy(created, p.variant.UID) {
				return fmt.Errorf("%s lost its owner: %w", name, porch.ErrConflict)
			}
			return nil
		}
		p.memory.attempted = name
		if !errors.Is(err, porch.ErrWorkspaceTaken) {
			return err
		}
		if _, err := p.Porch.Get(ctx, p.variant.Namespace, name); !errors.Is(err, porch.ErrNotFound) {
			return errors.Join(err, fmt.Errorf("%s exists already: %w", name, porch.ErrConflict))
		}
	}
	return fmt.Errorf("%w: Porch refuses every workspace name for %s", porch.ErrPackageInTheWay, p.key(target))
}
