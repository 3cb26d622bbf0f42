package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Release returns the writes that end a variant's hold on a package, by its deletion policy.
// A published revision is never deleted, and loses its owner in the same write that proposes
// its deletion: the garbage collector would destroy it otherwise.
// A policy that is not understood deletes nothing.
func Release(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) []Change {
	deleting := variant.Spec.DeletionPolicy == "" || variant.Spec.DeletionPolicy == v1alpha1.DeletionDelete
	if slices.Contains(variant.Finalizers, metav1.FinalizerOrphanDependents) {
		deleting = false // kubectl delete --cascade=orphan
	}
	var changes []Change
	for i := range revisions {
		r := &revisions[i]
		owned := OwnedBy(r, variant.UID)
		switch {
		case !owned && (!deleting || !lostItsOwner(variant, r)):
		case !deleting || r.Spec.Revision == porch.BranchHead:
			changes = append(changes, Change{"orphaned", r, withoutOwner(r, variant.UID)})
		case IsPublished(r):
			wanted := withoutOwner(r, variant.UID)
			wanted.Spec.Lifecycle = porch.DeletionProposed
			changes = append(changes, Change{"proposed deleting", r, wanted})
		default:
			changes = append(changes, Change{"deleted", r, nil})
		}
	}
	return changes
}

// lostItsOwner tells a draft whose create was cut short from one that was orphaned on purpose.
func lostItsOwner(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	target := v1alpha1.Downstream{Repo: r.Spec.Repository, Package: r.Spec.PackageName}
	return Creator(r) == variant.UID && len(r.OwnerReferences) == 0 && !IsPublished(r) && slices.Contains(UnmetGates(r), v1alpha1.PendingGate) &&
		!slices.Contains(Remembered(variant.Status.Released, target), r.Name)
}
