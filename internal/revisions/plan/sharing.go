package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Claimant is a variant, and the name that a package in git has in its namespace.
// Revisions name their owner only to the Repository that made them, so variants that reach
// one package through two Repositories must be told apart by their status.
type Claimant struct {
	Variant *v1alpha1.PackageVariant
	Target  v1alpha1.Downstream
}

// progress is how far a claim has come.
type progress int

const (
	unconcerned progress = iota
	wanting
	begun
	owning
)

func (c Claimant) progress() progress {
	owned := c.Variant.Status.Owned
	switch at := slices.IndexFunc(owned, func(entry v1alpha1.PackageRevisions) bool { return entry.Downstream == c.Target }); {
	case at >= 0 && len(owned[at].Names) > 0:
		return owning
	case at >= 0:
		return begun
	case c.wants():
		return wanting
	}
	return unconcerned
}

func (c Claimant) wants() bool {
	return c.Variant.DeletionTimestamp == nil && c.Variant.Spec.Downstream != nil && *c.Variant.Spec.Downstream == c.Target
}

func (c Claimant) id() string { return c.Variant.Namespace + "/" + c.Variant.Name }

// CheckUnshared fails if another claimant has the better claim on the variant's package. That is the one that has come
// further and, between two that have begun, the older. Until the variant has begun, it also yields to the one that built the package.
func CheckUnshared(variant *v1alpha1.PackageVariant, others []Claimant, builtBy string) error {
	own := Claimant{variant, *variant.Spec.Downstream}
	for _, other := range others {
		ours, theirs := own.progress(), other.progress()
		isOlder := cmp.Or(other.Variant.CreationTimestamp.Compare(variant.CreationTimestamp.Time), cmp.Compare(other.id(), own.id())) < 0
		leads := theirs > ours || theirs == ours && (ours == wanting && builtBy == other.id() || ours > wanting && isOlder)
		if leads && other.Variant.UID != variant.UID {
			return fmt.Errorf("%w: PackageVariant %s writes the same git address, branch and path, as %s/%s; choose another spec.downstream, or remove that owner",
				ErrOwnedByOther, other.id(), other.Target.Repo, other.Target.Package)
		}
	}
	return nil
}

// StaysInUse reports whether a package that the variant leaves is another claimant's, or its own under another name.
// Its deletion must then not be proposed.
func StaysInUse(variant *v1alpha1.PackageVariant, others []Claimant) bool {
	return slices.ContainsFunc(others, func(other Claimant) bool {
		if other.Variant.UID == variant.UID {
			return Claimant{variant, other.Target}.wants()
		}
		return other.progress() > wanting
	})
}
