package porch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// confirmTimeout keeps a repository that hangs from holding up the refresh of the others.
const confirmTimeout = 30 * time.Second

// confirm asks by name for the revisions that a list lacks. listed is what it did have.
func (s *Store) confirm(ctx context.Context, missing map[located]bool, listed []porchapi.PackageRevision) (found []porchapi.PackageRevision, gone []located, err error) {
	answering, failures := map[PackageKey]bool{}, map[PackageKey]error{}
	for i := range listed {
		answering[KeyOf(&listed[i]).repository()] = true
	}
	for _, wanted := range slices.SortedFunc(maps.Keys(missing), compareLocated) {
		repo := wanted.key.repository()
		if failures[repo] != nil {
			continue
		}
		revision, err := s.find(ctx, wanted, answering[repo])
		switch {
		case err != nil:
			failures[repo] = err
		case revision == nil:
			gone = append(gone, wanted)
		case KeyOf(revision) == wanted.key:
			found = append(found, *revision)
		}
	}
	return found, gone, errors.Join(slices.Collect(maps.Values(failures))...)
}

func compareLocated(a, b located) int {
	return slices.Compare([]string{a.key.Namespace, a.name}, []string{b.key.Namespace, b.name})
}

// find returns nil only if a revision is certainly gone. answering is true if a list has just shown others of its repository.
func (s *Store) find(ctx context.Context, wanted located, answering bool) (*porchapi.PackageRevision, error) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	revision, err := s.Get(ctx, wanted.key.Namespace, wanted.name)
	switch {
	case errors.Is(err, ErrNoRepository):
		return nil, nil
	case !errors.Is(err, ErrNotFound):
		return revision, err
	case answering:
		return nil, nil
	}
	repository, err := s.Repository(ctx, wanted.key.Namespace, wanted.key.Repo)
	if err != nil || repository.OnV1Alpha2() || !repository.SyncedByController() {
		return nil, err
	}
	// Such a Porch also answers 404 for a repository that it cannot open, and for one that has just been put on v1alpha2.
	others, err := s.list(ctx, wanted.key.repository())
	if at := slices.IndexFunc(others, func(r porchapi.PackageRevision) bool { return r.Name == wanted.name }); at >= 0 {
		return &others[at], nil
	}
	if err == nil && len(others) == 0 {
		err = fmt.Errorf("%w: Porch shows nothing of the repository %s, so %s may still exist", ErrNoAnswer, wanted.key.Repo, wanted.name)
	}
	return nil, err
}

// checkAllDiscovered fails while a sync is making the objects of a package, which appear one by one.
func (s *Store) checkAllDiscovered(ctx context.Context, key PackageKey, listed []porchapi.PackageRevision) error {
	repository, err := s.Repository(ctx, key.Namespace, key.Repo)
	if !repository.OnV1Alpha2() {
		return err
	}
	ready := meta.FindStatusCondition(repository.Status.Conditions, readyCondition)
	if repository.Syncing() && slices.ContainsFunc(listed, func(r porchapi.PackageRevision) bool {
		return r.Status.Async != nil && r.Status.Async.Discovered && !r.CreationTimestamp.Before(&ready.LastTransitionTime)
	}) {
		return fmt.Errorf("%w: Porch is still listing the revisions of %s", ErrMigrating, key)
	}
	return nil
}
