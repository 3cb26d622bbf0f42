package cluster

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const (
	// watchPause makes a burst of changes cost one read.
	watchPause = time.Second
	// pausesPerRead keeps a watch of a large fleet from occupying Porch.
	pausesPerRead = 3
	// watchRefresh is how soon a change to a revision or a target shows, if it changes no set or variant.
	watchRefresh = 30 * time.Second
)

// WatchStatus calls show with the status, and again whenever it may have changed, until ctx ends or show fails.
// show also gets the errors of reading, and decides whether to go on.
func (c *Cluster) WatchStatus(ctx context.Context, selection Selection, show func(Status, error) error) error {
	for ctx.Err() == nil {
		began := time.Now()
		var rested <-chan time.Time
		err := c.showAndWait(ctx, selection, func(status Status, err error) error {
			rested = time.After(max(watchPause, pausesPerRead*time.Since(began)))
			return show(status, err)
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-rested:
		}
	}
	return nil
}

func (c *Cluster) showAndWait(ctx context.Context, selection Selection, show func(Status, error) error) error {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	// The watches open first, so that no change falls between them and the read.
	var status Status
	err := c.onChange(waiting, selection.Namespace, &v1alpha1.PackageVariantList{}, stop)
	if err == nil {
		err = c.onChange(waiting, selection.Namespace, &v1alpha2.PackageVariantSetList{}, stop)
	}
	if err == nil || waiting.Err() != nil {
		status, err = c.Status(ctx, selection)
	}
	if ctx.Err() != nil {
		return nil
	}
	if failure := show(status, err); failure != nil || err != nil {
		return failure
	}
	select {
	case <-waiting.Done():
	case <-time.After(watchRefresh):
	}
	return nil
}

// onChange calls changed at the next change to an object of a list's kind, or when the watch ends.
func (c *Cluster) onChange(ctx context.Context, namespace string, list client.ObjectList, changed func()) error {
	var events watch.Interface
	err := c.kube.List(ctx, list, client.InNamespace(namespace), client.Limit(1))
	if err == nil {
		events, err = c.kube.Watch(ctx, list, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
	}
	if meta.IsNoMatchError(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("watching sets and variants: %w", err)
	}
	go func() {
		defer events.Stop()
		<-events.ResultChan()
		changed()
	}()
	return nil
}
