package porch

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Client reads and writes package revisions, each on the API that its repository is on.
// Its errors match those of this package by errors.Is.
// It sends one write at a time to each repository, because Porch loses concurrent ones.
//
// On v1alpha2 Porch does the work after it has answered. Create, SetLifecycle and Write wait for that.
// StartCreate, Update, StartWrite and Delete do not, and leave the revision Busy.
type Client struct {
	api     API
	writers sync.Map // "<namespace>/<repo>" to *sync.Mutex
	lists   listLines
	wrote   func(took time.Duration, err error)

	// objects and repositories are nil for a Client that knows only v1alpha1.
	objects      ObjectAPI
	repositories Repositories
	// objectsInUse is closed by noteObjectsInUse, once a repository is seen on v1alpha2.
	objectsInUse     chan struct{}
	noteObjectsInUse func()
}

// NewClient returns a Client on an API.
func NewClient(api API) *Client {
	inUse := make(chan struct{})
	return &Client{
		api: api, lists: listLines{lines: map[PackageKey]*listLine{}}, wrote: func(time.Duration, error) {},
		objectsInUse: inUse, noteObjectsInUse: sync.OnceFunc(func() { close(inUse) }),
	}
}

// Connect returns a Client for the Porch in a cluster. It sends no request.
func Connect(config *rest.Config) (*Client, error) {
	api, apiErr := NewAPI(config)
	objects, objectsErr := restClient(config, porchapi.ObjectGroupVersion)
	repositories, repositoriesErr := restClient(config, v1alpha1.GroupVersion)
	if err := cmp.Or(apiErr, objectsErr, repositoriesErr); err != nil {
		return nil, err
	}
	client := NewClient(api)
	client.UseObjects(restObjects{objects}, &listedRepositories{config: repositories, objects: objects, lists: map[string]repositoryList{}})
	return client, nil
}

// OnWrite has wrote called with the time that each write took, whatever came of it. Call it before the first.
func (c *Client) OnWrite(wrote func(took time.Duration)) {
	c.OnWriteResult(func(took time.Duration, _ error) { wrote(took) })
}

// OnWriteResult is OnWrite for a caller that also wants the write's error. The later of the two calls counts.
func (c *Client) OnWriteResult(wrote func(took time.Duration, err error)) {
	c.wrote = wrote
}

// alone sends a write while no other goes to its repository.
func (c *Client) alone(namespace, repo string, write func() error) error {
	entry, _ := c.writers.LoadOrStore(namespace+"/"+repo, new(sync.Mutex))
	writer := entry.(*sync.Mutex)
	writer.Lock()
	defer writer.Unlock()
	started := time.Now()
	err := write()
	c.wrote(time.Since(started), err)
	return err
}

// Get reads a revision. Cache.Refresh says when a revision that it does not find is gone.
func (c *Client) Get(ctx context.Context, namespace, name string) (revision *porchapi.PackageRevision, _ error) {
	repository, err := c.repositoryOf(ctx, namespace, name)
	switch {
	case err != nil:
	case repository.OnV1Alpha2():
		revision, err = c.getObject(ctx, repository, name)
	default:
		revision, err = c.api.GetRevision(ctx, namespace, name)
	}
	return revision, explain("reading", name, err)
}

// Create makes a draft, and returns it once its files are rendered. On v1alpha2 a draft that fails remains.
func (c *Client) Create(ctx context.Context, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	created, err := c.StartCreate(ctx, draft)
	if err != nil || created.Status.Async == nil {
		return created, err
	}
	if created, err = c.await(ctx, created); err != nil {
		return nil, err
	}
	return created, ContentError(created)
}

// StartCreate asks for a draft.
func (c *Client) StartCreate(ctx context.Context, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	var created *porchapi.PackageRevision
	err := c.alone(draft.Namespace, draft.Spec.Repository, func() error {
		repository, err := c.repository(ctx, draft.Namespace, draft.Spec.Repository)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
		case repository.OnV1Alpha2():
			created, err = c.createObject(ctx, repository, draft)
		default:
			// Hanging up makes Porch drop the draft's owner, so a create is seen through.
			created, err = c.api.CreateRevision(context.WithoutCancel(ctx), draft)
		}
		return err
	})
	return created, explain("creating a draft of", KeyOf(draft).String(), err)
}

