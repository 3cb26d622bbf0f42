// Package origin says which package in git a lock or a revision stands for, and how two of them relate.
// An upstream is known by its commit and its path in git: an address changes with every mirror,
// and Porch's directory with every way of registering a repository. The package does no I/O.
package origin

import (
	"cmp"
	"path"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// Path returns the path in git that a lock stands for. Porch's own locks leave out the Repository's
// directory, which then shows in the tag, or else in status.clonedFrom.
func Path(lock kptfile.Lock, clonedFrom string) string {
	directory := strings.Trim(lock.Directory, "/")
	switch {
	case endsWith(path.Dir(lock.Ref), directory):
		return path.Dir(lock.Ref)
	case lock.Ref != lock.Commit && endsWith(clonedFrom, directory):
		return clonedFrom
	}
	return directory
}

func endsWith(full, directory string) bool { return strings.HasSuffix("/"+full, "/"+directory) }

// PathIn returns the path in git of a Repository's package. The Repository may be nil.
func PathIn(repository *porch.Repository, pkg string) string {
	return strings.Trim(path.Join("/", gitOf(repository).Directory, pkg), "/")
}

func gitOf(repository *porch.Repository) *porch.GitRepository {
	return cmp.Or(cmp.Or(repository, &porch.Repository{}).Spec.Git, &porch.GitRepository{})
}

// WithFullLock returns a copy of a revision of the Repository, with a lock that has the whole path in git.
func WithFullLock(revision *porch.PackageRevision, repository *porch.Repository, clonedFrom string) *porch.PackageRevision {
	lock := plan.SelfLock(revision)
	if lock.Commit == "" || repository == nil {
		return revision
	}
	lock.Repo, lock.Directory = cmp.Or(lock.Repo, gitOf(repository).Repo), PathIn(repository, revision.Spec.PackageName)
	// The path of a package at the top can look like a lock of Porch's for its namesake in a folder.
	if Path(lock, clonedFrom) != lock.Directory {
		lock.Ref = lock.Commit
	}
	full := *revision
	full.Status.SelfLock = &porch.Lock{Type: "git", Git: new(porch.GitLock(lock.WithoutCredentials()))}
	return &full
}

// ClonedFrom returns status.clonedFrom for a variant whose package has this lock, or has none yet. Where it was
// not recorded, the revision in status tells, or else the only Repository with the lock's address, or else spec.upstream.
func ClonedFrom(variant *v1alpha1.PackageVariant, lock *kptfile.Lock, repositories []porch.Repository) string {
	status, spec := &variant.Status, variant.Spec.Upstream
	if lock != nil && status.ClonedFrom != "" {
		return status.ClonedFrom
	}
	var ofSpec string
	var atAddress []string
	for i := range repositories {
		repository := &repositories[i]
		if repository.Name == spec.Repo {
			ofSpec = PathIn(repository, spec.Package)
		}
		if lock == nil {
			continue
		}
		pkg := strings.Trim(lock.Directory, "/")
		if last := status.Upstream; last != nil && last.Commit == lock.Commit && last.Name == plan.RevisionName(repository.Name, pkg, last.WorkspaceName) {
			return PathIn(repository, pkg)
		}
		if SameAddress(gitOf(repository).Repo, lock.Repo) {
			// A lock that is not Porch's starts with the directory already.
			atAddress = append(atAddress, PathIn(repository, strings.TrimPrefix(pkg, PathIn(repository, "")+"/")))
		}
	}
	if len(atAddress) == 1 {
		return atAddress[0]
	}
	return ofSpec
}

// SamePath reports whether a package's lock and a revision's full one name one path in git.
func SamePath(lock kptfile.Lock, wanted *porch.PackageRevision, clonedFrom string) bool {
	return Path(lock, clonedFrom) == Path(plan.SelfLock(wanted), "")
}

// SameAddress reports whether two locks name one git server and repository.
func SameAddress(a, b string) bool { return kptfile.Lock{Repo: a}.SameSource(kptfile.Lock{Repo: b}) }

// Stays reports whether a package keeps an earlier commit than wanted's: it took that branch head before
// it moved, or last, which is status.upstream, says that the pinned commit has the same files.
// Under another address a branch of that name may be anything, unless the Repository is the one that it took.
func Stays(lock kptfile.Lock, wanted *porch.PackageRevision, last *v1alpha1.ResolvedUpstream) bool {
	head := plan.SelfLock(wanted)
	if last != nil && last.Name == wanted.Name && last.Commit == lock.Commit {
		return wanted.Spec.Revision == porch.BranchHead && !isTag(wanted)
	}
	return plan.IsBranchHead(wanted) && lock.Ref == head.Ref && SameAddress(lock.Repo, head.Repo)
}

func isTag(r *porch.PackageRevision) bool {
	lock := plan.SelfLock(r)
	return !plan.IsBranchHead(r) && lock.Ref != lock.Commit
}
