package porch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/watch"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
)

const reconnectDelay = 2 * time.Second

// Run keeps the cache current until ctx ends, whether or not Porch is up. No namespaces means all.
// It lists again after every resync period, for what Porch's watch leaves out:
// the branch head, and sometimes a deletion. It watches v1alpha2 from the first repository that is on it.
func (c *Cache) Run(ctx context.Context, namespaces []string, resync time.Duration) {
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	c.running.Store(true)
	defer c.running.Store(false)
	var followers sync.WaitGroup
	for _, namespace := range namespaces {
		// Lists outlive watches: a watch that keeps ending before a slow list does must not keep the cache empty.
		opened := make(chan struct{}, 1)
		followers.Go(func() { c.relist(ctx, namespace, resync, opened) })
		followers.Go(func() { c.keepFollowing(ctx, namespace, c.porch.api.WatchRevisions, opened) })
		followers.Go(func() {
			select {
			case <-ctx.Done():
			case <-c.porch.objectsInUse:
				c.keepFollowing(ctx, namespace, c.porch.objects.WatchObjects, opened)
			}
		})
	}
	followers.Wait()
}

type watchFunc func(ctx context.Context, namespace string) (watch.Interface, error)

func (c *Cache) keepFollowing(ctx context.Context, namespace string, open watchFunc, opened chan<- struct{}) {
	for ctx.Err() == nil {
		if err := c.follow(ctx, namespace, open, opened); err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Info("Porch is not answering; retrying", "namespace", namespace, "error", err.Error())
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectDelay):
		}
	}
}

// follow watches until the watch ends. It asks for a list once the watch is open, so that no change falls between them.
func (c *Cache) follow(ctx context.Context, namespace string, open watchFunc, opened chan<- struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := open(ctx, namespace)
	if err != nil {
		return errorWhile("watching", "package revisions", err)
	}
	defer events.Stop()
	select {
	case opened <- struct{}{}:
	default: // A list is due already.
	}

	for {
		select {
		case <-ctx.Done():
			return nil
		case event, open := <-events.ResultChan():
			if !open {
				return nil
			}
			if err := c.observeEvent(ctx, event); err != nil {
				return err
			}
		}
	}
}

func (c *Cache) observeEvent(ctx context.Context, event watch.Event) error {
	switch event.Type {
	case watch.Error:
		return errors.New("the watch of package revisions failed")
	case watch.Bookmark:
		return nil
	}
	switch object := event.Object.(type) {
	case *porchapi.RevisionObject:
		return c.ObserveObject(ctx, object, event.Type == watch.Deleted)
	case *porchapi.PackageRevision:
		repository, err := c.porch.Repository(ctx, object.Namespace, object.Spec.Repository)
		if err != nil || repository.OnV1Alpha2() {
			return err
		}
		c.Observe(object, event.Type == watch.Deleted)
	}
	return nil
}

// relist lists whenever a watch has opened, and after each resync period.
func (c *Cache) relist(ctx context.Context, namespace string, resync time.Duration, opened <-chan struct{}) {
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-opened:
		case <-due:
		}
		wait := resync
		revisions, err := c.Refresh(ctx, PackageKey{Namespace: namespace})
		if err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Info("Could not read every repository", "namespace", namespace, "error", err.Error())
			if revisions == nil {
				wait = min(resync, 5*reconnectDelay)
			}
		}
		due = time.After(wait)
	}
}
