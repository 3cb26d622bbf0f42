package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// RollBack publishes each way back, and reports each outcome, one at a time.
// It refuses a package that is no longer what ReviewRollback saw.
func (c *Cluster) RollBack(ctx context.Context, ways []*porch.WayBack, report func(way *porch.WayBack, published string, err error)) error {
	var mu sync.Mutex
	return forEach(ctx, len(ways), func(i int) {
		// An interrupt starts no further package, but leaves none half-way.
		published, err := c.rollBack(context.WithoutCancel(ctx), ways[i])
		mu.Lock()
		defer mu.Unlock()
		report(ways[i], published, err)
	})
}

func (c *Cluster) rollBack(ctx context.Context, way *porch.WayBack) (string, error) {
	var variant v1alpha1.PackageVariant
	if err := c.kube.Get(ctx, client.ObjectKeyFromObject(way.Variant), &variant); err != nil {
		return "", fmt.Errorf("reading the variant: %w", err)
	}
	if variant.Spec.FilesDigest() != way.Variant.Spec.FilesDigest() {
		return "", errors.New("its spec changed after its diff was shown; run rollback again")
	}
	published, err := c.porch.RollBack(ctx, way)
	if errors.Is(err, porch.ErrConflict) {
		err = fmt.Errorf("%w; run rollback again", err)
	}
	if published == nil {
		return "", err
	}
	return published.Name, err
}
