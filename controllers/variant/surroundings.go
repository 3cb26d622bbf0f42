package variant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Surroundings is what the reconciler asks about a variant's namespace, set and fellow variants.
type Surroundings interface {
	// Terminating reports whether a namespace is being deleted.
	Terminating(ctx context.Context, namespace string) (bool, error)
	// Writers returns the variants whose spec.downstream is a package, by name. Callers must not change them.
	Writers(ctx context.Context, namespace string, target v1alpha1.Downstream) ([]v1alpha1.PackageVariant, error)
	// Claimants returns the variants, of any namespace, that refer to the place in git of a Repository's package through another Repository.
	Claimants(ctx context.Context, repository *porchapi.Repository, pkg string) ([]plan.Claimant, error)
	// Tracks reports whether a variant moves to new upstream revisions, by itself or because its set moves it.
	Tracks(ctx context.Context, variant *v1alpha1.PackageVariant) (bool, error)
}

type kubeSurroundings struct {
	cache, live client.Reader
}

func (s kubeSurroundings) Terminating(ctx context.Context, name string) (bool, error) {
	var namespace corev1.Namespace
	if err := s.live.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil {
		return false, fmt.Errorf("reading the namespace: %w", err)
	}
	return namespace.DeletionTimestamp != nil, nil
}

func (s kubeSurroundings) Writers(ctx context.Context, namespace string, target v1alpha1.Downstream) ([]v1alpha1.PackageVariant, error) {
	var writers v1alpha1.PackageVariantList
	err := s.cache.List(ctx, &writers, client.InNamespace(namespace), client.UnsafeDisableDeepCopy, client.MatchingFields{referencesIndex: downstreamReference(target)})
	slices.SortFunc(writers.Items, func(a, b v1alpha1.PackageVariant) int { return strings.Compare(a.Name, b.Name) })
	return writers.Items, err
}

func (s kubeSurroundings) Claimants(ctx context.Context, own *porchapi.Repository, pkg string) (claimants []plan.Claimant, _ error) {
	place, inGit := porch.PlaceOf(own, pkg)
	if !inGit {
		return nil, nil
	}
	for folder, name := range place.Folders() {
		var repositories porchapi.RepositoryList
		if err := s.cache.List(ctx, &repositories, client.UnsafeDisableDeepCopy, client.MatchingFields{placeIndex: folder.Key()}); err != nil {
			return nil, err
		}
		for _, repository := range repositories.Items {
			if repository.Namespace == own.Namespace && repository.Name == own.Name {
				continue
			}
			var variants v1alpha1.PackageVariantList
			referring := client.MatchingFields{referencesIndex: packageReference(repository.Name, name)}
			if err := s.cache.List(ctx, &variants, client.InNamespace(repository.Namespace), client.UnsafeDisableDeepCopy, referring); err != nil {
				return nil, err
			}
			for i := range variants.Items {
				claimants = append(claimants, plan.Claimant{Variant: &variants.Items[i], Target: v1alpha1.Downstream{Repo: repository.Name, Package: name}})
			}
		}
	}
	// In order, so that a message names the same one each time.
	slices.SortFunc(claimants, func(a, b plan.Claimant) int { return cmp.Compare(a.Variant.UID, b.Variant.UID) })
	return claimants, nil
}

func (s kubeSurroundings) Tracks(ctx context.Context, variant *v1alpha1.PackageVariant) (bool, error) {
	owner := v1alpha2.ControllingSet(variant)
	if tracks := variant.Spec.Upstream.Track != ""; tracks || owner == nil {
		return tracks, nil
	}
	var set v1alpha2.PackageVariantSet
	err := s.cache.Get(ctx, client.ObjectKey{Namespace: variant.Namespace, Name: owner.Name}, &set, client.UnsafeDisableDeepCopy)
	return set.Spec.Upstream != nil && set.Spec.Upstream.Track != "" && !set.Spec.Suspend, client.IgnoreNotFound(err)
}
