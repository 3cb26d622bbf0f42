package folder

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/pkgvar/pkgvar/api/porch"
)

// IsCheckedOut reports whether the files in the repository's folder are those of its branch.
// They are in a folder that is no clone, and where no object says which branch is meant.
func (r *Repository) IsCheckedOut() bool {
	own, _ := r.repos.checkout(r.Folder)
	if own == nil || !r.inGit {
		return true
	}
	refs, err := own.Refs()
	if err != nil {
		return false // OnBranch reports this.
	}
	tip, exists := refs.Branches[r.Branch]
	switch {
	case refs.Branch != "":
		return refs.Branch == r.Branch || (!exists && !r.namesBranch)
	case refs.Head == tip:
		return true
	}
	// A submodule or a CI job checks out a bare commit on purpose. It stands for the branch, unless it is plainly another.
	return r.Folder == r.Name && !slices.Contains(slices.Collect(maps.Values(refs.Branches)), refs.Head)
}

// OnBranch describes a package at the tip of a branch in git, as Porch would list it if the repository were on that branch.
func (r *Repository) OnBranch(pkg, branch string) (porch.PackageRevision, error) {
	_, refs, err := r.repos.refsOf(r.Folder)
	if err != nil {
		return porch.PackageRevision{}, err
	}
	if refs.Branches[branch] == "" {
		return porch.PackageRevision{}, fmt.Errorf("the folder %s has no git branch %s; run pkgvar fetch, or correct spec.git.branch of the Repository %s", r.Folder, branch, r.Name)
	}
	return r.revision(pkg, porch.BranchHead, branch, branch, refs.Branches[branch]), nil
}

// CheckedOut returns the lock of a package at the commit that is checked out. It has no commit if there is none.
func (r *Repository) CheckedOut(pkg string) porch.GitLock {
	at, refs, _ := r.repos.refsOf(r.Folder)
	if refs.Head == "" {
		return porch.GitLock{}
	}
	return porch.GitLock{Repo: r.URL, Directory: path.Join(at.dir, r.directory, pkg), Ref: r.Branch, Commit: refs.Head}
}
