package porch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

// Repositories tells a Client which API each repository is on.
type Repositories interface {
	// Repository returns nil if the repository is not registered.
	Repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error)
	// Repositories returns those of a namespace, or with none of all. Callers must not change them.
	Repositories(ctx context.Context, namespace string) ([]porchapi.Repository, error)
}

// UseObjects lets the Client reach repositories on v1alpha2. Connect does so by itself. Call it before the first request.
func (c *Client) UseObjects(objects ObjectAPI, repositories Repositories) {
	c.objects, c.repositories = objects, repositories
}

// UseRepositories has a Client from Connect ask a cache about Repositories. Call it before the first request.
func (c *Client) UseRepositories(repositories Repositories) {
	if c.objects != nil {
		c.repositories = repositories
	}
}

// repository returns nil for one that is not registered, or if everything is on v1alpha1 anyway.
func (c *Client) repository(ctx context.Context, namespace, name string) (*porchapi.Repository, error) {
	if c.repositories == nil {
		return nil, nil
	}
	repository, err := c.repositories.Repository(ctx, namespace, name)
	if repository.OnV1Alpha2() {
		c.noteObjectsInUse()
	}
	return repository, err
}

// repositoryOf is repository for the name of a revision.
func (c *Client) repositoryOf(ctx context.Context, namespace, revision string) (*porchapi.Repository, error) {
	name, _, _ := strings.Cut(revision, ".")
	return c.repository(ctx, namespace, name)
}

// onV1Alpha2 returns the Repositories on v1alpha2 that a key selects, by a key with no package.
func (c *Client) onV1Alpha2(ctx context.Context, key PackageKey) (map[PackageKey]*porchapi.Repository, error) {
	chosen := map[PackageKey]*porchapi.Repository{}
	if c.repositories == nil {
		return chosen, nil
	}
	if key.Namespace != "" && key.Repo != "" {
		repository, err := c.repository(ctx, key.Namespace, key.Repo)
		if repository.OnV1Alpha2() {
			chosen[key.repository()] = repository
		}
		return chosen, err
	}
	all, err := c.repositories.Repositories(ctx, key.Namespace)
	for i := range all {
		if at := (PackageKey{Namespace: all[i].Namespace, Repo: all[i].Name}); all[i].OnV1Alpha2() && key.repository().selects(at) {
			chosen[at] = &all[i]
			c.noteObjectsInUse()
		}
	}
	return chosen, err
}

// listedFor is how long a list of Repositories is used. A command reads each about once, and a server still notices a migration.
const listedFor = 10 * time.Second

// listedRepositories reads Repositories only in a cluster that serves v1alpha2, so that others need no right to them.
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
	list := &porchapi.RepositoryList{}
	err := l.objects.Get().Timeout(requestTimeout).Do(ctx).Error()
	if err == nil {
		list, err = send[porchapi.RepositoryList](ctx, l.config.Get().NamespaceIfScoped(namespace, namespace != "").Resource("repositories"))
	} else if apierrors.IsNotFound(err) {
		err = nil
	}
	if err != nil {
		return nil, fmt.Errorf("finding out which repositories are on v1alpha2: %w", err)
	}
	l.lists[namespace] = repositoryList{list.Items, time.Now()}
	return list.Items, nil
}
