package plan

import (
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/versions"
)

// Skipped returns the revision that was published just before the last one that a variant made, if that
// one did not start from it and so may have reverted it. Porch has no precondition that would prevent this.
// It also returns the variant's revision, and the one that it started from, which is nil for a first revision.
func Skipped(revisions []porch.PackageRevision) (skipped, ours, base *porch.PackageRevision) {
	var numbered []*porch.PackageRevision
	for i := range revisions {
		if r := &revisions[i]; IsPublished(r) && isNumbered(r) {
			numbered = append(numbered, r)
		}
	}
	slices.SortFunc(numbered, Survey(&v1alpha1.PackageVariant{}, revisions).newerFirst)
	at := slices.IndexFunc(numbered, func(r *porch.PackageRevision) bool {
		// A rollback has no creator, but says what it started from.
		return Creator(r) != "" || RebasedOn(r) != ""
	})
	if at < 0 || at == len(numbered)-1 {
		return nil, nil, nil
	}
	ours, skipped = numbered[at], numbered[at+1]
	started := StartedFrom(ours)
	source := slices.IndexFunc(revisions, func(r porch.PackageRevision) bool { return r.Name == started && IsPublished(&r) })
	switch {
	// If the deletion of both is proposed, a variant's deletion did that, and not a person who gives up the hotfix.
	case skipped.Name == started, skipped.Spec.Lifecycle == porch.DeletionProposed && ours.Spec.Lifecycle != porch.DeletionProposed:
		return nil, nil, nil
	case started == "", source >= 0 && IsBranchHead(&revisions[source]):
		return skipped, ours, nil
	case source >= 0 && revisions[source].Spec.Revision < skipped.Spec.Revision:
		return skipped, ours, &revisions[source]
	}
	return nil, nil, nil // What it started from has been deleted since.
}

// HeadHasNoNews reports whether the branch head can be passed over unread: it is at the very commit of the
// highest revision, or lags behind it. Any other head may still have the same files, because its commit
// is the branch's, and moves with every other package.
func HeadHasNoNews(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) bool {
	p := Survey(variant, revisions)
	if seen := variant.Status.Branch; isAssumedHead(p.Head) && p.Latest != nil && seen != nil && seen.Held > p.Latest.Spec.Revision {
		return false // A revision that was deleted stays on the branch.
	}
	return p.Latest != nil && p.headIsAt(p.Latest) || p.headLags(variant.Status.Branch, revisions)
}

func (p Package) headCommit() string {
	if p.Head == nil {
		return ""
	}
	return SelfLock(p.Head).Commit
}

func (p Package) headIsAt(r *porch.PackageRevision) bool {
	return p.headCommit() != "" && p.headCommit() == SelfLock(r).Commit
}

// headLags reports whether Porch still shows the head, or the lack of one, from before the highest revision.
// It lists a new revision first and moves the head afterwards, and its database cache does not move it for a
// revision that was pushed with git. Taken for a push, such a head would revert that revision.
func (p Package) headLags(seen *v1alpha1.BranchStatus, revisions []porch.PackageRevision) bool {
	if p.Latest == nil {
		return false
	}
	if seen != nil && seen.Commit == p.headCommit() && seen.Highest < p.Latest.Spec.Revision {
		return true
	}
	return !p.headIsAt(p.Latest) && slices.ContainsFunc(revisions, func(r porch.PackageRevision) bool { return isNumbered(&r) && p.headIsAt(&r) })
}

// BranchStatus returns what status is to remember of a package's branch, which may differ from the highest revision.
func BranchStatus(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision, differs bool) *v1alpha1.BranchStatus {
	p := Survey(variant, revisions)
	if p.Current() == nil {
		return nil
	}
	var seen v1alpha1.BranchStatus
	if variant.Status.Branch != nil {
		seen = *variant.Status.Branch
	}
	var highest int64
	if p.Latest != nil {
		highest = p.Latest.Spec.Revision
	}
	if !p.headLags(variant.Status.Branch, revisions) {
		seen.Commit, seen.Highest = p.headCommit(), highest
	}
	if !differs {
		seen.Held = highest
	}
	return &seen
}

// HeadIsOfDeletedRevision tells a head that a deleted revision has left on the branch from one that
// a person has pushed to. The variant's status knows of a person's revision, which has no marker of its own.
func HeadIsOfDeletedRevision(variant *v1alpha1.PackageVariant, revisions []porch.PackageRevision) bool {
	p := Survey(variant, revisions)
	if p.Head == nil || p.Latest == nil {
		return false
	}
	if seen := variant.Status.Branch; seen != nil && seen.Held > p.Latest.Spec.Revision || versions.HeadIsPast(p.Head, p.Latest) {
		return true
	}
	marker := kptfileAnnotation(p.Head, v1alpha1.MarkerAnnotation)
	if marker == "" || marker == kptfileAnnotation(p.Latest, v1alpha1.MarkerAnnotation) {
		return false
	}
	named := marker[strings.LastIndex(marker, "/")+1:]
	return !slices.ContainsFunc(revisions, func(r porch.PackageRevision) bool { return r.Name == named && IsPublished(&r) })
}
