package porch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Scratch has Porch render and clone for the engine, in a draft that lives from its first use until Close.
// The draft is in a package of its own, so that nobody takes it for the variant's or works in it.
type Scratch struct {
	store   *Store
	ctx     context.Context // the engine is pure, and takes none
	variant *v1alpha1.PackageVariant
	repo    string

	mayExist bool
	draft    *Contents
	renders  int
}

// Scratch returns the variant's scratch draft in a repository. It sends no request.
func (s *Store) Scratch(ctx context.Context, variant *v1alpha1.PackageVariant, repo string) *Scratch {
	return &Scratch{store: s, ctx: ctx, variant: variant, repo: repo}
}

// Render implements engine.Renderer.
func (s *Scratch) Render(files krm.Files) (krm.Files, error) {
	marked, err := record.Marked(files, plan.NewScratch(s.variant, s.repo).Spec.PackageMetadata.Annotations)
	if err == nil {
		// The count tells this render from the one before, which Porch may store over it.
		marked, err = record.Gated(marked, "Scratch", fmt.Sprintf("this draft only serves to render, and is deleted at once (%d)", s.renders))
	}
	if err != nil {
		return nil, invalidPackage("the files to render", err)
	}
	s.renders++
	if err := s.open(); err != nil {
		return nil, err
	}
	switch err := s.store.render(s.ctx, s.draft, marked); {
	case errors.Is(err, ErrRender), errors.Is(err, ErrRejected), errors.Is(err, ErrNotText):
		return nil, engine.PipelineError(err)
	case err != nil:
		return nil, err
	}
	return s.draft.Files, nil
}

// Clone implements engine.Cloner. Anybody who can write a Kptfile chooses a lock's address,
// so Porch is only ever sent to that of a registered Repository, with its own credentials.
func (s *Scratch) Clone(lock kptfile.Lock) (krm.Files, error) {
	views, err := s.store.viewsOf(s.ctx, s.variant, lock)
	if err != nil {
		return nil, err
	}
	problem := "no Repository has the address and the path in the lock"
	for _, address := range origin.Addresses(lock, views) {
		clone := s.clone
		if lock.Commit != "" {
			clone = s.cloneCommit
		}
		files, err := clone(address)
		if !errors.Is(err, ErrNotInGit) && !errors.Is(err, ErrRender) {
			return files, err
		}
		// As text, because a base that does not render is no failure of the package's pipeline.
		problem = err.Error()
	}
	return nil, fmt.Errorf("%w: no revision shows the commit %s (%s), and Porch cannot clone it: %s", engine.ErrBaseNotFound, lock.Commit, lock.Ref, problem)
}

// cloneCommit shares the clone with the whole fleet, since Porch fetches the repository anew for each.
func (s *Scratch) cloneCommit(address porchapi.GitPackage) (krm.Files, error) {
	repository, err := s.store.Repository(s.ctx, s.variant.Namespace, s.repo)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s %+v %t %t", s.variant.Namespace, address, repository != nil && repository.Spec.Deployment, repository.OnV1Alpha2())
	var own bool
	files, err := s.store.remembered(s.ctx, key, func() (krm.Files, error) {
		own = true
		return s.clone(address)
	})
	if err != nil && !own {
		// The fault may have been that of another variant's repository.
		return s.clone(address)
	}
	return files, err
}

// clone makes the draft anew, because only a package's first revision can be a clone. Renders then use it.
func (s *Scratch) clone(address porchapi.GitPackage) (krm.Files, error) {
	if err := s.Close(); err != nil {
		return nil, err
	}
	// Porch commits the address that it is given.
	var secret string
	address.Repo, secret = kptfile.CutCredentials(address.Repo)
	request := plan.NewScratch(s.variant, s.repo)
	request.Spec.Tasks = []porchapi.Task{{Type: porchapi.TaskClone, Clone: &porchapi.CloneTask{Upstream: porchapi.CloneSource{Type: "git", Git: &address}}}}
	err := s.create(request)
	if err != nil && secret != "" && address.SecretRef.Name == "" {
		err = fmt.Errorf("%w; the credentials in the address of %s were left out, since Porch would commit them: move them to the Repository's spec.git.secretRef", err, address.Repo)
	}
	if err != nil {
		return nil, err
	}
	return s.draft.Files, nil
}

