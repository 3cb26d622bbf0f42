package variant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// refresh returns the live revisions of a package that the variant writes to. Where Porch shows nothing of a whole
// repository, a scratch draft finds out why: it cannot be made in one that is out of reach.
func (p *pass) refresh(ctx context.Context, target v1alpha1.Downstream, expected ...string) ([]porchapi.PackageRevision, error) {
	revisions, err := p.Revisions.Refresh(ctx, p.key(target), expected...)
	if !errors.Is(err, porch.ErrNoAnswer) {
		return revisions, err
	}
	if _, createErr := p.Porch.Create(ctx, p.scratchIn(target.Repo)); createErr != nil {
		if errors.Is(createErr, porch.ErrMigrating) {
			return nil, createErr
		}
		// As text, because the scratch draft's failure is no fault of the package.
		return nil, fmt.Errorf("%w: %s", err, createErr.Error())
	}
	revisions, err = p.Revisions.Refresh(ctx, p.key(target), expected...)
	return revisions, errors.Join(err, p.deleteScratch(context.WithoutCancel(ctx), target.Repo))
}

// checkRoom does before a first draft on v1alpha2 what v1alpha1 does by itself: it refuses a package that exists, or is nested with another.
func (p *pass) checkRoom(ctx context.Context, repository *porchapi.Repository) error {
	target := p.target()
	other, nested := p.Revisions.Find(p.variant.Namespace, func(r *porchapi.PackageRevision) bool {
		name := r.Spec.PackageName
		return r.Spec.Repository == target.Repo && (strings.HasPrefix(name, target.Package+"/") || strings.HasPrefix(target.Package, name+"/"))
	})
	if nested {
		return fmt.Errorf("%w: %s and %s cannot be nested", porch.ErrPackageInTheWay, p.key(target), other)
	}
	branch := cmp.Or(cmp.Or(repository.Spec.Git, &porchapi.GitRepository{}).Branch, porchapi.DefaultBranch)
	return p.Porch.ConfirmAbsent(ctx, p.variant.Namespace, plan.RevisionName(target.Repo, target.Package, branch))
}

// releaseAbandoned takes the variant off the v1alpha2 objects that have outlived their Repository, so that Kubernetes can collect them.
func (p *pass) releaseAbandoned(ctx context.Context, target v1alpha1.Downstream) error {
	revisions, err := p.Porch.Abandoned(ctx, p.key(target))
	if err != nil {
		return err
	}
	orphaning := p.withStatus()
	orphaning.Spec.DeletionPolicy = v1alpha1.DeletionOrphan
	for _, change := range plan.Release(orphaning, revisions) {
		if _, err := p.apply(ctx, change); err != nil && !errors.Is(err, porch.ErrNotFound) && !errors.Is(err, porch.ErrTerminating) {
			return err
		}
	}
	return nil
}
