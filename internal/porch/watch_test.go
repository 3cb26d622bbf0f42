package porch_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/watch"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// slowLists is a Porch whose watches end long before a list does.
type slowLists struct{ porch.API }

func (slowLists) WatchRevisions(context.Context, string) (watch.Interface, error) {
	return watch.NewEmptyWatch(), nil
}

func (slowLists) ListRevisions(ctx context.Context, _ porch.PackageKey) ([]porchapi.PackageRevision, error) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	return nil, ctx.Err()
}

func TestTheCacheSyncsThoughEveryWatchEndsBeforeTheList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := porch.NewStore(slowLists{}).Cache
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		cache.Run(ctx, nil, time.Hour)
		_, err := cache.Package("default", "edge", "app")
		require.NoError(t, err)
	})
}
