package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Disown returns the writes that end a variant's ownership of a package, by its deletion policy.
// A published revision is never deleted, and loses its owner in the same write that proposes
// its deletion: the garbage collector would destroy it otherwise.
func Disown(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) []Change {
	deleting := deletes(variant)
	var changes []Change
	// The head goes first, while the other revisions still show that the package is the variant's.
	if head := Survey(variant, revisions).Head; deleting && head != nil && head.Spec.Lifecycle == porch.Published && deployed(variant, head, revisions) {
		changes = append(changes, proposeDeleting(variant, head))
	}
	for i := range revisions {
		r := &revisions[i]
		switch ours := OwnedBy(r, variant.UID) || deleting && (lostItsOwner(variant, r) || lostOwnerInMigration(variant, r)); {
		case len(changes) > 0 && changes[0].Read == r:
		case !ours && Anchored(r) && metav1.GetControllerOfNoCopy(r) == nil:
			// For kubectl delete --cascade=orphan, the collector has removed the variant alone.
			changes = append(changes, Change{Orphan, r, disowned(variant, r)})
		case !ours:
		case !deleting || r.Spec.Revision == porch.BranchHead:
			changes = append(changes, Change{Orphan, r, disowned(variant, r)})
		case IsPublished(r):
			changes = append(changes, proposeDeleting(variant, r))
		default:
			changes = append(changes, Change{Delete, r, nil})
		}
	}
	return changes
}

// Kept returns the write that takes the place of a draft's deletion. The variant gets the draft back if it returns.
// Until then no machine approves it: Nephio's approver takes a revision with no owner for one whose variant is Ready.
func Kept(variant *v1alpha1.PackageVariant, draft *porch.PackageRevision) Change {
	wanted := disowned(variant, draft)
	delete(wanted.Annotations, nephioPolicyAnnotation)
	return Change{Keep, draft, wanted}
}

// deletes reports whether the variant's packages go with it. A policy that is not understood deletes nothing.
func deletes(variant *v1alpha1.PackageVariant) bool {
	if slices.Contains(variant.Finalizers, metav1.FinalizerOrphanDependents) {
		return false // kubectl delete --cascade=orphan
	}
	return variant.Spec.DeletionPolicy == "" || variant.Spec.DeletionPolicy == v1alpha1.DeletionDelete
}

// deployed reports whether the package is on its branch on behalf of this variant and no other.
func deployed(variant *v1alpha1.PackageVariant, head *porch.PackageRevision, revisions []porch.PackageRevision) bool {
	var published, numbered bool
	for i := range revisions {
		r := &revisions[i]
		if hasOtherController(variant, r) {
			return false
		}
		published = published || IsPublished(r) && (OwnedBy(r, variant.UID) || lostOwnerInMigration(variant, r))
		numbered = numbered || isNumbered(r)
	}
	held := slices.ContainsFunc(variant.Status.Owned, func(entry v1alpha1.PackageRevisions) bool { return entry.Downstream == targetOf(head) })
	return published || !numbered && held && markerUID(head) == variant.UID
}

func proposeDeleting(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) Change {
	wanted := disowned(variant, r)
	wanted.Spec.Lifecycle = porch.DeletionProposed
	if r.Spec.Revision == porch.BranchHead && setOf(variant) == "" {
		// The head has no owner to lose, so only this tells the proposal from a person's if the work is cut short.
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, v1alpha1.ReleasedByAnnotation, string(variant.UID))
	}
	return Change{ProposeDeletion, r, wanted}
}

// disowned returns a copy of r that the variant does not own, and that its set can recognise later.
func disowned(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) *porch.PackageRevision {
	wanted := withoutOwner(r, variant.UID)
	if set := setOf(variant); set != "" {
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, v1alpha1.ReleasedByAnnotation, set)
	}
	return wanted
}

// lostItsOwner tells a draft whose create was cut short from one that was orphaned on purpose.
func lostItsOwner(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	return Creator(r) == variant.UID && len(r.OwnerReferences) == 0 && !IsPublished(r) && slices.Contains(UnmetGates(r), v1alpha1.PendingGate) &&
		!slices.Contains(Remembered(variant.Status.Released, targetOf(r)), r.Name)
}
