package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// The obstacles to a variant's claim on its downstream package.
var (
	ErrOwnedByOther   = errors.New("the downstream package has another owner")
	ErrForeignPackage = errors.New("the downstream package exists already")
)

// Change is one write to a revision's metadata or lifecycle.
type Change struct {
	// Verb says what the change does, in the past tense.
	Verb string
	// Read is the revision as it is.
	Read *porch.PackageRevision
	// Wanted is the revision as it should be, or nil to delete it.
	Wanted *porch.PackageRevision
}

// Claim returns the writes that make a package the variant's: mending what it created,
// reclaiming what it released, and adopting what its policy allows.
func Claim(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) ([]Change, error) {
	var changes []Change
	var strangers []*porch.PackageRevision
	var rival *porch.PackageRevision
	seen := Survey(variant, revisions)
	established := len(seen.Owned) > 0
	for i := range revisions {
		r := &revisions[i]
		switch {
		case r.Spec.Revision == porch.BranchHead:
		case OwnedBy(r, variant.UID):
			if r == seen.Current() && Creator(r) == variant.UID && LacksMetadata(variant, r) {
				changes = append(changes, Change{"mended", r, withMetadata(variant, r, false)})
			}
		case metav1.GetControllerOf(r) != nil:
			rival = r
		case wasOurs(variant, r):
			changes = append(changes, Change{"reclaimed", r, claimed(variant, r)})
			established = true
		case Creator(r) == variant.UID:
			changes = append(changes, Change{"mended", r, withOwner(variant, withMetadata(variant, r, false))})
			established = true
		default:
			strangers = append(strangers, r)
		}
	}
	if rival != nil && (len(seen.Owned) == 0 || ownedByVariant(rival) && !leads(variant, revisions)) {
		owner := metav1.GetControllerOf(rival)
		return nil, fmt.Errorf("%w: %s belongs to %s %s; choose another spec.downstream, or remove that owner", ErrOwnedByOther, rival.Name, owner.Kind, owner.Name)
	}
	if variant.Spec.AdoptionPolicy == v1alpha1.AdoptExisting {
		return append(changes, adopt(variant, strangers, seen, established)...), nil
	}
	if established {
		return changes, nil
	}
	return nil, checkVacant(variant, strangers, seen)
}

func checkVacant(variant *v1alpha1.PackageVariant, strangers []*porch.PackageRevision, seen Package) error {
	if seen.Head != nil {
		// Our marker on the head shows that the package is ours, though all of our revisions are deleted.
		if markerUID(seen.Head) == variant.UID {
			return nil
		}
		strangers = append(strangers, seen.Head)
	}
	if len(strangers) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s is in the way; set spec.adoptionPolicy to adoptExisting, choose another spec.downstream, or delete the package",
		ErrForeignPackage, strangers[0].Name)
}

func ownedByVariant(r *porch.PackageRevision) bool {
	return metav1.GetControllerOf(r).Kind == v1alpha1.Kind
}

// leads settles a package that two variants share, as Porch's own controller allowed:
// the owner of the newest revision keeps it, so that they do not undo each other for ever.
func leads(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) bool {
	var newest *porch.PackageRevision
	for i := range revisions {
		r := &revisions[i]
		if metav1.GetControllerOf(r) == nil || !ownedByVariant(r) {
			continue
		}
		if newest == nil || workspaceNumber(r) > workspaceNumber(newest) || (workspaceNumber(r) == workspaceNumber(newest) && r.Name > newest.Name) {
			newest = r
		}
	}
	return OwnedBy(newest, variant.UID)
}

// adopt takes the published revisions, or else one draft. Once the variant has a revision,
// a draft is a person's work in progress.
func adopt(variant *v1alpha1.PackageVariant, strangers []*porch.PackageRevision, seen Package, established bool) []Change {
	var changes []Change
	for _, r := range strangers {
		if IsPublished(r) {
			changes = append(changes, Change{"adopted", r, claimed(variant, r)})
		}
	}
	if established || seen.Latest != nil || seen.Head != nil || len(strangers) == 0 {
		return changes
	}
	first := slices.MinFunc(strangers, func(a, b *porch.PackageRevision) int { return strings.Compare(a.Name, b.Name) })
	return []Change{{"adopted", first, claimed(variant, first)}}
}

// wasOurs reports whether status remembers an ownerless revision. A person can reuse the name
// of a deleted draft, so a draft counts only if it was released on purpose.
func wasOurs(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	target := v1alpha1.Downstream{Repo: r.Spec.Repository, Package: r.Spec.PackageName}
	if slices.Contains(Remembered(variant.Status.Released, target), r.Name) {
		return true
	}
	return IsPublished(r) && slices.Contains(Remembered(variant.Status.Owned, target), r.Name)
}

// Remembered returns the names that a list in status holds for a package.
func Remembered(list []v1alpha1.PackageRevisions, target v1alpha1.Downstream) []string {
	for _, entry := range list {
		if entry.Downstream == target {
			return entry.Names
		}
	}
	return nil
}

func claimed(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	wanted := withOwner(variant, withMetadata(variant, r, true))
	if wanted.Spec.Lifecycle == porch.DeletionProposed {
		wanted.Spec.Lifecycle = porch.Published
	}
	return wanted
}

func withOwner(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	r.OwnerReferences = append(r.OwnerReferences, metav1.OwnerReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: variant.Name, UID: variant.UID, Controller: new(true),
	})
	return r
}

// withMetadata returns a copy of r with the variant's labels and annotations. Mending does not
// overwrite, or it would fight with whoever changed a value.
func withMetadata(variant *v1alpha1.PackageVariant, r *porch.PackageRevision, overwrite bool) *porch.PackageRevision {
	wanted := r.DeepCopy()
	wanted.Labels = overlay(wanted.Labels, variant.Spec.Labels, overwrite)
	wanted.Annotations = overlay(wanted.Annotations, variant.Spec.Annotations, overwrite)
	return wanted
}

func overlay(existing, added map[string]string, overwrite bool) map[string]string {
	for key, value := range added {
		if _, present := existing[key]; key == porch.LatestLabel || (present && !overwrite) {
			continue
		}
		if existing == nil {
			existing = map[string]string{}
		}
		existing[key] = value
	}
	return existing
}

// LacksMetadata reports whether a revision lacks any of the variant's labels or annotations.
func LacksMetadata(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return len(overlay(maps.Clone(r.Labels), variant.Spec.Labels, false)) != len(r.Labels) ||
		len(overlay(maps.Clone(r.Annotations), variant.Spec.Annotations, false)) != len(r.Annotations)
}

func withoutOwner(r *porch.PackageRevision, uid types.UID) *porch.PackageRevision {
	wanted := r.DeepCopy()
	wanted.OwnerReferences = slices.DeleteFunc(wanted.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == uid })
	return wanted
}
