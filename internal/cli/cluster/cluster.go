// Package cluster reads the sets, variants and revisions of a cluster, and approves drafts.
package cluster

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/porch"
)

const concurrentRequests = 8

// Cluster is a connection to a cluster with Porch.
type Cluster struct {
	kube  client.WithWatch
	porch *porch.Store
}

// Connect returns a Cluster. It sends no request.
func Connect(config *rest.Config) (*Cluster, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), v1alpha2.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	kube, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	porchClient, err := porch.Connect(config)
	return &Cluster{kube: kube, porch: porchClient}, err
}

// revisionIndex is one list of revisions, by package.
type revisionIndex map[porch.PackageKey][]porchapi.PackageRevision

func (c *Cluster) listRevisions(ctx context.Context, namespace string) (revisionIndex, error) {
	revisions, err := c.porch.Cache.Refresh(ctx, porch.PackageKey{Namespace: namespace})
	index := revisionIndex{}
	for _, revision := range revisions {
		key := porch.KeyOf(&revision)
		index[key] = append(index[key], revision)
	}
	return index, err
}

// revisionsOf returns the revisions of a variant's package, whoever owns them. A list silently
// lacks those of a repository that Porch cannot reach, so any others that the variant's status
// names are read one by one.
func (c *Cluster) revisionsOf(ctx context.Context, variant *v1alpha1.PackageVariant, index revisionIndex) ([]porchapi.PackageRevision, error) {
	if variant.Spec.Downstream == nil {
		return nil, nil
	}
	key := porch.DownstreamKey(variant)
	if err := c.porch.CheckSynced(ctx, key.Namespace, key.Repo); err != nil {
		return nil, err
	}
	revisions := slices.Clone(index[key])
	for _, target := range variant.Status.DownstreamTargets {
		if target.Name == "" || slices.ContainsFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Name == target.Name }) {
			continue
		}
		switch revision, err := c.porch.Get(ctx, variant.Namespace, target.Name); {
		case errors.Is(err, porch.ErrNotFound), errors.Is(err, porch.ErrNoRepository):
		case err != nil:
			return nil, err
		case porch.KeyOf(revision) == key:
			revisions = append(revisions, *revision)
		}
	}
	return revisions, nil
}

// forEach calls do for 0 to n-1, several at once, until ctx ends.
func forEach(ctx context.Context, n int, do func(i int)) error {
	var group errgroup.Group
	group.SetLimit(concurrentRequests)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}
