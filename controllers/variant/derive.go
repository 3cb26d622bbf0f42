package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// derive asks the engine for the next step. It changes no package, but gates a draft for which no files can be made.
func (p *pass) derive(ctx context.Context) (*engine.Step, error) {
	if err := p.readCurrent(ctx); err != nil {
		return nil, err
	}
	if p.current == nil {
		if err := p.checkNotHeld(); err != nil {
			return nil, err
		}
		if err := p.prepareFirstDraft(); err != nil {
			return nil, err
		}
	}
	request, err := p.request(ctx)
	if err != nil {
		return nil, err
	}
	scratch := p.Store.Scratch(ctx, p.withStatus(), p.target().Repo)
	request.Renderer, request.Cloner = porchRenderer{scratch}, porchRenderer{scratch}
	step, err := engine.Plan(request)
	if err != nil && p.current != nil {
		err = fmt.Errorf("%s: %w", p.current.Revision.Name, err)
	}
	if err := errors.Join(invalidPackage(err), scratch.Close()); isUnwritable(err) {
		return nil, p.gateAfter(ctx, err)
	} else if err != nil {
		return nil, err
	}
	p.status.Rollback = request.Rollback
	switch {
	case step.RolledBack && step.Action == engine.Stay && p.isRolledBack():
		return nil, fmt.Errorf("%w: %s", errRolledBack, engine.RollbackMessage(request.Rollback))
	case step.RolledBack && step.Action == engine.Stay, request.Hold != "" && !step.RolledBack && step.Action != engine.Stay:
		return nil, p.checkNotHeld()
	case !step.RolledBack:
		p.noteStep(step)
		p.noteBehind(ctx, step)
	}
	return step, nil
}

// prepareFirstDraft waits for the upstream before it records the target, and records that before anything is derived.
func (p *pass) prepareFirstDraft() error {
	before := p.status.Upstream
	if _, err := p.inputs.upstreams.Wanted(true); err != nil {
		return err
	}
	err := p.requireRecorded()
	if err != nil {
		p.status.Upstream = before
	}
	return err
}

// request describes the package and its inputs to the engine.
func (p *pass) request(ctx context.Context) (engine.Request, error) {
	repository, err := p.Store.Repository(ctx, p.variant.Namespace, p.target().Repo)
	if err != nil {
		return engine.Request{}, err
	}
	if err := p.noteClonedFrom(ctx); err != nil {
		return engine.Request{}, err
	}
	request := engine.Request{
		Variant: p.withStatus(), Sources: p.inputs.sources, Upstreams: p.inputs.upstreams, Deployment: repository != nil && repository.Spec.Deployment,
		Hold: p.order().Hold,
	}
	err = request.SetPackages(p.revisions, func(revision *porchapi.PackageRevision) (krm.Files, error) {
		if revision.Name != p.current.Revision.Name {
			return p.Store.Files(ctx, revision)
		}
		return p.current.Files, nil
	})
	if err != nil {
		return engine.Request{}, err
	}
	if p.current != nil {
		request.Current.Unfinished = p.current.Unfinished
	}
	if err := p.findMoved(ctx, &request); err != nil {
		return engine.Request{}, err
	}
	p.status.Branch = plan.BranchStatus(request.Variant, p.revisions, request.BranchDiffers)
	return request, nil
}

// noteClonedFrom records what a lock of Porch's stands for, before status.upstream stops telling.
func (p *pass) noteClonedFrom(ctx context.Context) error {
	var lock *kptfile.Lock
	if p.current != nil {
		lock = p.current.Kptfile.Lock
		p.status.ClonedFrom = cmp.Or(engine.ClonedFrom(p.variant, p.current.Kptfile), p.status.ClonedFrom)
	}
	if lock != nil && p.status.ClonedFrom != "" {
		return nil
	}
	repositories, err := p.Store.Repositories(ctx, p.variant.Namespace)
	if err == nil {
		p.status.ClonedFrom = origin.ClonedFrom(p.withStatus(), lock, repositories)
	}
	return err
}

// noteStep puts in status what a step says of the package as it is.
func (p *pass) noteStep(step *engine.Step) {
	p.finding = step
	switch {
	case step.Mismatch == "":
		p.status.Takeover = nil
	case p.status.Takeover == nil:
		p.status.Takeover = &v1alpha1.Takeover{Upstream: *p.variant.Spec.Upstream}
	}
	if step.Mismatch != "" {
		p.inputs.upstreams.resolved, p.status.Upstream = porch.Upstream{}, nil
	} else if step.Action == engine.Stay || step.Action == engine.Update {
		p.status.Upstream.Commit = step.Lock.Commit
	}
	if step.Action == engine.Stay {
		p.status.Resources = step.Resources
		step.RememberStay(p.status, p.current.Revision.Name)
	}
}

// porchRenderer keeps Porch's failures from being taken for faults of the package.
type porchRenderer struct{ scratch *porch.Scratch }

func (r porchRenderer) Render(files krm.Files) (krm.Files, error) {
	rendered, err := r.scratch.Render(files)
	return rendered, unreadable(err)
}

func (r porchRenderer) Clone(lock kptfile.Lock) (krm.Files, error) {
	cloned, err := r.scratch.Clone(lock)
	return cloned, unreadable(err)
}
