package plan

import (
	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/versions"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// SelfLock returns the lock of a package that is based on a revision.
func SelfLock(r *porch.PackageRevision) kptfile.Lock {
	if r.Status.SelfLock == nil || r.Status.SelfLock.Git == nil {
		return kptfile.Lock{}
	}
	return kptfile.Lock(*r.Status.SelfLock.Git).WithoutCredentials()
}

// StockIgnoredRevision reports whether a lock is one that Porch's own controller leaves:
// it ignores upstream.revision and takes the branch head. With the database cache the head's lock
// names the last release, so one of a later release than upstream.revision counts too.
func StockIgnoredRevision(lock kptfile.Lock, upstream v1alpha1.Upstream) bool {
	wanted, numeric := upstream.Revision.Number()
	if upstream.WorkspaceName != "" || upstream.Track != "" || wanted == porch.BranchHead {
		return false
	}
	locked, tagged := versions.OfTag(lock.Ref)
	return !tagged || !numeric || locked > wanted
}
