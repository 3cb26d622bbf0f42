package variant

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// derive asks the engine for the next step. Apart from a scratch draft for its renders, it writes nothing.
func (p *pass) derive(ctx context.Context, stored *contents) (*engine.Step, error) {
	repository, err := p.Cluster.Repository(ctx, p.variant.Namespace, p.target().Repo)
	if err != nil {
		return nil, err
	}
	if err := p.noteClonedFrom(ctx, stored); err != nil {
		return nil, err
	}
	scratch := &scratch{pass: p, ctx: ctx, async: repository.OnV1Alpha2()}
	request := engine.Request{
		Variant: p.withStatus(), Sources: p.sources, Upstreams: upstreams{p, ctx}, Renderer: scratch, Cloner: scratch,
		Deployment: repository != nil && repository.Spec.Deployment,
	}
	err = request.SetPackages(p.revisions, func(revision *porchapi.PackageRevision) (krm.Files, error) {
		if revision.Name == stored.Name {
			return stored.files(), nil
		}
		return p.filesOf(ctx, revision)
	})
	if err != nil {
		return nil, err
	}
	p.status.Branch = plan.BranchStatus(request.Variant, p.revisions, request.BranchDiffers)
	if stored != nil {
		request.Current.Unrendered = stored.mayBeUnrendered
	}
	step, err := engine.Plan(request)
	if scratch.waiting != nil {
		return nil, scratch.waiting
	}
	if err != nil && stored != nil {
		err = fmt.Errorf("%s: %w", stored.Name, err)
	}
	if err := errors.Join(invalidPackage(err), scratch.remove()); err != nil {
		return nil, err
	}
	if err := p.noteRollback(request.Rollback, step); err != nil {
		return nil, err
	}
	if !step.Interim && !step.RolledBack {
		p.noteStep(step)
		p.noteBehind(ctx, step)
	}
	return step, nil
}

// noteStep puts in status what a step says of the package as it is.
func (p *pass) noteStep(step *engine.Step) {
	switch p.mismatch = step.Mismatch; {
	case p.mismatch == "":
		p.status.Takeover = nil
	case p.status.Takeover == nil:
		p.status.Takeover = &v1alpha1.Takeover{Upstream: *p.variant.Spec.Upstream}
	}
	if p.mismatch != "" {
		p.upstream, p.status.Upstream = nil, nil
	} else if step.Action == engine.Stay || step.Action == engine.Update {
		p.status.Upstream.Commit = step.Lock.Commit
	}
	if step.Action != engine.Revert {
		p.status.Resources = step.Resources
	}
	if p.undone = step.Undone; step.Action == engine.Stay && len(step.Undone) == 0 {
		p.status.Overridden = ""
	}
}
