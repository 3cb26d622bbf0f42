package origin

import (
	"cmp"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/versions"
)

// Compare orders two revisions of one package by age, as far as their names tell. It returns 0 if they do not.
func Compare(a, b *porch.PackageRevision) int {
	if a.Spec.Revision > 0 && b.Spec.Revision > 0 {
		return cmp.Compare(a.Spec.Revision, b.Spec.Revision)
	}
	first, second := versionOf(a), versionOf(b)
	switch {
	case first != nil && second != nil:
		return first.Compare(second)
	case goesOnPast(a, b):
		return 1
	case goesOnPast(b, a):
		return -1
	}
	return 0
}

// goesOnPast reports whether head is a branch from which release was cut. One with no version
// in its name goes on past its tags, and the trunk also past the branches that have one.
func goesOnPast(head, release *porch.PackageRevision) bool {
	isTrunk := head.Spec.WorkspaceName == porch.DefaultBranch || head.Spec.WorkspaceName == "master"
	return plan.IsBranchHead(head) && versionOf(head) == nil && (isTag(release) || (isTrunk && versionOf(release) != nil))
}

// versionOf returns the version in a revision's workspace, or else in its tag vN, or nil.
func versionOf(r *porch.PackageRevision) *semver.Version {
	if version, err := versions.OfWorkspace(r.Spec.WorkspaceName); err == nil {
		return version
	}
	if r.Spec.Revision > 0 {
		return semver.New(uint64(r.Spec.Revision), 0, 0, "", "")
	}
	return nil
}

// NewerTag says which version tag track: latest does not follow, because it is no numbered revision, or returns "".
func NewerTag(spec v1alpha1.Upstream, revisions []porch.PackageRevision) string {
	if spec.Track != v1alpha1.TrackLatest {
		return ""
	}
	latest, err := plan.ResolveUpstream(spec, revisions)
	if err != nil {
		return ""
	}
	newest := latest
	for i := range revisions {
		r := &revisions[i]
		if version := versionOf(r); r.Spec.Revision == porch.BranchHead && isTag(r) && version != nil && version.Prerelease() == "" && Compare(r, newest) > 0 {
			newest = r
		}
	}
	if newest == latest {
		return ""
	}
	return fmt.Sprintf("the tag %s is newer, and track: latest follows only tags vN; a range such as %q follows it", newest.Spec.WorkspaceName, "*")
}

// HeadToWatch returns the branch head that a variant does not follow but can fall behind, or nil.
func HeadToWatch(spec v1alpha1.Upstream, revisions []porch.PackageRevision) *porch.PackageRevision {
	if spec.Track != "" {
		return nil
	}
	spec.Commit = ""
	if head, err := plan.ResolveUpstream(spec, revisions); err == nil && plan.IsBranchHead(head) {
		return head
	}
	return nil
}

// HeadMoved says that a package stays behind a branch head.
func HeadMoved(head *porch.PackageRevision, taken string) string {
	return fmt.Sprintf("the head of the branch %s has moved: it is at %.12s, and the package stays on %.12s; "+
		"with spec.upstream.track: head a variant follows it at once, and a set's child when the rollout reaches it",
		head.Spec.WorkspaceName, head.Commit(), taken)
}
