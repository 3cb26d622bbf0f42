package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// scratch has Porch render files for the engine, in a draft that lives for one derivation.
// The draft is in a package of its own, so that nobody takes it for the variant's or works in it.
type scratch struct {
	*pass
	ctx context.Context // the engine is pure, and takes none
	// request is set once the draft may exist, and stored once it has been read.
	request *porchapi.PackageRevision
	stored  *porchapi.PackageRevisionResources

	// async is true on v1alpha2. There waiting ends the derivation, which is repeated once Porch has done the work.
	async   bool
	waiting error
	// idle is the draft, once Porch is known to be done with it.
	idle *porchapi.PackageRevision
}

// Render implements engine.Renderer.
func (s *scratch) Render(files krm.Files) (krm.Files, error) {
	var texts []string
	for _, name := range files.Paths() {
		texts = append(texts, name, files[name])
	}
	key := digest(texts...)
	marked, err := engine.Marked(files, plan.NewScratch(s.variant).Spec.PackageMetadata.Annotations)
	if err == nil {
		marked, err = engine.Gated(marked, "Scratch", "this draft only serves to render, and is deleted at once; "+key)
	}
	if err != nil {
		return nil, err
	}
	var rendered krm.Files
	if s.async {
		rendered, err = s.remembered(key, func() (*scratchResult, error) { return s.renderLater(key, marked) })
	} else if err = s.open(); err != nil {
		return nil, unreadable(err)
	} else {
		rendered, err = s.renderNow(marked)
	}
	if errors.Is(err, porch.ErrRender) || errors.Is(err, porch.ErrRejected) || errors.Is(err, porch.ErrNotText) {
		return nil, engine.PipelineError(err)
	}
	return rendered, unreadable(err)
}

func (s *scratch) renderNow(files krm.Files) (krm.Files, error) {
	rendered, err := s.Porch.Write(s.ctx, s.stored, files)
	if err != nil {
		return nil, err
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
	if s.request == nil && !s.progress.scratch.inUse {
		return nil
	}
	s.progress.scratch.inUse = false
	return s.deleteScratch(context.WithoutCancel(s.ctx), s.target().Repo)
}

// scratchIn returns the variant's scratch draft in any repository.
func (p *pass) scratchIn(repo string) *porchapi.PackageRevision {
	variant := *p.variant
	variant.Spec.Downstream = &v1alpha1.Downstream{Repo: repo}
	return plan.NewScratch(&variant)
}

// deleteScratch leaves the draft in the cache until it is known to be gone, so that the next pass tries again.
func (p *pass) deleteScratch(ctx context.Context, repo string) error {
	draft := p.scratchIn(repo)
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
		if !plan.IsScratch(key.Package) {
			continue
		}
		// On v1alpha2 a draft that was deleted stays until Porch's controller has removed its files.
		cached, _ := p.Revisions.Package(key.Namespace, key.Repo, key.Package)
		if !slices.ContainsFunc(cached, func(r porchapi.PackageRevision) bool { return r.Status.Async != nil && r.DeletionTimestamp != nil }) {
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

// deleteUnlistedScratch asks by name before the variant leaves a repository, since no later pass would look there.
func (p *pass) deleteUnlistedScratch(ctx context.Context, repo string) error {
	draft := p.scratchIn(repo)
	live, err := p.Porch.Get(ctx, draft.Namespace, plan.RevisionName(repo, draft.Spec.PackageName, draft.Spec.WorkspaceName))
	switch {
	case errors.Is(err, porch.ErrNotFound), errors.Is(err, porch.ErrNoRepository):
		return nil
	case err != nil || live.DeletionTimestamp != nil:
		return err
	}
	return p.deleteScratch(ctx, repo)
}
