// Package cluster reads the sets, variants and revisions of a cluster, and approves drafts.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/fanout"
	"github.com/pkgvar/pkgvar/pkg/porch"
)

const concurrentRequests = 8

// Cluster is a connection to a cluster with Porch.
type Cluster struct {
	kube  client.Reader
	porch *porch.Client
}

// Connect returns a Cluster. It sends no request.
func Connect(config *rest.Config) (*Cluster, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), v1alpha2.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	kube, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	porchClient, err := porch.Connect(config)
	return &Cluster{kube: kube, porch: porchClient}, err
}

// Selection chooses the variants that match all of its fields that are set.
type Selection struct {
	// Namespace is empty for every namespace.
	Namespace string
	Set       string
	Variants  []string
	// Labels sees a variant's own labels, and those that it puts on its drafts.
	Labels labels.Selector
}

// NarrowsVariants reports whether names or labels are given.
func (s Selection) NarrowsVariants() bool { return len(s.Variants) > 0 || !s.Labels.Empty() }

func (s Selection) matches(variant *v1alpha1.PackageVariant) bool {
	return (len(s.Variants) == 0 || slices.Contains(s.Variants, variant.Name)) &&
		s.Labels.Matches(labels.Merge(variant.Spec.Labels, variant.Labels))
}

func (s Selection) notFound(kind, name string) error {
	if s.Namespace == "" {
		return fmt.Errorf("there is no %s %q in any namespace", kind, name)
	}
	return fmt.Errorf("there is no %s %q in the namespace %q", kind, name, s.Namespace)
}

// selected returns the chosen variants, and the chosen set or else every set.
func (c *Cluster) selected(ctx context.Context, s Selection) ([]v1alpha2.PackageVariantSet, []v1alpha1.PackageVariant, error) {
	var variants v1alpha1.PackageVariantList
	if err := c.kube.List(ctx, &variants, client.InNamespace(s.Namespace)); err != nil {
		return nil, nil, fmt.Errorf("listing PackageVariants: %w", err)
	}
	var sets v1alpha2.PackageVariantSetList
	// A cluster may have variants without the CRD of sets.
	if err := c.kube.List(ctx, &sets, client.InNamespace(s.Namespace)); err != nil && !meta.IsNoMatchError(err) {
		return nil, nil, fmt.Errorf("listing PackageVariantSets: %w", err)
	}
	for _, name := range s.Variants {
		if !slices.ContainsFunc(variants.Items, func(v v1alpha1.PackageVariant) bool { return v.Name == name }) {
			return nil, nil, s.notFound(v1alpha1.Kind, name)
		}
	}
	if s.Set != "" {
		sets.Items = slices.DeleteFunc(sets.Items, func(set v1alpha2.PackageVariantSet) bool { return set.Name != s.Set })
		if len(sets.Items) == 0 {
			return nil, nil, s.notFound(v1alpha2.Kind, s.Set)
		}
	}
	return sets.Items, slices.DeleteFunc(variants.Items, func(v v1alpha1.PackageVariant) bool {
		isParent := func(set v1alpha2.PackageVariantSet) bool { return set.UID == fanout.Parent(&v) }
		return !s.matches(&v) || s.Set != "" && !slices.ContainsFunc(sets.Items, isParent)
	}), nil
}

// revisionIndex is one list of revisions, by package.
type revisionIndex map[porch.PackageKey][]porchapi.PackageRevision

func (c *Cluster) listRevisions(ctx context.Context, namespace string) (revisionIndex, error) {
	revisions, err := c.porch.List(ctx, porch.PackageKey{Namespace: namespace})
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
	downstream := variant.Spec.Downstream
	if downstream == nil {
		return nil, nil
	}
	key := porch.PackageKey{Namespace: variant.Namespace, Repo: downstream.Repo, Package: downstream.Package}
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
