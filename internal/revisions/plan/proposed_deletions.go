package plan

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// AwaitingDeletion returns those of a package's revisions whose deletion waits for a person now that their
// variant has gone, in the order in which to delete them. It returns none for a package that no variant
// ever had, and with a set's UID none for a package that no child of that set had.
func AwaitingDeletion(revisions []porch.PackageRevision, set types.UID) []porch.PackageRevision {
	awaiting := slices.DeleteFunc(slices.Clone(revisions), func(r porch.PackageRevision) bool { return !AwaitsDeletion(&r) })
	wasAVariants := func(r porch.PackageRevision) bool {
		disownedBy := r.Annotations[v1alpha1.ReleasedByAnnotation]
		if set != "" {
			return cmp.Or(disownedBy, markerSet(&r)) == string(set)
		}
		return disownedBy != "" || Creator(&r) != "" || IsBranchHead(&r) && markerUID(&r) != "" || workspaceNumber(&r) > 0
	}
	if !slices.ContainsFunc(awaiting, wasAVariants) {
		return nil
	}
	// Porch refuses to delete a revision that a later one was copied from. The branch head, numbered -1, goes last.
	slices.SortFunc(awaiting, func(a, b porch.PackageRevision) int {
		return cmp.Or(cmp.Compare(b.Spec.Revision, a.Spec.Revision), cmp.Compare(a.Name, b.Name))
	})
	return awaiting
}

// AwaitsDeletion reports whether a revision's deletion is proposed, and nothing controls it that could object.
func AwaitsDeletion(r *porch.PackageRevision) bool {
	return r.Spec.Lifecycle == porch.DeletionProposed && r.DeletionTimestamp == nil && metav1.GetControllerOfNoCopy(r) == nil
}
