package localrepo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

// Head describes a package's files as they stand, as Porch would list its branch head.
// Its lock has no commit.
func (r *Repository) Head(pkg string) porch.PackageRevision {
	return r.revision(pkg, porch.BranchHead, r.Branch, r.Branch, "")
}

// Published lists a package's tags <package>/vN in order, as Porch would list them.
// A folder that is not a git checkout has none.
func (r *Repository) Published(pkg string) ([]porch.PackageRevision, error) {
	git, err := r.repos.checkout(r.Name)
	if git == nil || err != nil {
		return nil, err
	}
	git.mutex.Lock()
	defer git.mutex.Unlock()
	dir := path.Join(r.directory, pkg)
	var revisions []porch.PackageRevision
	for _, tag := range git.tags[dir] {
		version := path.Base(tagName(tag))
		number, isNumber := (&v1alpha1.Revision{Text: version}).Number()
		if !isNumber || version[0] != 'v' {
			continue
		}
		commit, err := git.commit(tag.Hash())
		if err == nil {
			_, err = packageTree(commit, dir)
		}
		if errors.Is(err, errNoKptfile) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the tag %s of %s: %w", tagName(tag), r.Name, err)
		}
		workspace := cmp.Or(workspaceOf(commit.Message, dir), version)
		revisions = append(revisions, r.revision(pkg, number, workspace, tagName(tag), commit.Hash.String()))
	}
	slices.SortFunc(revisions, func(a, b porch.PackageRevision) int { return cmp.Compare(a.Spec.Revision, b.Spec.Revision) })
	return revisions, nil
}

// ReadCommit returns the package that a lock names, if this repository has its commit.
func (r *Repository) ReadCommit(lock porch.GitLock) (*Package, error) {
	git, err := r.repos.checkout(r.Name)
	switch {
	case err != nil:
		return nil, err
	case git == nil:
		return nil, fmt.Errorf("%s is not a git checkout", r.Name)
	case !plumbing.IsHash(lock.Commit):
		return nil, fmt.Errorf("%q is not a commit", lock.Commit)
	}
	dir := strings.Trim(lock.Directory, "/")
	// Porch's own locks leave the repository's directory out.
	full := path.Join(r.directory, dir)
	if path.Dir(lock.Ref) == full || !strings.HasPrefix(dir, r.directory+"/") {
		dir = full
	}
	pkg, err := git.read(lock.Commit, dir)
	if err != nil {
		return nil, fmt.Errorf("read %s at commit %.12s of %s: %w", dir, lock.Commit, r.Name, err)
	}
	return pkg, nil
}

func (r *Repository) revision(pkg string, number int64, workspace, ref, commit string) porch.PackageRevision {
	revision := porch.PackageRevision{
		Spec: porch.RevisionSpec{
			Repository: r.Name, PackageName: pkg, WorkspaceName: workspace, Revision: number, Lifecycle: porch.Published,
		},
		Status: porch.RevisionStatus{
			Deployment: r.Deployment,
			SelfLock: &porch.Lock{Type: "git", Git: &porch.GitLock{
				Repo: r.URL, Directory: path.Join(r.directory, pkg), Ref: ref, Commit: commit,
			}},
		},
	}
	revision.Name = plan.RevisionName(r.Name, pkg, workspace)
	return revision
}

// workspaceOf reads the lines "kpt:{...}" that Porch adds to a commit message.
func workspaceOf(message, dir string) string {
	for line := range strings.Lines(message) {
		var annotation struct{ Package, WorkspaceName string }
		data, found := strings.CutPrefix(strings.TrimSpace(line), "kpt:")
		if found && json.Unmarshal([]byte(data), &annotation) == nil && annotation.Package == dir && annotation.WorkspaceName != "" {
			return annotation.WorkspaceName
		}
	}
	return ""
}