func (s *Scratch) open() error {
	if s.draft != nil {
		return nil
	}
	if err := s.Close(); err != nil {
		return err
	}
	return s.create(plan.NewScratch(s.variant, s.repo))
}

func (s *Scratch) create(request *porchapi.PackageRevision) error {
	repository, err := s.store.Repository(s.ctx, s.variant.Namespace, s.repo)
	if err != nil {
		return err
	}
	// Nephio watches only v1alpha1.
	if !repository.OnV1Alpha2() {
		request = plan.WithoutReadyVariant(request)
	}
	s.mayExist = true
	created, err := s.store.Create(s.ctx, request)
	if errors.Is(err, ErrWorkspaceTaken) || errors.Is(err, ErrPackageInTheWay) {
		return fmt.Errorf("an earlier scratch draft was left behind: %w", ErrConflict)
	}
	if err != nil {
		return err
	}
	resources, err := s.store.Read(s.ctx, created.Namespace, created.Name)
	if err != nil {
		return err
	}
	draft := &Contents{}
	if err = draft.set(created, resources); err == nil {
		s.draft = draft
	}
	return err
}

// Close deletes the draft if it has been used, even if the caller is being cut short.
func (s *Scratch) Close() error {
	if !s.mayExist {
		return nil
	}
	s.mayExist, s.draft = false, nil
	return s.store.deleteScratch(s.ctx, s.variant, s.repo)
}

func scratchOf(variant *v1alpha1.PackageVariant, repo string) *porchapi.PackageRevision {
	draft := plan.NewScratch(variant, repo)
	draft.Name = plan.RevisionName(repo, draft.Spec.PackageName, draft.Spec.WorkspaceName)
	return draft
}

// deleteScratch leaves the draft in the cache until it is known to be gone, so that the next pass tries again.
func (s *Store) deleteScratch(ctx context.Context, variant *v1alpha1.PackageVariant, repo string) error {
	draft := scratchOf(variant, repo)
	repository, err := s.Repository(ctx, variant.Namespace, repo)
	if err == nil {
		err = s.requestDeletion(context.WithoutCancel(ctx), draft)
	}
	if err == nil && repository.OnV1Alpha2() {
		var terminating *porchapi.PackageRevision
		if terminating, err = s.Get(ctx, draft.Namespace, draft.Name); err == nil {
			return s.awaitGone(ctx, terminating)
		}
	}
	if isGone(err) {
		err = nil
	}
	s.Cache.Observe(draft, err == nil)
	return err
}

// LeftScratch returns the repositories in which a crash has left a variant's scratch draft.
func (s *Store) LeftScratch(variant *v1alpha1.PackageVariant) (repos []string) {
	for _, key := range s.Cache.ClaimedBy(variant.UID) {
		// On v1alpha2 a draft that was deleted stays until Porch's controller has removed its files.
		if plan.IsScratch(key.Package) && !slices.ContainsFunc(s.Cache.Known(key), func(r porchapi.PackageRevision) bool { return r.Status.Async != nil && r.DeletionTimestamp != nil }) {
			repos = append(repos, key.Repo)
		}
	}
	return repos
}

// DeleteLeftScratch deletes the drafts that LeftScratch finds.
func (s *Store) DeleteLeftScratch(ctx context.Context, variant *v1alpha1.PackageVariant) error {
	for _, repo := range s.LeftScratch(variant) {
		if err := s.deleteScratch(ctx, variant, repo); err != nil {
			return err
		}
	}
	return nil
}

// DeleteUnlistedScratch asks by name, for a variant that leaves a repository and will never look there again.
func (s *Store) DeleteUnlistedScratch(ctx context.Context, variant *v1alpha1.PackageVariant, repo string) error {
	live, err := s.Get(ctx, variant.Namespace, scratchOf(variant, repo).Name)
	switch {
	case isGone(err):
		return nil
	case err != nil || live.DeletionTimestamp != nil:
		return err
	}
	return s.deleteScratch(ctx, variant, repo)
}
