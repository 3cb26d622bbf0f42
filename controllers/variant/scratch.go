package variant

import (
	"context"
	"errors"
	"fmt"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/derive"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

// scratch has Porch render files for the engine, in a draft that lives for one derivation.
// The draft is in a package of its own, so that nobody takes it for the variant's or works in it.
type scratch struct {
	*pass
	ctx context.Context // the engine is pure, and takes none
	// request is set once the draft may exist, and stored once it has been read.
	request *porchapi.PackageRevision
	stored  *porchapi.PackageRevisionResources
}

// Render implements derive.Renderer.
func (s *scratch) Render(files krm.Files) (krm.Files, error) {
	if err := s.open(); err != nil {
		return nil, unreadable(err)
	}
	marked, err := derive.Marked(files, s.request.Spec.PackageMetadata.Annotations)
	if err == nil {
		marked, err = derive.Gated(marked, "Scratch", "this draft only serves to render, and is deleted at once")
	}
	if err != nil {
		return nil, err
	}
	rendered, err := s.Porch.Write(s.ctx, s.stored, marked)
	switch {
	case errors.Is(err, porch.ErrRender), errors.Is(err, porch.ErrRejected), errors.Is(err, porch.ErrNotText):
		return nil, derive.PipelineError(err)
	case err != nil:
		return nil, unreadable(err)
	}
	s.stored = rendered
	return rendered.Spec.Resources, nil
}

func (s *scratch) open() error {
	if s.stored != nil {
		return nil
	}
	return s.create(plan.NewScratch(s.variant))
}

func (s *scratch) create(request *porchapi.PackageRevision) error {
	s.request, s.stored = request, nil
	created, err := s.Porch.Create(s.ctx, s.request)
	if errors.Is(err, porch.ErrWorkspaceTaken) || errors.Is(err, porch.ErrPackageInTheWay) {
		return fmt.Errorf("the scratch draft of an earlier pass was left behind: %w", porch.ErrConflict)
	}
	if err == nil {
		s.stored, err = s.Porch.Read(s.ctx, created.Namespace, created.Name)
	}
	return err
}

// remove deletes the draft, even if the pass is being cut short.
func (s *scratch) remove() error {
	if s.request == nil {
		return nil
	}
	return s.deleteScratch(context.WithoutCancel(s.ctx), s.request.Spec.Repository)
}

// deleteScratch leaves the draft in the cache until it is known to be gone, so that the next pass tries again.
func (p *pass) deleteScratch(ctx context.Context, repo string) error {
	draft := plan.NewScratch(p.variant)
	draft.Spec.Repository = repo
	draft.Name = plan.RevisionName(repo, draft.Spec.PackageName, draft.Spec.WorkspaceName)
	err := p.Porch.Delete(ctx, draft)
	if errors.Is(err, porch.ErrNotFound) || errors.Is(err, porch.ErrNoRepository) {
		err = nil
	}
	p.Revisions.Observe(draft, err == nil)
	return err
}

// leftScratch returns the repositories in which a crash has left a scratch draft.
func (p *pass) leftScratch() (repos []string) {
	for _, key := range p.Revisions.ClaimedBy(p.variant.UID) {
		if plan.IsScratch(key.Package) {
			repos = append(repos, key.Repo)
		}
	}
	return repos
}

func (p *pass) deleteLeftScratch(ctx context.Context) error {
	for _, repo := range p.leftScratch() {
		if err := p.deleteScratch(ctx, repo); err != nil {
			return err
		}
	}
	return nil
}
