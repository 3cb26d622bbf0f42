// Package versions reads the versions in the names of workspaces and tags.
package versions

import (
	"regexp"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"github.com/pkgvar/pkgvar/api/porch"
)

var (
	dashed      = regexp.MustCompile(`^(v?\d+)-(\d+)-(\d+)(-|$)`)
	numberedTag = regexp.MustCompile(`(^|/)v([0-9]+)$`)
)

// OfWorkspace reads v1-2-3 as v1.2.3, because Porch creates no workspace with a dot in its name.
func OfWorkspace(name string) (*semver.Version, error) {
	return semver.NewVersion(dashed.ReplaceAllString(name, "$1.$2.$3$4"))
}

// OfTag returns the number of the revision that a ref names, and whether it names one.
func OfTag(ref string) (int64, bool) {
	tag := numberedTag.FindStringSubmatch(ref)
	if tag == nil {
		return 0, false
	}
	number, err := strconv.ParseInt(tag[2], 10, 64)
	return number, err == nil
}

// HeadIsPast reports whether a branch head shows that a revision later than release was published to it.
// Porch's database cache gives a head that revision's lock, and keeps it when the revision is deleted.
func HeadIsPast(head, release *porch.PackageRevision) bool {
	lock := head.Status.SelfLock
	// With the other cache the ref is the branch, which may be named like a tag.
	if lock == nil || lock.Git == nil || lock.Git.Ref == head.Spec.WorkspaceName {
		return false
	}
	number, _ := OfTag(lock.Git.Ref)
	return number > release.Spec.Revision
}
