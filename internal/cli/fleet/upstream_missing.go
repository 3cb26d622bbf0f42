package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// missingUpstream is plan.ErrUpstreamNotFound in the words of somebody who has tags and folders, and no Porch.
type missingUpstream string

func (m missingUpstream) Error() string { return string(m) }

func (missingUpstream) Unwrap() error { return plan.ErrUpstreamNotFound }

// missingInFolder says what the folder of a repository lacks, given the revisions that it has.
func missingInFolder(spec v1alpha1.Upstream, revisions []porch.PackageRevision) error {
	dir, branch := spec.Package, ""
	if at := slices.IndexFunc(revisions, isBranchHead); at >= 0 {
		dir, branch = cmp.Or(plan.SelfLock(&revisions[at]).Directory, dir), revisions[at].Spec.WorkspaceName
	}
	lacks, advice := "package "+dir, "a package is a folder with a Kptfile, and pkgvar import makes one"
	const fetchTags = "fetch its tags, or name no revision to take the files as they stand"
	switch number, isNumber := spec.Revision.Number(); {
	case len(revisions) == 0, spec.Track == v1alpha1.TrackHead:
	case spec.Track == v1alpha1.TrackLatest:
		lacks, advice = "git tag "+dir+"/vN", fetchTags
	case spec.Track != "":
		lacks, advice = fmt.Sprintf("git tag %s/VERSION in the range %q", dir, spec.Track), fetchTags
	case spec.WorkspaceName != "" || !isNumber:
		lacks, advice = "git tag "+dir+"/"+cmp.Or(spec.WorkspaceName, cmp.Or(spec.Revision, &v1alpha1.Revision{}).Text), "run pkgvar fetch"
		if branch != "" {
			advice = fmt.Sprintf("the Repository %s is on the branch %s: set its spec.git.branch, or run pkgvar fetch", spec.Repo, branch)
		}
	case number > 0:
		lacks, advice = fmt.Sprintf("git tag %s/v%d", dir, number), fetchTags
	}
	return missingUpstream(fmt.Sprintf("the folder %s has no %s; %s", spec.Repo, lacks, advice))
}
