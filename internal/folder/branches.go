package folder

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pkgvar/pkgvar/api/porch"
)

// IsCheckedOut reports whether the files in the repository's folder are those of its branch.
// They are in a folder that is no clone, and where no object says which branch is meant.
func (r *Repository) IsCheckedOut() bool {
	git, _ := r.repos.checkout(r.Folder) // Git data that cannot be read leaves the files as they stand.
	if git == nil || git.head == nil || !r.inGit {
		return true
	}
	tip, exists := git.branches[r.Branch]
	switch {
	case git.head.Type() == plumbing.SymbolicReference:
		return git.head.Target() == plumbing.NewBranchReferenceName(r.Branch) || (!exists && !r.namesBranch)
	case git.head.Hash() == tip:
		return true
	}
	// A submodule or a CI job checks out a bare commit on purpose. It stands for the branch, unless it is plainly another.
	return r.Folder == r.Name && !slices.Contains(slices.Collect(maps.Values(git.branches)), git.head.Hash())
}

// OnBranch describes a package at the tip of a branch in git, as Porch would list it if the repository were on that branch.
func (r *Repository) OnBranch(pkg, branch string) (porch.PackageRevision, error) {
	git, err := r.repos.placeOf(r.Folder)
	if err != nil {
		return porch.PackageRevision{}, err
	}
	if git.checkout == nil || git.branches[branch].IsZero() {
		return porch.PackageRevision{}, fmt.Errorf("the folder %s has no git branch %s; run pkgvar fetch, or correct spec.git.branch of the Repository %s", r.Folder, branch, r.Name)
	}
	return r.revision(pkg, porch.BranchHead, branch, branch, git.branches[branch].String()), nil
}

// CheckedOut returns the lock of a package at the commit that is checked out. It has no commit if there is none.
func (r *Repository) CheckedOut(pkg string) porch.GitLock {
	git, _ := r.repos.placeOf(r.Folder)
	if git.checkout == nil || git.headCommit().IsZero() {
		return porch.GitLock{}
	}
	return porch.GitLock{Repo: r.URL, Directory: path.Join(git.prefix, r.directory, pkg), Ref: r.Branch, Commit: git.headCommit().String()}
}

// headCommit returns the commit that is checked out, which is zero before the first.
func (c *checkout) headCommit() plumbing.Hash {
	switch {
	case c.head == nil:
		return plumbing.ZeroHash
	case c.head.Type() == plumbing.SymbolicReference:
		return c.branches[c.head.Target().Short()]
	}
	return c.head.Hash()
}
