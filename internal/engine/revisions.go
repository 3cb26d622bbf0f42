package engine

import (
	"slices"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// SetPackages fills in the packages of a request from the revisions in a Porch, and from the variant's status.
func (r *Request) SetPackages(revisions []porchapi.PackageRevision, read func(*porchapi.PackageRevision) (krm.Files, error)) (err error) {
	seen := plan.Survey(r.Variant, revisions)
	r.Rollback = rollback.Last(r.Variant, revisions)
	load := func(revision *porchapi.PackageRevision) *Package {
		if revision == nil || err != nil {
			return nil
		}
		pkg := &Package{Draft: revision == seen.Open, Derivation: derivationOf(revision, seen, r.Variant.Status.Derived)}
		pkg.First = pkg.Draft && plan.StartedFrom(revision) == ""
		pkg.Files, err = read(revision)
		return pkg
	}
	r.Current = load(seen.Current())
	if err == nil && r.Current != nil {
		err = r.findStrays(revisions, seen, read)
	}
	if seen.Open == nil {
		return err
	}
	r.Published = load(seen.Latest)
	var started string
	if started, r.Overtaken = seen.Overtaken(); r.Overtaken {
		if at := slices.IndexFunc(revisions, func(r porchapi.PackageRevision) bool { return r.Name == started && plan.IsPublished(&r) }); at >= 0 {
			r.StartedFrom = load(&revisions[at])
		}
	}
	return err
}

// derivationOf finds what is remembered of a revision. One that a person published is a copy of
// the last that the variant did, and the digest tells whether they changed it.
func derivationOf(revision *porchapi.PackageRevision, seen plan.Package, derived []v1alpha1.DerivedRevision) *v1alpha1.Derivation {
	var found *v1alpha1.Derivation
	for i, entry := range derived {
		if entry.Name == revision.Name {
			return &derived[i].Derivation
		}
		if revision != seen.Open && (seen.Open == nil || entry.Name != seen.Open.Name) {
			found = &derived[i].Derivation
		}
	}
	return found
}

// Remember records a draft's derivation in status, beside that of the revision before it.
func Remember(status *v1alpha1.PackageVariantStatus, draft string, derivation v1alpha1.Derivation) {
	Forget(status, draft)
	status.Derived = append(status.Derived[max(0, len(status.Derived)-1):], v1alpha1.DerivedRevision{Name: draft, Derivation: derivation})
}

// Forget drops what status has about a draft.
func Forget(status *v1alpha1.PackageVariantStatus, draft string) {
	status.Derived = slices.DeleteFunc(slices.Clone(status.Derived), func(entry v1alpha1.DerivedRevision) bool { return entry.Name == draft })
}
