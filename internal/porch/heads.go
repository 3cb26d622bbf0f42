package porch

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/versions"
)

// withHeads shows each branch head on v1alpha2 where the last publish put it. Porch makes and moves a head's
// object only when it syncs the repository, by default once an hour. It changes the slice that it is given.
func withHeads(revisions []porchapi.PackageRevision) []porchapi.PackageRevision {
	latest, heads, releases := map[PackageKey]int{}, map[PackageKey]int{}, map[string]bool{}
	var keys []PackageKey
	for i := range revisions {
		switch r, key := &revisions[i], KeyOf(&revisions[i]); {
		case r.Status.Async == nil:
		case r.Spec.WorkspaceName == r.Status.Async.Branch:
			heads[key] = i
		case plan.IsPublished(r) && r.Spec.Revision > 0:
			releases[key.Namespace+key.String()+r.Commit()] = true
			at, found := latest[key]
			if !found {
				keys = append(keys, key)
			}
			if !found || r.Spec.Revision > revisions[at].Spec.Revision {
				latest[key] = i
			}
		}
	}
	for _, key := range keys {
		release := revisions[latest[key]]
		at, shown := heads[key]
		if !shown {
			revisions = append(revisions, movedHead(unseenHead(&release), &release))
			continue
		}
		head := &revisions[at]
		// The database cache gives a head the commit of the revision that was published to it.
		commit := head.Commit()
		if commit == release.Commit() || versions.HeadIsPast(head, &release) {
			continue
		}
		if releases[key.Namespace+key.String()+commit] || release.Status.PublishedAt.After(head.CreationTimestamp.Time) {
			*head = movedHead(head, &release)
		}
	}
	return slices.Clip(revisions)
}

// unseenHead returns the head of a package that has no object for it.
func unseenHead(release *porchapi.PackageRevision) *porchapi.PackageRevision {
	spec, branch := release.Spec, release.Status.Async.Branch
	return &porchapi.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{Namespace: release.Namespace, Name: plan.RevisionName(spec.Repository, spec.PackageName, branch)},
		Spec:       porchapi.RevisionSpec{Repository: spec.Repository, PackageName: spec.PackageName, WorkspaceName: branch, Revision: porchapi.BranchHead, Lifecycle: porchapi.Published},
		Status:     porchapi.RevisionStatus{Async: &porchapi.Async{Content: porchapi.Rendered, Branch: branch}},
	}
}

func movedHead(head, release *porchapi.PackageRevision) porchapi.PackageRevision {
	moved := head.DeepCopy()
	moved.ResourceVersion, moved.Spec.PackageMetadata = release.Commit(), release.Spec.PackageMetadata
	moved.Status.SelfLock, moved.Status.PublishedAt, moved.Status.Async.HeadOf = release.Status.SelfLock, release.Status.PublishedAt, release.Name
	return *moved
}

// hasObject is false for a head that withHeads made up.
func hasObject(r *porchapi.PackageRevision) bool {
	return r.Status.Async == nil || r.Status.Async.ObjectVersion != ""
}
