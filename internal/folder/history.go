package folder

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/archive"
	"github.com/pkgvar/pkgvar/internal/git"
)

// SharedCommit returns the tip of a branch that every whole clone has. It is "" unless one checkout holds both
// the package at dir and the one that needs it, at user.
// A commit that is not pushed, or is on another branch, may yet be amended or squashed. And the history of
// another checkout is no place for what a package needs: it may be rewritten, or not be there.
func (r *Repos) SharedCommit(dir, user, branch string) string {
	checkout := r.checkoutOfBoth(dir, user)
	if checkout == nil {
		return ""
	}
	refs, err := checkout.Refs()
	// Where builds run in such clones, the next one will lack these files.
	if err != nil || checkout.LacksHistory() {
		return ""
	}
	return cmp.Or(refs.Shared[branch], refs.Shared["HEAD"])
}

// HeadCommit returns the commit that is checked out where one checkout holds both packages, and else "".
func (r *Repos) HeadCommit(dir, user string) string {
	if r.checkoutOfBoth(dir, user) == nil {
		return ""
	}
	_, refs, _ := r.refsOf(repositoryOf(dir))
	return refs.Head
}

func (r *Repos) checkoutOfBoth(a, b string) *git.Checkout {
	first, _ := r.checkoutFor(repositoryOf(a))
	if second, _ := r.checkoutFor(repositoryOf(b)); first.checkout != second.checkout {
		return nil
	}
	return first.checkout
}

// ReadCommitted returns the package that was at a path in a commit.
func (r *Repos) ReadCommitted(dir, commit string) (*Package, error) {
	tree, err := r.inWorkTree(dir)
	if tree.checkout == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s is not in a git checkout", dir))
	}
	return readCommitted(tree.checkout, commit, tree.dir)
}

// FindInHistory returns the newest wanted package that git's history has at a path, or nil.
func (r *Repos) FindInHistory(dir string, isWanted func(*Package) bool) *Package {
	tree, _ := r.inWorkTree(dir)
	if tree.checkout == nil {
		return nil
	}
	var seen [][]git.Entry
	for commit := range tree.checkout.History(tree.dir) {
		entries, _ := tree.checkout.Folder(commit, tree.dir)
		if slices.ContainsFunc(seen, func(other []git.Entry) bool { return slices.Equal(other, entries) }) {
			continue
		}
		seen = append(seen, entries)
		if pkg, err := readCommitted(tree.checkout, commit.Hash, tree.dir); err == nil && isWanted(pkg) {
			return pkg
		}
	}
	return nil
}

// LacksHistory reports whether a package is in a shallow or partial clone.
func (r *Repos) LacksHistory(dir string) bool {
	tree, _ := r.inWorkTree(dir)
	return tree.checkout != nil && tree.checkout.LacksHistory()
}

// FormerBase returns a base that git's history has as it was once kept for a repository, or nil.
func (r *Repos) FormerBase(repository, digest string) *Package {
	for _, home := range []string{sharedHome, repository} {
		if pkg, _ := r.bases.former.Get(BasePath(home, digest), func() (*Package, error) { return r.findFormerBase(home, digest), nil }); pkg != nil {
			return pkg
		}
	}
	return nil
}

func (r *Repos) findFormerBase(home, digest string) *Package {
	tree, _ := r.inWorkTree(home)
	if tree.checkout == nil || !IsDigest(digest) {
		return nil
	}
	for commit := range tree.checkout.History(basePaths(tree.dir, digest)...) {
		entries, _ := tree.checkout.Folder(commit, path.Join(tree.dir, basesDir)) // The caller says what is lost.
		for _, entry := range entries {
			if digestOfBase(entry.Name) != digest {
				continue
			}
			packed, _ := tree.checkout.Blob(entry.Hash, archive.MaxBytes)
			if pkg, err := readArchive(strings.NewReader(packed), entry.Name); err == nil {
				return pkg
			}
		}
	}
	return nil
}

// ReadTree returns the files in a folder of a commit, which need not be a package. The root is ".".
func ReadTree(checkout *git.Checkout, hash, dir string) (*Package, error) {
	commit, err := checkout.Commit(hash)
	if err != nil {
		return nil, err
	}
	entries, err := checkout.Tree(commit.Tree)
	if dir != "." {
		entries, err = checkout.Folder(commit, dir)
	}
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("there is no folder %s", dir)
	}
	if err != nil {
		return nil, err
	}
	files := newCollector()
	return &files.Package, files.addTree(checkout, entries, "")
}
