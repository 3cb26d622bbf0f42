package fleet

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// A folder has no earlier revisions. Archives beside the bases stand in for them, and stay for as long as a Kptfile names them.

// recall adds to the request the package that is in its folder, and its archived earlier state if the engine needs that.
func (d *disk) recall(j *job, t *target) error {
	t.request.Current = d.packageOf(j.folder(), t.current, t.built)
	t.request.Current.Draft = true
	if t.built == nil || t.built.Previous == "" {
		return nil
	}
	if needed, err := engine.NeedsPrevious(t.current.Files); !needed {
		return err
	}
	// Without the archive, which may not have been committed, the package is derived from itself alone.
	committed := func() *folder.Package {
		return d.repos.FindInHistory(j.path, func(pkg *folder.Package) bool { return pkg.Digest() == t.built.Previous })
	}
	if t.previous, _ = d.readArchived(j.folder(), t.built.Previous, committed); t.previous == nil {
		return nil
	}
	before, err := readBuilt(t.previous.Files[krm.KptfileName], j.path)
	t.request.Published = d.packageOf(j.folder(), t.previous, before)
	return err
}

func (d *disk) packageOf(repo string, stored *folder.Package, b *built) *engine.Package {
	pkg := &engine.Package{Files: stored.Files}
	if b != nil && b.Format2.Source != "" {
		if source, err := d.readArchived(repo, b.Format2.Source, func() *folder.Package { return nil }); err == nil {
			pkg.Sources = source.Files
		}
	}
	return pkg
}

// archive notes in a changed package's record which archives it needs.
// It returns those that must be written because git lacks their content, by digest.
func (d *disk) archive(j *job, t *target, wanted *derived) map[string]*folder.Package {
	archives, r, known := map[string]*folder.Package{}, wanted.Record, cmp.Or(t.built, &built{})
	if wanted.Action == engine.Stay || t.current == nil {
		return archives
	}
	keep := sync.OnceValues(func() (digest, place string) {
		pkg := withoutCredentials(t.current)
		digest = pkg.Digest()
		if commit := d.sharedCommitOf(j, digest); commit != "" {
			return digest, fmt.Sprintf("git, at commit %.12s", commit)
		}
		archives[digest] = pkg
		return digest, folder.KeptPath(j.folder(), digest)
	})
	if wanted.Action == engine.Update || wanted.Unsettled && wanted.OverPublished {
		r.Saved = slices.Clone(known.Saved)
	}
	if wanted.Unsettled && wanted.OverPublished {
		r.Previous = known.Previous
	} else if wanted.Unsettled {
		r.Previous, _ = keep()
		r.Saved = append(r.Saved, known.Format2.Source, lockedDigest(t.current))
	}
	if wanted.Overwrites {
		saved, place := keep()
		r.Saved = append(r.Saved, saved)
		wanted.notes = append(wanted.notes, "the package as it was is in "+place)
	}
	if withoutCredentials(t.current) != t.current {
		r.Previous = d.cleanArchive(j, r.Previous, archives)
		for i, digest := range r.Saved {
			r.Saved[i] = d.cleanArchive(j, digest, archives)
		}
	}
	r.Saved = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(r.Saved))), func(digest string) bool { return digest == "" || digest == r.Previous })
	return archives
}

func lockedDigest(pkg *folder.Package) string {
	if parsed, err := kptfile.Of(pkg.Files); err == nil && parsed.Lock != nil && folder.IsDigest(parsed.Lock.Commit) {
		return parsed.Lock.Commit
	}
	return ""
}

// cleanArchive adds to archives a copy without credentials of an earlier state of the package, if it has any, and returns the digest to name.
func (d *disk) cleanArchive(j *job, digest string, archives map[string]*folder.Package) string {
	pkg, err := d.repos.ReadBase(j.folder(), digest)
	if err != nil {
		return digest
	}
	// A base keeps its digest, which a lock names.
	clean := withoutCredentials(pkg)
	if b, _ := readBuilt(pkg.Files[krm.KptfileName], j.path); b == nil || clean == pkg {
		return digest
	}
	archives[clean.Digest()] = clean
	return clean.Digest()
}

