package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

func (d *disk) revisions(_ context.Context, at packageRef) ([]porch.PackageRevision, error) {
	repo, err := d.repository(at.Namespace, at.Repo)
	if err != nil {
		return nil, err
	}
	return repo.Revisions(at.Package)
}

func (d *disk) withHeadAsWritten(at packageRef, revisions []porch.PackageRevision) []porch.PackageRevision {
	repo, err := d.repository(at.Namespace, at.Repo)
	if err != nil {
		return revisions
	}
	tags := slices.DeleteFunc(revisions, isBranchHead)
	return append([]porch.PackageRevision{repo.Head(at.Package)}, tags...)
}

func (d *disk) read(_ context.Context, at packageRef, revision *porch.PackageRevision) (*folder.Package, error) {
	repo, err := d.repository(at.Namespace, at.Repo)
	if err != nil {
		return nil, err
	}
	if commit := revision.Commit(); commit != "" {
		return repo.ReadAt(at.Package, commit)
	}
	path, err := repo.Path(at.Package)
	if err != nil {
		return nil, err
	}
	pkg, err := d.repos.ReadUpstream(path)
	if pkg == nil && err == nil {
		if repo.URL != repo.Name && !slices.Contains(d.names, repo.Folder) {
			return nil, fmt.Errorf("there is no package at %s, and no clone of its repository; run pkgvar fetch", path)
		}
		return nil, fmt.Errorf("there is no package at %s", path)
	}
	return pkg, err
}

// repositoriesFor returns every repository that a job can see, its upstream first.
func (d *disk) repositoriesFor(j *job) (repos []*folder.Repository) {
	names := append([]string{j.variant.Spec.Upstream.Repo}, d.names...)
	for _, object := range d.inputs.Repositories() {
		if !slices.Contains(d.names, object.Name) {
			names = append(names, object.Name)
		}
	}
	for _, name := range names {
		if repo, err := d.repository(j.variant.Namespace, name); err == nil {
			repos = append(repos, repo)
		}
	}
	return repos
}

func (d *disk) readBase(_ context.Context, j *job, lock kptfile.Lock) (*folder.Package, error) {
	if folder.IsDigest(lock.Commit) {
		return d.readArchived(folderOf(cmp.Or(j.formerPath, j.path)), lock.Commit, func() *folder.Package { return d.committedBase(j, lock) })
	}
	// A commit is the same in every repository that has it, so a former upstream is simply looked for.
	var firstErr error
	for _, repo := range d.repositoriesFor(j) {
		base, err := repo.ReadCommit(porch.GitLock(lock))
		if err == nil {
			return base, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, cmp.Or(firstErr, fmt.Errorf("no repository has the commit %.12s", lock.Commit))
}

// revisionsAt adds the branch that spec.upgrade.base may name, which no Repository need be on any more.
func (d *disk) revisionsAt(_ context.Context, j *job, lock kptfile.Lock) ([]porch.PackageRevision, error) {
	for _, repo := range d.repositoriesFor(j) {
		directory := origin.PathIn(d.inputs.Repository(j.variant.Namespace, repo.Name), "")
		pkg, inside := strings.CutPrefix(origin.Path(lock, ""), strings.TrimPrefix(directory+"/", "/"))
		if !inside || !origin.SameAddress(repo.URL, lock.Repo) {
			continue
		}
		revisions, _ := repo.Revisions(pkg) // What cannot be listed is no base.
		if policy := j.variant.Spec.Upgrade; policy != nil && policy.Base != nil && policy.Base.Text != repo.Branch {
			if branch, err := repo.OnBranch(pkg, policy.Base.Text); err == nil {
				revisions = append(revisions, branch)
			}
		}
		if len(revisions) > 0 {
			return revisions, nil
		}
	}
	return nil, nil
}
