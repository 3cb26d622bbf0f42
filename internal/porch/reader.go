package porch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Reader answers a variant's questions about its packages.
type Reader struct {
	store       *Store
	trustsCache bool
}

// Cached returns a Reader that answers from the cache wherever a stale answer can do no harm.
func (s *Store) Cached() Reader { return Reader{store: s, trustsCache: true} }

// Live returns a Reader that asks Porch, for a caller that has reason to doubt the cache.
func (s *Store) Live() Reader { return Reader{store: s} }

func (r Reader) trusts(namespace string) bool {
	return r.trustsCache && r.store.Cache.Synced(namespace)
}

// Downstream returns the revisions of the variant's package, without half-made drafts, which it deletes.
// The expected ones are asked for by name if a list lacks them.
func (r Reader) Downstream(ctx context.Context, variant *v1alpha1.PackageVariant, expected []string) ([]porchapi.PackageRevision, error) {
	s, key := r.store, DownstreamKey(variant)
	if len(s.Cache.Known(key))+len(expected) == 0 {
		repository, err := s.Repository(ctx, key.Namespace, key.Repo)
		// The first create confirms an empty cache for free, except on v1alpha1 if the path has a slash.
		if err != nil || r.trusts(key.Namespace) && (repository.OnV1Alpha2() || !strings.Contains(key.Package, "/")) {
			return nil, err
		}
		if err := s.CheckNoFirstDraft(ctx, key); err != nil && !errors.Is(err, ErrConflict) {
			return nil, err
		}
	}
	revisions, err := s.Revisions(ctx, variant, key, expected...)
	if err != nil {
		return nil, err
	}
	return s.deleteHalfMade(ctx, variant, revisions)
}

// FirstDraftName is the name of the first draft that a variant makes of a package.
func FirstDraftName(key PackageKey) string {
	return plan.RevisionName(key.Repo, key.Package, plan.Package{}.NextWorkspace(0))
}

// CheckNoFirstDraft confirms an empty list. Asking by name fails if the repository is unreachable, as a list does not,
// and finds a draft whose create was never recorded.
func (s *Store) CheckNoFirstDraft(ctx context.Context, key PackageKey) error {
	first, err := s.Get(ctx, key.Namespace, FirstDraftName(key))
	switch {
	case err == nil:
		return fmt.Errorf("%s has appeared: %w", first.Name, ErrConflict)
	case errors.Is(err, ErrNotFound):
		return nil
	}
	return err
}

// Revisions returns the live revisions of a package that a variant writes to, once Porch
// has numbered those that are being published and removed the variant's drafts that are being deleted.
func (s *Store) Revisions(ctx context.Context, variant *v1alpha1.PackageVariant, key PackageKey, expected ...string) ([]porchapi.PackageRevision, error) {
	inTransit := func(r *porchapi.PackageRevision) bool {
		async := r.Status.Async
		return async != nil && (async.Unnumbered && async.Content != porchapi.CreateFailed || r.DeletionTimestamp != nil && !plan.IsPublished(r) && plan.OwnedBy(r, variant.UID))
	}
	for {
		revisions, err := s.refreshOrProbe(ctx, variant, key, expected)
		at := slices.IndexFunc(revisions, func(r porchapi.PackageRevision) bool { return inTransit(&r) })
		if err != nil {
			return nil, err
		}
		if at < 0 {
			return s.withKnownPush(variant, key, revisions), nil
		}
		if _, err := s.await(ctx, &revisions[at], func(r *porchapi.PackageRevision) bool { return !inTransit(r) }); err != nil {
			return nil, err
		}
	}
}

// refreshOrProbe finds out why Porch shows nothing of a whole repository: no scratch draft can be made in one that is out of reach.
func (s *Store) refreshOrProbe(ctx context.Context, variant *v1alpha1.PackageVariant, key PackageKey, expected []string) ([]porchapi.PackageRevision, error) {
	revisions, err := s.Cache.Refresh(ctx, key, expected...)
	if !errors.Is(err, ErrNoAnswer) {
		return revisions, err
	}
	scratch := s.Scratch(ctx, variant, key.Repo)
	if createErr := scratch.open(); errors.Is(createErr, ErrMigrating) {
		return nil, createErr
	} else if createErr != nil {
		// As text, because the scratch draft's failure is no fault of the package.
		return nil, fmt.Errorf("%w: %s", err, createErr.Error())
	}
	revisions, err = s.Cache.Refresh(ctx, key, expected...)
	return revisions, errors.Join(err, scratch.Close())
}

// deleteHalfMade deletes drafts with no files at all. Porch refuses that while their create still runs.
func (s *Store) deleteHalfMade(ctx context.Context, variant *v1alpha1.PackageVariant, revisions []porchapi.PackageRevision) (whole []porchapi.PackageRevision, _ error) {
	for _, r := range revisions {
		if plan.MayBeHalfMade(&r) && (len(r.OwnerReferences) == 0 || plan.OwnedBy(&r, variant.UID)) {
			resources, err := s.Read(ctx, r.Namespace, r.Name)
			if err != nil {
				return nil, err
			}
			if len(resources.Spec.Resources) == 0 {
				if err := s.DeleteUnchanged(ctx, &r); err != nil {
					return nil, err
				}
				continue
			}
		}
		whole = append(whole, r)
	}
	return whole, nil
}
