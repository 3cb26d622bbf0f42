// Package fanout turns a PackageVariantSet and its targets into variants, and decides which of
// them to write or delete next. It does no I/O.
//
// A controller calls Compile once per generation, Expand when a target changes, and Plan when
// a child does. Variants does all three for a set that has no children yet.
package fanout

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// RepositoryKind is the kind that repositories and repositorySelector refer to.
var RepositoryKind = v1alpha1.GroupVersion.WithKind("Repository")

// Lister returns the metadata of a kind's objects in the set's namespace.
type Lister func(schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error)

// Inputs are what a set's children depend on, besides the set.
type Inputs struct {
	// Upstream is the revision that spec.upstream resolves to. Its metadata is the variable
	// upstream, and its workspace pins the children of a set that tracks its upstream.
	Upstream *porch.PackageRevision
	// List finds repositories and selected objects.
	List Lister
	// ListWhole takes the place of List for a kind whose spec or data an expression reads.
	// Without it, objects have neither.
	ListWhole WholeLister
	// Shared, if set, is that of other Inputs with the same lists.
	Shared *Lists
	// AssumeRepositories treats a repository that List does not know as one with no labels.
	AssumeRepositories bool
}

// Variants returns every child that a new set ends up with, whatever its rollout, ordered by
// repository and package. The error joins those of the bad targets, which spare the others.
func Variants(set *v1alpha2.PackageVariantSet, in Inputs) ([]*v1alpha1.PackageVariant, error) {
	compiled, invalid := Compile(set)
	if compiled == nil {
		return nil, invalid.ToAggregate()
	}
	expansion := compiled.Expand(in)
	names := newNamer(set, Observed{})
	var variants []*v1alpha1.PackageVariant
	var errs []error
	for _, failed := range expansion.errors {
		errs = append(errs, failed)
	}
	for _, wanted := range expansion.children {
		name, err := names.assign(*wanted.spec.Downstream)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		variants = append(variants, wanted.variant(set, name))
	}
	return variants, errors.Join(errs...)
}
