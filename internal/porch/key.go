package porch

import (
	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// PackageKey identifies a package.
type PackageKey struct {
	Namespace, Repo, Package string
}

// KeyOf returns the package that a revision belongs to.
func KeyOf(revision *porchapi.PackageRevision) PackageKey {
	return PackageKey{Namespace: revision.Namespace, Repo: revision.Spec.Repository, Package: revision.Spec.PackageName}
}

// DownstreamKey returns the package that a variant's spec.downstream names.
func DownstreamKey(variant *v1alpha1.PackageVariant) PackageKey {
	return PackageKey{Namespace: variant.Namespace, Repo: variant.Spec.Downstream.Repo, Package: variant.Spec.Downstream.Package}
}

// UpstreamKey returns the package that a variant's spec.upstream names.
func UpstreamKey(variant *v1alpha1.PackageVariant) PackageKey {
	return PackageKey{Namespace: variant.Namespace, Repo: variant.Spec.Upstream.Repo, Package: variant.Spec.Upstream.Package}
}

// String is "<repo>/<package>".
func (k PackageKey) String() string {
	return k.Repo + "/" + k.Package
}

// selects reports whether k, whose empty fields match everything, matches other.
func (k PackageKey) selects(other PackageKey) bool {
	return (k.Namespace == "" || k.Namespace == other.Namespace) &&
		(k.Repo == "" || k.Repo == other.Repo) &&
		(k.Package == "" || k.Package == other.Package)
}

// repository returns the key that matches every package of k's repository.
func (k PackageKey) repository() PackageKey {
	return PackageKey{Namespace: k.Namespace, Repo: k.Repo}
}
