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
// the branch head, and sometimes a deletion.
func (c *Cache) Run(ctx context.Context, namespaces []string, resync time.Duration) {
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	var followers sync.WaitGroup
	for _, namespace := range namespaces {
		followers.Go(func() {
			for ctx.Err() == nil {
				if err := c.follow(ctx, namespace, resync); err != nil && ctx.Err() == nil {
					logr.FromContextOrDiscard(ctx).Info("Porch is not answering; retrying", "namespace", namespace, "error", err.Error())
				}
				select {
				case <-ctx.Done():
				case <-time.After(reconnectDelay):
				}
			}
		})
	}
	followers.Wait()
}

// follow watches and lists until the watch ends. The watch opens first, so that no change falls between them.
func (c *Cache) follow(ctx context.Context, namespace string, resync time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := c.client.api.WatchRevisions(ctx, namespace)
	if err != nil {
		return explain("watching", "package revisions", err)
	}
	defer events.Stop()
	go c.relist(ctx, namespace, resync)

	for {
		select {
		case <-ctx.Done():
			return nil
		case event, open := <-events.ResultChan():
			if !open {
				return nil
			}
			if event.Type == watch.Error {
				return errors.New("the watch of package revisions failed")
			}
			if revision, ok := event.Object.(*porchapi.PackageRevision); ok && event.Type != watch.Bookmark {
				c.Observe(revision, event.Type == watch.Deleted)
			}
		}
	}
}

func (c *Cache) relist(ctx context.Context, namespace string, resync time.Duration) {
	for {
		wait := resync
		revisions, err := c.Refresh(ctx, PackageKey{Namespace: namespace})
		if err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Info("Could not read every repository", "namespace", namespace, "error", err.Error())
			if revisions == nil {
				wait = min(resync, 5*reconnectDelay)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}
