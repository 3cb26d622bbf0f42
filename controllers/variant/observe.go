package variant

import (
	"context"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// observe lets go of the packages that the variant has left, reads the revisions of its own, and claims them.
func (p *pass) observe(ctx context.Context) error {
	if err := p.checkRepositories(ctx); err != nil {
		return err
	}
	if err := p.Store.DeleteLeftScratch(ctx, p.variant); err != nil {
		return err
	}
	if err := p.disownFormerTargets(ctx); err != nil {
		return err
	}
	expected := slices.Concat(plan.Remembered(p.status.Released, p.target()), plan.Remembered(p.status.Owned, p.target()))
	revisions, err := p.reader.Downstream(ctx, p.variant, expected)
	if err != nil {
		return err
	}
	p.current = nil
	p.setRevisions(revisions)
	if err := p.checkUnshared(ctx); err != nil {
		return err
	}
	if len(revisions)+len(expected) > 0 {
		if err := p.claim(ctx); err != nil {
			return err
		}
	}
	p.inputs = p.newInputs(ctx)
	if err := p.readCurrent(ctx); err != nil {
		return err
	}
	if p.pkg.Open != nil && (p.recheckRequested() || p.Store.HasForgottenPush(p.pkg, p.current)) {
		return p.lookForPush(ctx)
	}
	return nil
}

func (p *pass) newInputs(ctx context.Context) *inputs {
	return &inputs{&upstreams{pass: p, ctx: ctx}, &sources{ctx: ctx, objects: p.objects(), namespace: p.variant.Namespace}}
}

// checkRepositories fails until Porch can answer for both of the variant's repositories.
func (p *pass) checkRepositories(ctx context.Context) error {
	namespace := p.variant.Namespace
	for _, name := range p.repositoryNames() {
		repository, err := p.Store.Repository(ctx, namespace, name)
		if err != nil {
			return err
		}
		if repository == nil {
			return fmt.Errorf("%w: waiting for the Repository %q in namespace %s", porch.ErrNoRepository, name, namespace)
		}
		if err := p.Store.CheckSynced(ctx, namespace, name); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) repositoryNames() []string {
	spec := p.variant.Spec
	if spec.Upstream == nil || spec.Downstream == nil {
		return nil
	}
	return []string{spec.Downstream.Repo, spec.Upstream.Repo}
}

// readCurrent reads the files of the current revision, unless there is none or the pass has them.
func (p *pass) readCurrent(ctx context.Context) error {
	if p.current != nil || p.pkg.Current() == nil {
		return nil
	}
	current, err := p.reader.Current(ctx, p.pkg)
	if err == nil {
		p.setCurrent(current)
	}
	return err
}
