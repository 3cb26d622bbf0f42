package porch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/maypok86/otter/v2"
	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Store reads and writes package revisions, each on the API that its repository is on.
// A call returns when Porch has done the work, or with ErrBusy after a time limit.
// Its errors match those of this package by errors.Is.
// It sends one write at a time to each repository, because Porch loses concurrent ones.
type Store struct {
	// Cache is empty until it is run or refreshed. While it runs, its watch tells the Store when Porch is done.
	Cache *Cache

	api        API
	writers    sync.Map // "<namespace>/<repo>" to *sync.Mutex
	syncedOnce sync.Map // the UIDs of Repositories
	looks      sync.Map // PackageKey to branchLook
	lists      listLines
	published  *otter.Cache[string, krm.Files]
	wrote      func(took time.Duration, err error)
	waiting    func()

	// objects is nil for a Store that knows only v1alpha1.
	objects      ObjectAPI
	repositories Repositories
	// objectsInUse is closed by noteObjectsInUse, once a repository is seen on v1alpha2.
	objectsInUse     chan struct{}
	noteObjectsInUse func()
}

// NewStore returns a Store on an API.
func NewStore(api API) *Store {
	inUse := make(chan struct{})
	s := &Store{
		api: api, lists: listLines{lines: map[PackageKey]*listLine{}}, published: newPublishedFiles(),
		wrote: func(time.Duration, error) {}, waiting: func() {},
		objectsInUse: inUse, noteObjectsInUse: sync.OnceFunc(func() { close(inUse) }),
	}
	s.Cache = newCache(s)
	return s
}

// Connect returns a Store for the Porch in a cluster. It sends no request.
func Connect(config *rest.Config) (*Store, error) {
	api, apiErr := NewAPI(config)
	objects, objectsErr := restClient(config, porchapi.ObjectGroupVersion)
	repositories, repositoriesErr := restClient(config, v1alpha1.GroupVersion)
	if err := cmp.Or(apiErr, objectsErr, repositoriesErr); err != nil {
		return nil, err
	}
	store := NewStore(api)
	store.UseObjects(restObjects{objects}, &listedRepositories{config: repositories, objects: objects, lists: map[string]repositoryList{}})
	return store, nil
}

// OnWrite has wrote called with the time that each write took, and its error. Call it before the first.
func (s *Store) OnWrite(wrote func(took time.Duration, err error)) {
	s.wrote = wrote
}

// OnWait has waiting called whenever a call is about to wait for Porch, so that a simulation can run Porch meanwhile.
func (s *Store) OnWait(waiting func()) {
	s.waiting = waiting
}

// alone sends a write while no other goes to its repository.
func (s *Store) alone(namespace, repo string, write func() error) error {
	entry, _ := s.writers.LoadOrStore(namespace+"/"+repo, new(sync.Mutex))
	writer := entry.(*sync.Mutex)
	writer.Lock()
	defer writer.Unlock()
	started := time.Now()
	err := write()
	s.wrote(time.Since(started), err)
	return err
}

// Get reads a revision. Cache.Refresh says when a revision that it does not find is gone.
func (s *Store) Get(ctx context.Context, namespace, name string) (revision *porchapi.PackageRevision, _ error) {
	repository, err := s.repositoryOf(ctx, namespace, name)
	switch {
	case err != nil:
	case repository.OnV1Alpha2():
		revision, err = s.getObject(ctx, repository, name)
	default:
		revision, err = s.api.GetRevision(ctx, namespace, name)
	}
	return revision, errorWhile("reading", name, err)
}

// Create makes a draft, and returns it once its files are rendered. On v1alpha2 a draft that fails remains, and is returned too.
func (s *Store) Create(ctx context.Context, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	var created *porchapi.PackageRevision
	err := s.alone(draft.Namespace, draft.Spec.Repository, func() error {
		repository, err := s.Repository(ctx, draft.Namespace, draft.Spec.Repository)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
		case repository.OnV1Alpha2():
			created, err = s.createObject(ctx, repository, draft)
		default:
			// Hanging up makes Porch drop the draft's owner, so a create is seen through.
			created, err = s.api.CreateRevision(context.WithoutCancel(ctx), draft)
		}
		return err
	})
	if err != nil || !created.Busy() {
		return created, errorWhile("creating a draft of", KeyOf(draft).String(), err)
	}
	if created, err = s.await(ctx, created, isIdle); err != nil {
		return nil, err
	}
	return created, contentError(created)
}

