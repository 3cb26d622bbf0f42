package folder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
)

// Head describes a package's files as they stand, as Porch would list its branch head.
// Its lock has no commit.
func (r *Repository) Head(pkg string) porch.PackageRevision {
	return r.revision(pkg, porch.BranchHead, r.Branch, r.Branch, "")
}

// Revisions lists a package as Porch would: its head, then its tags. The head is the files as they
// stand if its branch is checked out, and else is read from git. With an error it returns what it could list.
func (r *Repository) Revisions(pkg string) ([]porch.PackageRevision, error) {
	tagged, err := r.tagged(pkg)
	if r.IsCheckedOut() {
		return append([]porch.PackageRevision{r.Head(pkg)}, tagged...), err
	}
	head, headErr := r.OnBranch(pkg, r.Branch)
	if headErr != nil {
		return tagged, cmp.Or(err, headErr)
	}
	return append([]porch.PackageRevision{head}, tagged...), err
}

// Published lists a package's tags <package>/vN in order, as Porch would list them.
// A folder that is not in a git checkout has none.
func (r *Repository) Published(pkg string) ([]porch.PackageRevision, error) {
	tagged, err := r.tagged(pkg)
	return slices.DeleteFunc(tagged, func(revision porch.PackageRevision) bool { return revision.Spec.Revision == porch.BranchHead }), err
}

// tagged lists a package's tags. One that is not vN has no number, and is its own workspace.
func (r *Repository) tagged(pkg string) ([]porch.PackageRevision, error) {
	at, refs, err := r.repos.refsOf(r.Folder)
	if err != nil {
		return nil, err
	}
	dir := path.Join(at.dir, r.directory, pkg)
	tags := refs.Tags[dir]
	// In a checkout that holds the folder of repositories, a tag may also start at the repository's folder.
	if short := path.Join(r.Folder, r.directory, pkg); at.dir != "" && short != dir {
		tags = slices.Concat(tags, refs.Tags[short])
	}
	var revisions []porch.PackageRevision
	seen := map[string]bool{r.Branch: true}
	for _, tag := range tags {
		workspace := path.Base(tag.Name)
		if seen[workspace] {
			continue
		}
		seen[workspace] = true
		commit, _, err := packageAt(at.checkout, tag.Hash, dir)
		if errors.Is(err, errNoKptfile) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the tag %s of %s: %w", tag.Name, r.Folder, err)
		}
		number, isNumber := (&v1alpha1.Revision{Text: workspace}).Number()
		if isNumber && workspace[0] == 'v' {
			workspace = cmp.Or(workspaceOf(commit.Message, dir), workspace)
		} else {
			number = porch.BranchHead
		}
		revisions = append(revisions, r.revision(pkg, number, workspace, tag.Name, commit.Hash))
	}
	slices.SortFunc(revisions, func(a, b porch.PackageRevision) int {
		return cmp.Or(cmp.Compare(a.Spec.Revision, b.Spec.Revision), cmp.Compare(a.Name, b.Name))
	})
	return revisions, nil
}

// ReadAt returns one of the repository's packages as it is at a commit.
func (r *Repository) ReadAt(pkg, commit string) (*Package, error) {
	return r.readFirst(commit, func(prefix string) []string { return []string{path.Join(prefix, r.directory, pkg)} })
}

// ReadCommit returns the package that a lock names, if this repository has its commit.
func (r *Repository) ReadCommit(lock porch.GitLock) (*Package, error) {
	// Porch's own locks leave the repository's directory out, and those of kpt and pkgvar do not.
	dir, tagged := strings.Trim(lock.Directory, "/"), path.Dir(lock.Ref)
	return r.readFirst(lock.Commit, func(prefix string) []string {
		inside, whole := path.Join(prefix, r.directory, dir), path.Join(prefix, dir)
		switch {
		case strings.HasSuffix("/"+tagged, "/"+dir):
			return []string{path.Join(prefix, tagged), tagged, whole}
		case strings.HasPrefix(dir, r.directory+"/"):
			return []string{whole, inside, dir}
		}
		return []string{inside, whole, dir}
	})
}

// readFirst returns the package at the first path that has one. The paths depend on where the folder is in git.
func (r *Repository) readFirst(commit string, pathsFor func(prefix string) []string) (pkg *Package, err error) {
	at, err := r.repos.checkoutFor(r.Folder)
	switch {
	case err != nil:
		return nil, err
	case at.checkout == nil:
		return nil, fmt.Errorf("%s is not a git checkout", r.Folder)
	case !git.IsHash(commit):
		return nil, fmt.Errorf("%q is not a commit", commit)
	}
	paths := pathsFor(at.dir)
	for _, dir := range paths {
		if pkg, err = readCommitted(at.checkout, commit, dir); !errors.Is(err, errNoKptfile) {
			break
		}
	}
	if errors.Is(err, git.ErrMissing) {
		err = fmt.Errorf("%w; run pkgvar fetch", err)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s at commit %.12s of %s: %w", paths[0], commit, r.Folder, err)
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
