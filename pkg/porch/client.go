package porch

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"k8s.io/client-go/rest"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Client reads and writes package revisions. Its errors match those of this package by errors.Is.
// It sends one write at a time to each repository, because Porch loses concurrent ones.
type Client struct {
	api     API
	writers sync.Map // "<namespace>/<repo>" to *sync.Mutex
	lists   listLines
	wrote   func(took time.Duration, err error)
}

// NewClient returns a Client on an API.
func NewClient(api API) *Client {
	return &Client{api: api, lists: listLines{lines: map[PackageKey]*listLine{}}, wrote: func(time.Duration, error) {}}
}

// Connect returns a Client for the Porch in a cluster.
func Connect(config *rest.Config) (*Client, error) {
	api, err := NewAPI(config)
	if err != nil {
		return nil, err
	}
	return NewClient(api), nil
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

// Get reads a revision. Only its answer proves that a revision is there or gone.
func (c *Client) Get(ctx context.Context, namespace, name string) (*porchapi.PackageRevision, error) {
	revision, err := c.api.GetRevision(ctx, namespace, name)
	return revision, explain("reading", name, err)
}

// Create makes a draft.
func (c *Client) Create(ctx context.Context, draft *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	var created *porchapi.PackageRevision
	err := c.alone(draft.Namespace, draft.Spec.Repository, func() (err error) {
		if err = ctx.Err(); err == nil {
			// Hanging up makes Porch drop the draft's owner, so a create is seen through.
			created, err = c.api.CreateRevision(context.WithoutCancel(ctx), draft)
		}
		return err
	})
	return created, explain("creating a draft of", KeyOf(draft).String(), err)
}

// Update changes a revision's metadata or lifecycle from read to wanted.
func (c *Client) Update(ctx context.Context, read, wanted *porchapi.PackageRevision) (*porchapi.PackageRevision, error) {
	if read.DeletionTimestamp != nil {
		return nil, explain("updating", read.Name, ErrTerminating)
	}
	update := c.api.UpdateRevision
	if read.Spec.Lifecycle == porchapi.Proposed && wanted.Spec.Lifecycle == porchapi.Published {
		update = c.api.ApproveRevision
	}
	var updated *porchapi.PackageRevision
	err := c.alone(read.Namespace, read.Spec.Repository, func() (err error) {
		updated, err = update(ctx, read, wanted)
		return err
	})
	return updated, explain("updating", read.Name, err)
}

// SetLifecycle moves a revision to another stage, unless its files changed since it was read.
func (c *Client) SetLifecycle(ctx context.Context, read *porchapi.PackageRevision, to porchapi.Lifecycle) (*porchapi.PackageRevision, error) {
	wanted := read.DeepCopy()
	wanted.Spec.Lifecycle = to
	return c.Update(ctx, read, wanted)
}

// Delete removes a revision. Porch ignores preconditions, so read it live just before.
func (c *Client) Delete(ctx context.Context, revision *porchapi.PackageRevision) error {
	if revision.DeletionTimestamp != nil {
		return explain("deleting", revision.Name, ErrTerminating)
	}
	err := c.alone(revision.Namespace, revision.Spec.Repository, func() error { return c.api.DeleteRevision(ctx, revision.Namespace, revision.Name) })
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
	if err := CheckWritable(files); err != nil {
		return nil, err
	}
	wanted := *read
	wanted.Spec.Resources = keepingComments(read.Spec.Resources, files)
	var written *porchapi.PackageRevisionResources
	err := c.alone(read.Namespace, read.Spec.Repository, func() (err error) {
		written, err = c.api.UpdateResources(ctx, read, &wanted)
		return err
	})
	return written, explain("writing", read.Name, err)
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
