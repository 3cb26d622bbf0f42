package porchdouble

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// gitPlace is a package at a commit.
type gitPlace struct{ pkg, commit string }

// readByAddress finds a package by a commit, a tag or a branch, in a repository that need not be registered.
// The caller holds s.mu.
func (s *Store) readByAddress(namespace string, git *porch.GitPackage) (krm.Files, *porch.GitLock, error) {
	pkg := strings.Trim(git.Directory, "/")
	for _, repo := range s.namespaces[namespace] {
		if !(kptfile.Lock{Repo: repo.url}).SameSource(kptfile.Lock{Repo: git.Repo}) || repo.unreachable {
			continue
		}
		commit := git.Ref
		for _, rev := range repo.revisions {
			switch ref := rev.selfLock().Ref; {
			case rev.pkg != pkg:
			case rev.number == porch.BranchHead && git.Ref == repo.branch:
				commit = cmp.Or(rev.pushed, rev.commit)
			case ref == git.Ref || ref == pkg+"/"+git.Ref:
				commit = rev.commit
			}
		}
		found := repo.history[gitPlace{pkg, commit}]
		if found == nil {
			return nil, nil, fmt.Errorf("cannot find package %s@%s:: cannot find git reference (tried [%s])", git.Directory, git.Ref, git.Ref)
		}
		return found.files, &porch.GitLock{Repo: git.Repo, Directory: pkg, Ref: git.Ref, Commit: commit}, nil
	}
	return nil, nil, fmt.Errorf("cannot clone Git repository: cannot fetch %s: connection refused", git.Repo)
}
