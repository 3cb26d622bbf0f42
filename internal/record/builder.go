package record

import (
	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// BuilderOf says who wrote a revision, from the annotations that Porch mirrors. A damaged record names nobody.
func BuilderOf(revision *porch.PackageRevision) plan.Builder {
	if revision.Spec.PackageMetadata == nil {
		return plan.Builder{}
	}
	found, err := Of(revision.Spec.PackageMetadata.Annotations)
	if err != nil || found == nil {
		return plan.Builder{}
	}
	return plan.Builder{Variant: found.Variant, Set: found.Set, Path: found.Path}
}
