package fleet

import (
	"path"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// chooseLock gives the wanted upstream the lock that suits the package in the folder. A package with a real commit
// in its lock keeps one wherever git has the files, so that kpt and Porch can still update it. And a package
// keeps the very lock that it has while a branch or a pin moves on without changing the files.
func (d *disk) chooseLock(t *target, u *upstreams) {
	j, wanted := u.job, &u.wanted.lock
	if t.current == nil {
		return
	}
	parsed, err := kptfile.Of(t.current.Files)
	repo, repoErr := d.repository(j.variant.Namespace, j.variant.Spec.Upstream.Repo)
	if err != nil || repoErr != nil || parsed.Lock == nil {
		return // The engine reports these.
	}
	stored := *parsed.Lock
	hasFiles := func(lock kptfile.Lock) bool {
		pkg, err := u.locked(lock)
		return err == nil && len(pkg.ChangedPaths(u.wanted.Package)) == 0
	}
	hasCommit := !folder.IsDigest(stored.Commit)
	keepsCommit := hasCommit || (t.built != nil && t.built.AwaitsCommit)
	if keepsCommit && folder.IsDigest(wanted.Commit) {
		if committed := kptfile.Lock(repo.CheckedOut(j.variant.Spec.Upstream.Package)); committed.Commit != "" && hasFiles(committed) {
			*wanted = committed
		}
	}
	// With no Repository object, all that is known of the address is in the lock.
	if repo.URL == repo.Name && ((keepsCommit && !hasCommit && path.Base(stored.Directory) == path.Base(wanted.Directory)) || (hasCommit && j.upstreamHas(repo, stored))) {
		wanted.Repo = stored.Repo
	}
	moves := j.variant.Spec.Upstream.Commit != "" || (stored.Ref == wanted.Ref && (j.follows != "" || plan.IsBranchHead(j.upstream.revision)))
	// A head that was taken at a tag's commit is that tag. Its lock has a digest, so only the files can tell.
	moves = moves || (!keepsCommit && wanted.Commit == repo.CheckedOut("").Commit)
	// Two digests tell by themselves, and a digest gives way to a commit if the package had one.
	comparable := hasCommit || (!keepsCommit && !folder.IsDigest(wanted.Commit))
	if moves && comparable && stored.Commit != wanted.Commit && origin.Path(stored, "") == origin.Path(*wanted, "") && hasFiles(stored) {
		*wanted = stored
	}
	j.awaitsCommit = keepsCommit && folder.IsDigest(wanted.Commit) && repo.CheckedOut("").Commit != ""
}

type lockIn struct {
	at   packageRef
	lock kptfile.Lock
}

// upstreamHas reports whether the job's upstream repository has a lock's commit, which it reads once for all jobs.
func (j *job) upstreamHas(repo *folder.Repository, lock kptfile.Lock) bool {
	has, _ := j.upstream.commits.Get(lockIn{j.upstreamRef(), lock}, func() (bool, error) {
		_, err := repo.ReadCommit(porch.GitLock(lock))
		return err == nil, nil
	})
	return has
}
