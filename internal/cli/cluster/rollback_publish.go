package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// RollBack publishes a copy of each previous revision, and reports each outcome, one at a time.
// It refuses a package that is no longer what ReviewRollback saw.
func (c *Cluster) RollBack(ctx context.Context, ways []WayBack, report func(way WayBack, published string, err error)) error {
	var mu sync.Mutex
	return forEach(ctx, len(ways), func(i int) {
		// An interrupt starts no further package, but leaves none half-way.
		published, err := c.rollBack(context.WithoutCancel(ctx), ways[i])
		mu.Lock()
		defer mu.Unlock()
		report(ways[i], published, err)
	})
}

func (c *Cluster) rollBack(ctx context.Context, way WayBack) (published string, err error) {
	revisions, err := c.confirmWay(ctx, way)
	if err != nil {
		return "", err
	}
	previous, err := c.porch.Files(ctx, way.previous)
	if err != nil {
		return "", err
	}
	var revision *porchapi.PackageRevision
	name, err := c.createCopy(ctx, way, revisions)
	if err == nil {
		revision, err = c.publishCopy(ctx, way, name, previous)
	}
	if err != nil && name != "" {
		revision, err = c.discardCopy(ctx, way.from.Namespace, name, err)
	}
	if err != nil {
		return "", err
	}
	if revisions, err = c.porch.List(ctx, porch.KeyOf(revision)); err != nil {
		return revision.Name, err
	}
	if latest := plan.Survey(way.variant, revisions).Latest; latest != nil && latest.Spec.Revision > way.from.Spec.Revision+1 {
		err = errors.New("another revision was published at the same moment; look at the package's history")
	}
	return revision.Name, err
}

// confirmWay returns the package's revisions, if going back still does what its diff showed.
func (c *Cluster) confirmWay(ctx context.Context, way WayBack) ([]porchapi.PackageRevision, error) {
	var variant v1alpha1.PackageVariant
	if err := c.kube.Get(ctx, client.ObjectKeyFromObject(way.variant), &variant); err != nil {
		return nil, fmt.Errorf("reading the variant: %w", err)
	}
	if variant.Spec.Digest() != way.variant.Spec.Digest() {
		return nil, errors.New("its spec changed after its diff was shown; run rollback again")
	}
	revisions, err := c.withPushes(ctx, &variant)
	if err != nil {
		return nil, err
	}
	pkg := plan.Survey(&variant, revisions)
	if pkg.Latest == nil || pkg.Latest.Name != way.from.Name {
		return nil, fmt.Errorf("%s, which its diff was against, is no longer the highest revision; run rollback again", way.from.Name)
	}
	if !porch.SameVersion(pkg.Head, way.head) {
		_, err = c.readHighest(ctx, &variant, revisions)
	}
	return revisions, err
}

// createCopy also returns the name of a copy that failed, and may exist all the same.
func (c *Cluster) createCopy(ctx context.Context, way WayBack, revisions []porchapi.PackageRevision) (name string, err error) {
	for skip := range plan.MaxWorkspaceSkips {
		draft := rollback.NewDraft(way.previous, way.fingerprint, revisions, skip)
		if _, err = c.porch.Create(ctx, draft); !errors.Is(err, porch.ErrWorkspaceTaken) && !errors.Is(err, porch.ErrConflict) {
			return plan.RevisionName(draft.Spec.Repository, draft.Spec.PackageName, draft.Spec.WorkspaceName), err
		}
	}
	return "", err
}

// publishCopy checks the copy before each move, because Porch renders it both when it is made and when it is proposed.
func (c *Cluster) publishCopy(ctx context.Context, way WayBack, name string, previous krm.Files) (*porchapi.PackageRevision, error) {
	var revision *porchapi.PackageRevision
	for _, to := range []porchapi.Lifecycle{porchapi.Proposed, porchapi.Published} {
		read, files, err := c.readLive(ctx, way.from.Namespace, name)
		if err != nil {
			return nil, err
		}
		if read.Annotations[v1alpha1.RollbackAnnotation] == "" {
			return nil, fmt.Errorf("the copy has lost the annotation %s; run rollback again", v1alpha1.RollbackAnnotation)
		}
		if err := engine.CheckExactCopy(previous, files); err != nil {
			return nil, fmt.Errorf("%s cannot be published again exactly: %w; take the change back in the spec instead", way.To, err)
		}
		if _, err := c.confirmWay(ctx, way); err != nil {
			return nil, err
		}
		if revision, err = c.porch.SetLifecycle(ctx, read, to); err != nil {
			return nil, err
		}
	}
	return revision, nil
}

// discardCopy deletes a copy that failed for a cause. If the request that failed did publish it, it returns the revision instead.
func (c *Cluster) discardCopy(ctx context.Context, namespace, name string, cause error) (*porchapi.PackageRevision, error) {
	live, err := c.porch.Get(ctx, namespace, name)
	if errors.Is(err, porch.ErrNotFound) {
		return nil, cause
	}
	if err == nil && plan.IsPublished(live) {
		return live, nil
	}
	if err == nil {
		err = c.porch.Delete(ctx, live)
	}
	return nil, errors.Join(cause, err)
}
