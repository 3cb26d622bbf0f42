package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// anchorKind is the kind of a revision's second owner. No API serves it, and the garbage collector
// leaves alone an object with an owner that it cannot look up. Otherwise a foreground deletion of the
// variant would destroy its revisions before the deletion policy could apply.
//
// An owner that exists would not do. The collector would then patch each revision, which Porch takes
// as the deletion of one that is terminating, and it would destroy them all along with that owner.
const anchorKind = "PackageVariantAnchor"

// IsAnchor reports whether an owner is the anchor.
func IsAnchor(owner metav1.OwnerReference) bool { return owner.Kind == anchorKind }

// Anchored reports whether a revision is out of the garbage collector's reach.
func Anchored(r *porch.PackageRevision) bool {
	return slices.ContainsFunc(r.OwnerReferences, IsAnchor)
}

// needsAnchor reports whether a revision that the variant owns is worth a write to anchor it.
// A draft is not, since Porch would render it again. Nor is the work of others under the policy
// delete, so that taking it over writes nothing: Porch's webhook guards what is published.
// On v1alpha2 the collector would instead remove the owner, and the policy would then be skipped; nor is a draft rendered there.
func needsAnchor(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return !Anchored(r) && (r.Status.Async != nil || IsPublished(r) && (!deletes(variant) || Creator(r) == variant.UID))
}

func withAnchor(r *porch.PackageRevision) *porch.PackageRevision {
	if !Anchored(r) {
		// The collector takes one UID in two namespaces for a mistake, and would keep reading the revisions.
		r.OwnerReferences = append(r.OwnerReferences, metav1.OwnerReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: anchorKind, Name: "pkgvar", UID: types.UID("pkgvar-" + r.Namespace),
		})
	}
	return r
}

// withOwner makes the variant the controller of r, and anchors r.
func withOwner(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	return withAnchor(withController(variant, r))
}

func withController(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	others := slices.DeleteFunc(r.OwnerReferences, func(owner metav1.OwnerReference) bool { return isPredecessor(variant, owner) })
	r.OwnerReferences = slices.Insert(others, 0, metav1.OwnerReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: variant.Name, UID: variant.UID, Controller: new(true),
	})
	return r
}

func withoutOwner(r *porch.PackageRevision, uid types.UID) *porch.PackageRevision {
	wanted := r.DeepCopy()
	wanted.OwnerReferences = slices.DeleteFunc(wanted.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == uid || IsAnchor(owner) })
	return wanted
}

// OwnedBy reports whether a revision names the variant as an owner.
func OwnedBy(r *porch.PackageRevision, variant types.UID) bool {
	return slices.ContainsFunc(r.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == variant })
}

// isPredecessor recognises a variant of the same name, which must be gone. It is still
// named as an owner if somebody removed its finalizer by hand.
func isPredecessor(variant *v1alpha1.PackageVariant, owner metav1.OwnerReference) bool {
	return owner.Kind == v1alpha1.Kind && owner.Name == variant.Name && owner.UID != variant.UID
}

// hasOtherController reports whether something other than the variant controls a revision.
func hasOtherController(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	owner := metav1.GetControllerOfNoCopy(r)
	return owner != nil && owner.UID != variant.UID && !isPredecessor(variant, *owner)
}

// setOf returns the UID of the set that made a variant, or "".
func setOf(variant *v1alpha1.PackageVariant) string {
	if owner := v1alpha2.ControllingSet(variant); owner != nil {
		return string(owner.UID)
	}
	return ""
}