// Update changes a revision's metadata, gates or lifecycle from read to wanted.
// If somebody writes its files before Porch is done, the answer keeps the version from before that write.
func (s *Store) Update(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	updated, err := s.patch(ctx, read, wanted)
	// Porch's controller wakes only for a change of the spec.
	if err != nil || !updated.Busy() || updated.Status.Async != nil && (updated.Generation == read.Generation || !hasObject(read)) {
		return updated, err
	}
	settled, err := s.await(ctx, updated, isIdle)
	if err == nil && renderRequest(settled) != renderRequest(updated) {
		return updated, nil
	}
	return settled, err
}

// patch is Update without the wait.
func (s *Store) patch(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if read.DeletionTimestamp != nil {
		return nil, errorWhile("updating", read.Name, ErrTerminating)
	}
	var updated *porchapi.PackageRevision
	err := s.alone(read.Namespace, read.Spec.Repository, func() error {
		repository, err := s.Repository(ctx, read.Namespace, read.Spec.Repository)
		switch err = cmp.Or(err, checkSameAPI(read, repository)); {
		case err != nil:
		case read.Status.Async != nil:
			updated, err = s.updateObject(ctx, repository, read, wanted)
		case read.Spec.Lifecycle == porchapi.Proposed && wanted.Spec.Lifecycle == porchapi.Published:
			updated, err = s.api.ApproveRevision(ctx, read, wanted)
		default:
			updated, err = s.api.UpdateRevision(ctx, read, wanted)
		}
		return err
	})
	return updated, errorWhile("updating", read.Name, err)
}

// SetLifecycle moves a revision to another stage, unless its files changed since it was read.
func (s *Store) SetLifecycle(ctx context.Context, read *porchapi.PackageRevision, to porchapi.Lifecycle) (*porchapi.PackageRevision, error) {
	settled, err := s.await(ctx, read, isIdle)
	if err != nil {
		return nil, err
	}
	// Waking Porch for a revision that it gave up on takes two changes of the spec, and none of the files.
	woken := read.Stuck() && renderRequest(settled) == renderRequest(read) && settled.Spec.Lifecycle == read.Spec.Lifecycle
	if settled.ResourceVersion != read.ResourceVersion && !woken {
		return nil, errorWhile("updating", read.Name, ErrConflict)
	}
	wanted := settled.DeepCopy()
	wanted.Spec.Lifecycle = to
	return s.Update(ctx, settled, wanted)
}

// Delete removes a revision. v1alpha1 ignores preconditions, so read it live just before, or call DeleteUnchanged.
func (s *Store) Delete(ctx context.Context, revision *porchapi.PackageRevision) error {
	if err := s.requestDeletion(ctx, revision); err != nil || revision.Status.Async == nil {
		return err
	}
	terminating := revision.DeepCopy()
	terminating.DeletionTimestamp = &terminating.CreationTimestamp
	return s.awaitGone(ctx, terminating)
}

// DeleteUnchanged deletes a revision unless it has been written or moved on since it was read.
func (s *Store) DeleteUnchanged(ctx context.Context, read *porchapi.PackageRevision) error {
	live, err := s.Get(ctx, read.Namespace, read.Name)
	if err != nil {
		return err
	}
	if live.ResourceVersion != read.ResourceVersion || live.Spec.Lifecycle != read.Spec.Lifecycle {
		return errorWhile("deleting", read.Name, ErrConflict)
	}
	return s.Delete(ctx, live)
}

func (s *Store) requestDeletion(ctx context.Context, revision *porchapi.PackageRevision) error {
	if revision.DeletionTimestamp != nil {
		return errorWhile("deleting", revision.Name, ErrTerminating)
	}
	err := s.alone(revision.Namespace, revision.Spec.Repository, func() error {
		if async := revision.Status.Async; async != nil {
			return s.objects.DeleteObject(ctx, revision.Namespace, revision.Name, async.ObjectVersion)
		}
		repository, err := s.Repository(ctx, revision.Namespace, revision.Spec.Repository)
		switch {
		case err != nil:
			return err
		case repository.OnV1Alpha2():
			return s.objects.DeleteObject(ctx, revision.Namespace, revision.Name, "")
		}
		return s.api.DeleteRevision(ctx, revision.Namespace, revision.Name)
	})
	return errorWhile("deleting", revision.Name, err)
}

func isGone(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoRepository) }

// Read returns a revision's files.
func (s *Store) Read(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error) {
	resources, err := s.api.GetResources(ctx, namespace, name)
	return resources, errorWhile("reading the files of", name, err)
}

// CheckWritable refuses a package that a write would corrupt. Files travel as JSON strings,
// in which each byte that is not UTF-8 has already become the replacement character.
func CheckWritable(files krm.Files) error {
	for _, path := range files.Paths() {
		if strings.ContainsRune(files[path], utf8.RuneError) {
			return fmt.Errorf("%s: %w", path, ErrNotText)
		}
	}
	return nil
}
