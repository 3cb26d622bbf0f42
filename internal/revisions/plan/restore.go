package plan

import (
	"cmp"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
)

// builder is what a revision's record says of who wrote it. It is the zero value if the record is missing or damaged.
type builder struct {
	// variant and set are each "namespace/name", and path is "repository/package".
	variant, set, path string
}

// builderOf reads the Kptfile's annotations as Porch mirrors them. The revision may be nil.
func builderOf(r *porch.PackageRevision) builder {
	if r == nil || r.Spec.PackageMetadata == nil {
		return builder{}
	}
	found, err := record.Of(r.Spec.PackageMetadata.Annotations)
	if err != nil || found == nil {
		return builder{}
	}
	return builder{found.Variant, found.Set, found.Path}
}

// BuiltBy returns the "namespace/name" of the variant that wrote what the package has published, or "".
func (p Package) BuiltBy() string { return p.builder().variant }

func (p Package) builder() builder { return builderOf(cmp.Or(p.Latest, p.Head)) }

// passesTo reports whether what the builder wrote is the variant's without adoption: it has the builder's name, in
// whichever namespace it was restored, or the site has moved from one set to another. The path tells a package from a clone of it.
func (b builder) passesTo(variant *v1alpha1.PackageVariant) bool {
	target := variant.Spec.Downstream
	namespace, name, _ := strings.Cut(b.variant, "/")
	return b.path == target.Repo+"/"+target.Package && (name == variant.Name || b.set != "" && setOf(variant) != "" && namespace == variant.Namespace)
}

// takeBack returns the writes that give the variant those of the ownerless revisions that an earlier life of it made.
// It needs nothing but git, so it works after a cluster is lost.
func takeBack(variant *v1alpha1.PackageVariant, ownerless []*porch.PackageRevision, seen Package, claim standing) (changes []Change) {
	reclaim := func(r *porch.PackageRevision) {
		changes = append(changes, Change{Reclaim, r, withAnchor(claimed(variant, r))})
	}
	for _, r := range ownerless {
		// A person's revision stays theirs, unless a variant had adopted it.
		if claim.onRecord && IsPublished(r) && (Creator(r) != "" || workspaceNumber(r) > 0 || r.Annotations[v1alpha1.ReleasedByAnnotation] != "") {
			reclaim(r)
		}
	}
	isOurs := claim.onRecord || claim.established
	mayHave := isOurs || variant.Spec.AdoptionPolicy == v1alpha1.AdoptExisting || seen.Latest == nil && seen.Head == nil
	if draft := leftDraft(variant, ownerless, isOurs); draft != nil && mayHave && !claim.hasDraft {
		reclaim(draft)
	}
	return changes
}

// standing is what a variant has of its package, or is about to have.
type standing struct {
	// established is true if it has a revision, and onRecord if the published package's record passes to it.
	established, onRecord, hasDraft bool
}

// leftDraft returns the newest of the ownerless drafts that an earlier life of the variant opened, or nil.
// A person's copy has the record too, but not a marker that names it.
func leftDraft(variant *v1alpha1.PackageVariant, ownerless []*porch.PackageRevision, packageIsOurs bool) (newest *porch.PackageRevision) {
	for _, r := range ownerless {
		built := builderOf(r)
		// A draft that has yet to be written may have no record of its own.
		ours := built.passesTo(variant) || packageIsOurs && built == builder{}
		if ours && !IsPublished(r) && Creator(r) != "" && (newest == nil || workspaceNumber(r) > workspaceNumber(newest)) {
			newest = r
		}
	}
	return newest
}
