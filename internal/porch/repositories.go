package porch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Repositories tells a Store which API each repository is on, and whether it has synced.
type Repositories interface {
	// Repository returns nil if the repository is not registered.
	Repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error)
	// Repositories returns those of a namespace, or with none of all. Callers must not change them.
	Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error)
}

// UseObjects lets the Store reach repositories on v1alpha2. Connect does so by itself. Call it before the first request.
func (s *Store) UseObjects(objects ObjectAPI, repositories Repositories) {
	s.objects, s.repositories = objects, repositories
}

// UseRepositories has the Store ask a cache about Repositories. Call it before the first request.
func (s *Store) UseRepositories(repositories Repositories) {
	s.repositories = repositories
}

// Repository returns nil for one that is not registered, or that the Store may not read.
func (s *Store) Repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error) {
	if s.repositories == nil {
		return nil, nil
	}
	repository, err := s.repositories.Repository(ctx, namespace, name)
	if repository.OnV1Alpha2() {
		s.noteObjectsInUse()
	}
	if repository != nil && repository.Synced() {
		s.syncedOnce.Store(repository.UID, true)
	}
	return repository, err
}

// Repositories returns those of a namespace. Callers must not change them.
func (s *Store) Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error) {
	if s.repositories == nil {
		return nil, nil
	}
	return s.repositories.Repositories(ctx, namespace)
}

// CheckSynced fails for a registered repository that Porch has never read from git. Its packages look absent,
// and a clone that is published then overwrites the tag v1.
func (s *Store) CheckSynced(ctx context.Context, namespace, name string) error {
	repository, err := s.Repository(ctx, namespace, name)
	if repository == nil || repository.Synced() {
		return err
	}
	// The status of v1.5.7 does not tell a later sync from the first.
	if _, synced := s.syncedOnce.Load(repository.UID); synced && repository.UID != "" {
		return nil
	}
	// Only the database cache shows part of a repository. The other reads git when it is asked.
	if _, shown := s.Cache.Find(namespace, func(r *porchapi.PackageRevision) bool { return r.Spec.Repository == name && !hidesPushes(r) }); shown {
		return nil
	}
	if ready := meta.FindStatusCondition(repository.Status.Conditions, readyCondition); ready != nil && !repository.Syncing() {
		return fmt.Errorf("%w of the Repository %q, which is not ready: %s", ErrRepositoryNotSynced, name, kptfile.HideCredentials(ready.Message))
	}
	return fmt.Errorf("%w of the Repository %q", ErrRepositoryNotSynced, name)
}

// Served identifies the registration of a repository, which may be nil, and the way in which Porch serves it.
// When that changes, its revisions must be read again.
func Served(repository *porchapi.Repository) string {
	if repository == nil {
		return ""
	}
	return fmt.Sprintf("%s %t", repository.UID, repository.OnV1Alpha2())
}

// Discovering reports whether Porch may be about to show revisions of a repository that it does not show yet.
func Discovering(repository *porchapi.Repository) bool {
	return repository != nil && (!repository.Synced() || repository.OnV1Alpha2() && repository.Syncing())
}

// repositoryOf is Repository for the name of a revision.
func (s *Store) repositoryOf(ctx context.Context, namespace, revision string) (*porchapi.Repository, error) {
	name, _, _ := strings.Cut(revision, ".")
	return s.Repository(ctx, namespace, name)
}

// onV1Alpha2 returns the Repositories on v1alpha2 that a key selects, by a key with no package.
func (s *Store) onV1Alpha2(ctx context.Context, key PackageKey) (map[PackageKey]*porchapi.Repository, error) {
	chosen := map[PackageKey]*porchapi.Repository{}
	if s.repositories == nil {
		return chosen, nil
	}
	if key.Namespace != "" && key.Repo != "" {
		repository, err := s.Repository(ctx, key.Namespace, key.Repo)
		if repository.OnV1Alpha2() {
			chosen[key.repository()] = repository
		}
		return chosen, err
	}
	all, err := s.repositories.Repositories(ctx, key.Namespace)
	for i := range all {
		if at := (PackageKey{Namespace: all[i].Namespace, Repo: all[i].Name}); all[i].OnV1Alpha2() && key.repository().selects(at) {
			chosen[at] = &all[i]
			s.noteObjectsInUse()
		}
	}
	return chosen, err
}

// listedFor is how long a list of Repositories is used. A command reads each about once, and a server still notices a migration.
const listedFor = 10 * time.Second

// listedRepositories insists on the right to list Repositories only in a cluster that serves v1alpha2.
type listedRepositories struct {
	config, objects rest.Interface

	mu    sync.Mutex
	lists map[string]repositoryList // by namespace
}

type repositoryList struct {
	items []porchapi.Repository
	at    time.Time
}

func (l *listedRepositories) Repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error) {
	all, err := l.Repositories(ctx, namespace)
	if at := slices.IndexFunc(all, func(r porchapi.Repository) bool { return r.Name == name }); at >= 0 {
		return &all[at], nil
	}
	return nil, err
}

func (l *listedRepositories) Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, found := l.lists[namespace]; found && time.Since(known.at) < listedFor {
		return known.items, nil
	}
	list, err := send[porchapi.RepositoryList](ctx, l.config.Get().NamespaceIfScoped(namespace, namespace != "").Resource("repositories"))
	if (apierrors.IsForbidden(err) || apierrors.IsNotFound(err)) && apierrors.IsNotFound(l.objects.Get().Timeout(requestTimeout).Do(ctx).Error()) {
		list, err = &porchapi.RepositoryList{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing Repositories: %w", err)
	}
	l.lists[namespace] = repositoryList{list.Items, time.Now()}
	return list.Items, nil
}
