package porchdouble

import (
	"context"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// RenderFunc runs a package's pipeline. It must not modify its input.
type RenderFunc func(context.Context, krm.Files) (krm.Files, error)

// Options configure a Store.
type Options struct {
	// Render is called for every write to a draft. With none, no function runs.
	Render RenderFunc
	// ProtectPublished refuses to delete a Published revision, as Porch's webhook does.
	ProtectPublished bool
	Version          Version
	// DatabaseCache keeps drafts out of git, and never shows a push. A repository on v1alpha2 does not show one either.
	DatabaseCache bool
	// RendersLater has v1alpha1 answer a write of files before its render, as the option asyncRendering is said to.
	RendersLater bool
}

// Store is Porch's state. Its methods are safe for concurrent use, return copies,
// and fail with the StatusErrors that Porch sends.
type Store struct {
	options Options

	mu           sync.Mutex
	namespaces   map[string]map[string]*repository
	dependents   map[types.UID]map[*revision]struct{}
	commits      int
	down         bool
	subscribers  []*subscriber
	eventsToMiss map[string]int

	// The objects of v1alpha2, and the state of their controller.
	objects       map[types.NamespacedName]*object
	versions      int
	paused        map[string]bool
	pausesAtWrite string
	toRender      []*revision
	work          chan struct{}
}

// New returns a Store with no repositories.
func New(options Options) *Store {
	return &Store{
		options:      options,
		namespaces:   map[string]map[string]*repository{},
		dependents:   map[types.UID]map[*revision]struct{}{},
		eventsToMiss: map[string]int{},
		objects:      map[types.NamespacedName]*object{},
		paused:       map[string]bool{},
		work:         make(chan struct{}, 1),
	}
}

// RevisionName returns the name that Porch gives a revision.
func RevisionName(repository, pkg, workspace string) string {
	return repository + "." + strings.ReplaceAll(pkg, "/", ".") + "." + workspace
}

// repositoryOf returns the repository's part of a revision's name.
func repositoryOf(name string) string {
	repository, _, _ := strings.Cut(name, ".")
	return repository
}

// open returns a repository that can be read. The caller holds s.mu.
func (s *Store) open(namespace, name string) (*repository, error) {
	repo := s.namespaces[namespace][name]
	switch {
	case s.down:
		return nil, errDown()
	case repo == nil || !repo.registered:
		return nil, errNoRepository(name)
	case repo.unreachable:
		return nil, internalError("cannot fetch repository %s/%s: connection refused", namespace, name)
	}
	return repo, nil
}

// find returns a revision that v1alpha1 shows. The caller holds s.mu.
func (s *Store) find(namespace, name string) (*revision, error) {
	rev, err := s.findFiles(namespace, name)
	if err == nil && rev.repo.migrated || s.options.Version > V157 && apierrors.IsNotFound(err) {
		return nil, errNoRevision(name)
	}
	return rev, err
}

// findFiles is find for a revision's files, which stay on v1alpha1 when its repository migrates.
func (s *Store) findFiles(namespace, name string) (*revision, error) {
	repo, err := s.open(namespace, repositoryOf(name))
	if err != nil && s.options.Version > V157 && !s.down && s.repository(namespace, repositoryOf(name)).unreachable {
		return nil, errNoRevision(name)
	}
	if err != nil {
		return nil, err
	}
	rev := repo.revisions[name]
	if rev == nil {
		return nil, errNoRevision(name)
	}
	return rev, nil
}

// unlocked runs slow work, such as a render, without holding up other repositories.
// The caller holds s.mu.
func (s *Store) unlocked(work func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	work()
}

// write runs change, under s.mu, as the only writer of the named revision.
func (s *Store) write(ctx context.Context, namespace, name string, change func(*repository) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo, err := s.open(namespace, repositoryOf(name))
	if err != nil {
		return err
	}
	if repo.writing[name] {
		return errBusy(name)
	}
	if len(repo.writing) > 0 {
		repo.overlaps++
	}
	repo.writing[name] = true
	defer delete(repo.writing, name)
	s.wait(ctx, repo)
	return change(repo)
}

type finder func(namespace, name string) (*revision, error)

// modify is write for a revision that exists.
func (s *Store) modify(ctx context.Context, namespace, name string, find finder, change func(*revision) error) error {
	return s.write(ctx, namespace, name, func(*repository) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		rev, err := find(namespace, name)
		if err != nil {
			return err
		}
		return change(rev)
	})
}
