package plan

import (
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// cameFromOtherAPI reports whether a revision was made on the API that its repository is no longer on.
// What v1alpha2 made has, on v1alpha1, an edit task with no source.
func cameFromOtherAPI(r *porch.PackageRevision) bool {
	if r.Status.Async != nil {
		return r.Status.Async.Discovered
	}
	return slices.ContainsFunc(r.Spec.Tasks, func(task porch.Task) bool { return task.Type == porch.TaskEdit && task.Edit == nil })
}

// lostOwnerInMigration reports whether a revision is the variant's though it names no owner: the APIs do not share them.
// One that was orphaned by kubectl delete --cascade=orphan still has its anchor.
func lostOwnerInMigration(variant *v1alpha1.PackageVariant, r *porch.PackageRevision) bool {
	remembers := func(list []v1alpha1.PackageRevisions) bool {
		return slices.Contains(Remembered(list, targetOf(r)), r.Name)
	}
	return cameFromOtherAPI(r) && len(r.OwnerReferences) == 0 && r.Spec.Lifecycle != porch.DeletionProposed && !IsBranchHead(r) &&
		(remembers(variant.Status.Owned) || Creator(r) == variant.UID) && !remembers(variant.Status.Released)
}

// ContentName returns the name under which the files at a revision's lock are read.
func ContentName(r *porch.PackageRevision) string {
	if isAssumedHead(r) {
		return r.Status.Async.HeadOf
	}
	return r.Name
}

// isAssumedHead reports whether a branch head is shown where the last publish put it, without Porch having said so.
func isAssumedHead(r *porch.PackageRevision) bool {
	return r != nil && r.Status.Async != nil && r.Status.Async.HeadOf != ""
}
