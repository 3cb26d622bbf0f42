package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// createFirst creates the package's first draft. It derives the files first, so that a mistake creates
// nothing and a package that needs no change is not rewritten.
func (p *pass) createFirst(ctx context.Context) (_ *contents, err error) {
	before := p.status.Upstream
	defer func() {
		// A package that is only on its branch may yet turn up. It must not seem to have been made from this upstream.
		if p.pkg.Open == nil && (errors.Is(err, errRecordFirst) || errors.Is(err, porch.ErrConflict) || errors.Is(err, porch.ErrPackageInTheWay) || errors.Is(err, porch.ErrMigrating)) {
			p.status.Upstream = before
		}
	}()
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
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.target().Repo)
	if err != nil {
		return nil, err
	}
	source := p.cloneSource()
	step.CloneSuffices = step.CloneSuffices && source != nil && !repository.OnV1Alpha2()
	unwritable := porch.CheckWritable(step.Files)
	if unwritable != nil && !step.CloneSuffices {
		return nil, unwritable
	}
	parsed, err := kptfile.Of(step.Files)
	if err != nil {
		return nil, invalidPackage(err)
	}
	if repository.OnV1Alpha2() {
		if err := p.checkRoom(ctx, repository); err != nil {
			return nil, err
		}
		return nil, p.createBlank(ctx)
	}
	err = p.create(ctx, source, engine.OwnGates(parsed), !step.CloneSuffices)
	// Porch renders a clone before it has the variant's inputs, which the pipeline may demand.
	if errors.Is(err, porch.ErrBranchHead) || errors.Is(err, porch.ErrRender) && !step.CloneSuffices {
		if step.CloneSuffices = false; unwritable != nil {
			return nil, unwritable
		}
		err = p.create(ctx, nil, engine.OwnGates(parsed), true)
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
func (p *pass) openDraft(ctx context.Context, stored *contents, step *engine.Step) error {
	if err := porch.CheckWritable(step.Files); err != nil {
		return err
	}
	if p.pkg.Current().Status.Async != nil {
		err := p.createBlank(ctx)
		// The next pass derives the draft, which then stands for a copy of these files.
		if unwritten, unknown := step.Unwritten(stored.files()); unknown == nil && p.pkg.Open != nil {
			engine.Remember(p.status, p.pkg.Open.Name, unwritten)
		}
		return err
	}
	err := p.create(ctx, p.pkg.Current(), stored.kptfile.Gates, true)
	if errors.Is(err, porch.ErrBranchHead) {
		err = p.createStandIn(ctx, stored.kptfile.Gates, err)
	}
	if err != nil {
		return err
	}
	filled, err := p.fill(ctx, step)
	if err == nil {
		*stored = *filled
	}
	return err
}

// fill gives the draft that was just created for a step its files.
func (p *pass) fill(ctx context.Context, step *engine.Step) (*contents, error) {
	stored, err := p.readCurrent(ctx)
	if err != nil {
		return nil, err
	}
	if step.CloneSuffices {
		// Whatever is left to change, the next step finds.
		outcome, err := step.Finish(stored.files())
		if err == nil {
			outcome.Overridden = ""
			p.rememberOutcome(stored, outcome)
		}
		return stored, invalidPackage(err)
	}
	unwritten, err := step.Unwritten(stored.files())
	if err != nil {
		return nil, invalidPackage(err)
	}
	engine.Remember(p.status, stored.Name, unwritten)
	return stored, p.write(ctx, stored, step)
}

// create makes a draft from source, or with nil an empty one.
func (p *pass) create(ctx context.Context, source *porchapi.PackageRevision, gates []string, pending bool) error {
	return p.createDraft(ctx, cmp.Or(source, p.upstream), func(workspace string) *porchapi.PackageRevision {
		return plan.NewDraft(p.variant, workspace, source, gates, pending)
	})
}

// createBlank makes a draft on v1alpha2, and waits for it.
func (p *pass) createBlank(ctx context.Context) error {
	err := p.createDraft(ctx, cmp.Or(p.pkg.Current(), p.upstream), func(workspace string) *porchapi.PackageRevision { return plan.NewBlankDraft(p.variant, workspace) })
	return cmp.Or(err, fmt.Errorf("%s has left v1alpha2: %w", p.target().Repo, porch.ErrConflict))
}

// createStandIn makes the draft of a package that is only on its branch, where Porch has refused to edit that.
// It starts from a tagged revision of the upstream or of the same repository, so that no other site's files get into git.
func (p *pass) createStandIn(ctx context.Context, gates []string, refusal error) error {
	var tagged *porchapi.PackageRevision
	for _, repo := range []string{p.target().Repo, p.variant.Spec.Upstream.Repo} {
		p.Revisions.Find(p.variant.Namespace, func(r *porchapi.PackageRevision) bool {
			usable := r.Spec.Repository == repo && r.Status.Async == nil && r.Spec.Lifecycle == porchapi.Published && !plan.IsBranchHead(r)
			if usable && (tagged == nil || porch.KeyOf(r) == p.upstreamKey()) {
				tagged = r
			}
			return false
		})
	}
	if tagged == nil {
		return fmt.Errorf("%w; tag the package in git as %s/v1", refusal, p.target().Package)
	}
	head := p.pkg.Head
	return p.createDraft(ctx, head, func(workspace string) *porchapi.PackageRevision {
		draft := plan.NewDraft(p.variant, workspace, head, gates, true)
		plan.StandIn(draft, tagged)
		return draft
	})
}

// createDraft makes the draft that newDraft gives for the first free workspace.
func (p *pass) createDraft(ctx context.Context, from *porchapi.PackageRevision, newDraft func(workspace string) *porchapi.PackageRevision) error {
	if err := p.requireRecorded(p.pkg.Owned...); err != nil {
		return err
	}
	target := p.target()
	for skip := range plan.MaxWorkspaceSkips {
		request := newDraft(p.pkg.NextWorkspace(skip))
		name := plan.RevisionName(target.Repo, target.Package, request.Spec.WorkspaceName)
		// Recorded first, because the draft may exist even if the create seems to fail.
		remember(&p.status.Owned, target, append([]string{name}, p.pkg.Owned...))
		created, err := p.Porch.StartCreate(ctx, request)
		if err == nil {
			p.did("created %s from %s", name, from.Name)
			p.updateRevision(name, created)
			if !plan.OwnedBy(created, p.variant.UID) {
				return fmt.Errorf("%s lost its owner: %w", name, porch.ErrConflict)
			}
			if created.Busy() {
				p.memory.attempted = name
				return waitFor(created, creating)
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