// Update changes a revision's metadata, gates or lifecycle from read to wanted.
func (c *Client) Update(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if read.DeletionTimestamp != nil {
		return nil, explain("updating", read.Name, ErrTerminating)
	}
	var updated *porchapi.PackageRevision
	err := c.alone(read.Namespace, read.Spec.Repository, func() error {
		repository, err := c.repository(ctx, read.Namespace, read.Spec.Repository)
		switch err = cmp.Or(err, checkSameAPI(read, repository)); {
		case err != nil:
		case read.Status.Async != nil:
			updated, err = c.updateObject(ctx, repository, read, wanted)
		case read.Spec.Lifecycle == porchapi.Proposed && wanted.Spec.Lifecycle == porchapi.Published:
			updated, err = c.api.ApproveRevision(ctx, read, wanted)
		default:
			updated, err = c.api.UpdateRevision(ctx, read, wanted)
		}
		return err
	})
	return updated, explain("updating", read.Name, err)
}

// SetLifecycle moves a revision to another stage, unless its files changed since it was read.
func (c *Client) SetLifecycle(ctx context.Context, read *porchapi.PackageRevision, to porchapi.Lifecycle) (*porchapi.PackageRevision, error) {
	read, err := c.Retry(ctx, read)
	if err != nil {
		return nil, err
	}
	settled, err := c.await(ctx, read)
	if err != nil {
		return nil, err
	}
	if settled.ResourceVersion != read.ResourceVersion {
		return nil, explain("updating", read.Name, ErrConflict)
	}
	wanted := settled.DeepCopy()
	wanted.Spec.Lifecycle = to
	moved, err := c.Update(ctx, settled, wanted)
	if err != nil {
		return nil, err
	}
	return c.await(ctx, moved)
}

// Delete removes a revision. v1alpha1 ignores preconditions, so read it live just before.
func (c *Client) Delete(ctx context.Context, revision *porchapi.PackageRevision) error {
	if revision.DeletionTimestamp != nil {
		return explain("deleting", revision.Name, ErrTerminating)
	}
	err := c.alone(revision.Namespace, revision.Spec.Repository, func() error {
		if async := revision.Status.Async; async != nil {
			return c.objects.DeleteObject(ctx, revision.Namespace, revision.Name, async.ObjectVersion)
		}
		repository, err := c.repository(ctx, revision.Namespace, revision.Spec.Repository)
		switch {
		case err != nil:
			return err
		case repository.OnV1Alpha2():
			return c.objects.DeleteObject(ctx, revision.Namespace, revision.Name, "")
		}
		return c.api.DeleteRevision(ctx, revision.Namespace, revision.Name)
	})
	return explain("deleting", revision.Name, err)
}

// Read returns a revision's files.
func (c *Client) Read(ctx context.Context, namespace, name string) (*porchapi.PackageRevisionResources, error) {
	resources, err := c.api.GetResources(ctx, namespace, name)
	return resources, explain("reading the files of", name, err)
}

// Write replaces the files of a draft, unless they changed since they were read.
// It returns them as Porch rendered them.
func (c *Client) Write(ctx context.Context, read *porchapi.PackageRevisionResources, files krm.Files) (*porchapi.PackageRevisionResources, error) {
	written, rendered, err := c.StartWrite(ctx, read, files)
	if err != nil || rendered {
		return written, err
	}
	revision, err := c.Get(ctx, read.Namespace, read.Name)
	if err == nil {
		revision, err = c.await(ctx, revision)
	}
	switch {
	case err != nil:
		return nil, err
	case revision.Annotations[porchapi.RenderRequestAnnotation] != written.ResourceVersion:
		return nil, explain("writing", read.Name, ErrConflict)
	case revision.Content() != porchapi.Rendered:
		return nil, cmp.Or(ContentError(revision), explain("writing", read.Name, ErrConflict))
	}
	return c.Read(ctx, read.Namespace, read.Name)
}

// StartWrite is Write without the wait. Unless rendered is true, the answer's resourceVersion is the render request to wait for.
func (c *Client) StartWrite(ctx context.Context, read *porchapi.PackageRevisionResources, files krm.Files) (written *porchapi.PackageRevisionResources, rendered bool, _ error) {
	if err := CheckWritable(files); err != nil {
		return nil, false, err
	}
	err := c.alone(read.Namespace, read.Spec.Repository, func() error {
		repository, err := c.repository(ctx, read.Namespace, read.Spec.Repository)
		if err != nil {
			return err
		}
		wanted := *read
		// v1alpha2 stores files as they are sent, and would keep the mark that guards their comments.
		if wanted.Spec.Resources, rendered = files, !repository.OnV1Alpha2(); rendered {
			wanted.Spec.Resources = keepingComments(read.Spec.Resources, files)
		}
		written, err = c.api.UpdateResources(ctx, read, &wanted)
		return err
	})
	return written, rendered, explain("writing", read.Name, err)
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
