package variant

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/porch"
)

// referencesIndex finds the variants that refer to something, so that a change wakes them and no others.
const referencesIndex = "references"

// placeIndex finds the Repositories that are registered at a folder in git.
const placeIndex = "place"

func placeKeys(repository *porchapi.Repository) []string {
	if place, inGit := porch.PlaceOf(repository, ""); inGit {
		return []string{place.Key()}
	}
	return nil
}

func packageReference(repo, name string) string { return "package " + repo + " " + name }

func downstreamReference(target v1alpha1.Downstream) string {
	return "downstream " + target.Repo + " " + target.Package
}

func repositoryReference(name string) string { return "repository " + name }

func uidReference(uid types.UID) string { return "uid " + string(uid) }

// sourceReference stands for every object of the kind when name is empty.
func sourceReference(kind schema.GroupKind, name string) string {
	return "source " + kind.String() + " " + name
}

func references(variant *v1alpha1.PackageVariant) []string {
	refs := []string{uidReference(variant.UID)}
	addPackage := func(repo, name string) {
		refs = append(refs, packageReference(repo, name), repositoryReference(repo))
	}
	if upstream := variant.Spec.Upstream; upstream != nil {
		addPackage(upstream.Repo, upstream.Package)
	}
	if downstream := variant.Spec.Downstream; downstream != nil {
		addPackage(downstream.Repo, downstream.Package)
		refs = append(refs, downstreamReference(*downstream))
	}
	for _, owned := range variant.Status.Owned {
		addPackage(owned.Repo, owned.Package)
	}
	for _, source := range variant.Status.Sources {
		kind := schema.FromAPIVersionAndKind(source.APIVersion, source.Kind).GroupKind()
		refs = append(refs, sourceReference(kind, source.Name), sourceReference(kind, ""))
	}
	return refs
}