// sharedCommitOf returns the commit at which every clone has the job's package with a digest, or "".
func (d *disk) sharedCommitOf(j *job, digest string) string {
	repo, err := d.repository(j.variant.Namespace, j.variant.Spec.Downstream.Repo)
	if err != nil {
		return ""
	}
	commit := d.repos.SharedCommit(j.path, j.path, repo.Branch)
	if pkg, err := d.repos.ReadCommitted(j.path, commit); err != nil || pkg.Digest() != digest {
		return ""
	}
	return commit
}

// gitHasBase reports whether the history of a package's own checkout has the upstream of a lock, so that it needs no archive.
// If the package is unchanged, the checked-out commit counts too. A CI clone with no
// branches would otherwise add an archive that the first build did not need.
func (d *disk) gitHasBase(j *job, lock kptfile.Lock, isUnchanged bool) bool {
	repo, err := d.repository(j.variant.Namespace, j.variant.Spec.Upstream.Repo)
	if err != nil {
		return false
	}
	dir := lockedPath(repo, lock)
	isAt := func(commit string) bool {
		has, _ := j.upstream.commits.Get(lockIn{j.upstreamRef(), kptfile.Lock{Ref: commit, Commit: lock.Commit}}, func() (bool, error) {
			pkg, err := d.repos.ReadCommitted(dir, commit)
			return err == nil && isLockedBy(pkg, lock), nil
		})
		return has
	}
	return isAt(d.repos.SharedCommit(dir, j.path, repo.Branch)) || isUnchanged && isAt(d.repos.HeadCommit(dir, j.path))
}

// lockedPath returns the path of the package that a lock points to. It is always inside the repository's folder.
func lockedPath(repo *folder.Repository, lock kptfile.Lock) string {
	return path.Join(repo.Folder, path.Join("/", lock.Directory))
}

// readArchived returns an archived package. If the archive is missing, it looks in git's history
// for the package itself, by calling committed, and then for the archive.
func (d *disk) readArchived(repo, digest string, committed func() *folder.Package) (*folder.Package, error) {
	pkg, err := d.repos.ReadBase(repo, digest)
	if err == nil {
		return pkg, nil
	}
	if pkg = committed(); pkg == nil {
		pkg = d.repos.FormerBase(repo, digest)
	}
	switch {
	case pkg != nil:
		return pkg, nil
	case d.repos.LacksHistory(repo):
		return nil, fmt.Errorf("%w, and the clone is shallow or partial: get its whole history, as with git fetch --unshallow or fetch-depth: 0", err)
	}
	return nil, err
}

// committedBase returns the upstream that has a lock's digest in the history of its repository, or nil. It looks once for all jobs.
func (d *disk) committedBase(j *job, lock kptfile.Lock) *folder.Package {
	base, _ := j.upstream.bases.Get(lock, func() (*folder.Package, error) {
		for i, repo := range d.repositoriesFor(j) {
			if i > 0 && !origin.SameAddress(repo.URL, lock.Repo) {
				continue
			}
			if found := d.repos.FindInHistory(lockedPath(repo, lock), func(pkg *folder.Package) bool { return isLockedBy(pkg, lock) }); found != nil {
				return found, nil
			}
		}
		return nil, nil
	})
	return base
}

// isLockedBy reports whether a package, which may be nil, is the upstream that a lock names by its digest.
func isLockedBy(pkg *folder.Package, lock kptfile.Lock) bool {
	if pkg == nil {
		return false
	}
	content, err := withoutRecord(pkg)
	return err == nil && content.Digest() == lock.Commit
}

// withoutCredentials returns a package as an archive may have it: pkg itself, if it has no credentials.
func withoutCredentials(pkg *folder.Package) *folder.Package {
	if files, hadAny := kptfile.WithoutCredentials(pkg.Files); hadAny {
		return &folder.Package{Files: files, Modes: pkg.Modes}
	}
	return pkg
}
