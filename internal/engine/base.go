package engine

import (
	"errors"
	"fmt"
	"maps"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

// shownBase returns the upstream of a package's lock, if it can be read as it is.
func (d *derivation) shownBase(pkg *stored) (*upstream, error) {
	lock := pkg.kptfile.Lock
	if lock == nil {
		return nil, fmt.Errorf("%w: the Kptfile has no upstreamLock", ErrBaseNotFound)
	}
	// The head of a branch moves with every other package in it.
	if digest := d.lastTaken(pkg).Digest; digest != "" && !d.InFolder {
		if wanted, err := d.Upstreams.Wanted(false); err == nil && plan.IsBranchHead(wanted) {
			head, err := d.read(wanted)
			if err != nil || UpstreamDigest(lock.Commit, head.files) == digest {
				return &upstream{name: lock.Ref, lock: *lock, files: head.files}, err
			}
		}
	}
	files, err := d.Upstreams.ReadLocked(*lock)
	return &upstream{name: lock.Ref, lock: *lock, files: files}, err
}

// lockedBase is shownBase, or else what Porch's clone tells of the lock's commit.
func (d *derivation) lockedBase(pkg *stored) (*upstream, error) {
	base, err := d.shownBase(pkg)
	if errors.Is(err, ErrBaseNotFound) && pkg.kptfile.Lock != nil && d.Cloner != nil {
		return d.byAddress(*pkg.kptfile.Lock)
	}
	return base, err
}

// base returns the upstream that a package was made from. It never guesses.
func (d *derivation) base(pkg *stored) (*upstream, error) {
	lock := pkg.kptfile.Lock
	locked, err := d.lockedBase(pkg)
	if !errors.Is(err, ErrBaseNotFound) {
		return locked, err
	}
	name := upgradePolicy(d.Variant).Base
	if name == nil {
		return nil, fmt.Errorf("%w; set spec.upgrade.base to the upstream revision that the package was made from", err)
	}
	wanted, err := d.Upstreams.Wanted(false)
	if err != nil {
		return nil, err
	}
	base, revision, err := d.namedBase(name, lock, wanted)
	if err != nil {
		return nil, err
	}
	return base, d.checkOlder(base, revision, lock, wanted)
}

// namedBase finds spec.upgrade.base among the revisions, or else in git, where a branch that no Repository is on may have it.
func (d *derivation) namedBase(name *v1alpha1.Revision, lock *kptfile.Lock, wanted *porchapi.PackageRevision) (*upstream, *porchapi.PackageRevision, error) {
	within, revisions, err := d.revisionsOfBase(lock, wanted)
	if err != nil {
		return nil, nil, err
	}
	problem := fmt.Sprintf("it names a revision of the package in the lock, %s in %s, which no repository has", within.Directory, within.Repo)
	if len(revisions) > 0 {
		// v5 is revision 5 if there is one, and else a workspace.
		for _, choice := range []v1alpha1.Upstream{{Revision: name}, {WorkspaceName: name.Text}} {
			if named, err := plan.ResolveUpstream(choice, revisions); err == nil {
				base, err := d.read(named)
				return base, named, err
			}
		}
		lacks := "revision or workspace"
		if d.InFolder {
			lacks = "git tag for"
		}
		problem = fmt.Sprintf("%s/%s has no %s %s", revisions[0].Spec.Repository, revisions[0].Spec.PackageName, lacks, name.Text)
	}
	if d.Cloner != nil && !name.IsInteger {
		within.Ref, within.Commit = name.Text, ""
		if base, err := d.byAddress(within); err == nil {
			branch := *wanted
			branch.Name, branch.Spec.WorkspaceName, branch.Spec.Revision = name.Text, name.Text, porchapi.BranchHead
			branch.Status.SelfLock = &porchapi.Lock{Git: new(porchapi.GitLock(base.lock))}
			return base, &branch, nil
		} else if !errors.Is(err, ErrBaseNotFound) {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("%w: spec.upgrade.base: %s", ErrBaseNotFound, problem)
}

// revisionsOfBase returns those of the package in the lock, and a lock of that package. spec.upstream
// stands in for it only if there is no lock, or the same package has moved to another repository.
func (d *derivation) revisionsOfBase(lock *kptfile.Lock, wanted *porchapi.PackageRevision) (kptfile.Lock, []porchapi.PackageRevision, error) {
	if lock != nil {
		revisions, err := d.Upstreams.Revisions(*lock)
		if err != nil || len(revisions) > 0 || !origin.SamePath(*lock, wanted, d.Variant.Status.ClonedFrom) {
			return *lock, revisions, err
		}
	}
	own := plan.SelfLock(wanted)
	revisions, err := d.Upstreams.Revisions(own)
	if err == nil && len(revisions) == 0 {
		revisions = append(revisions, *wanted)
	}
	return own, revisions, err
}

// checkOlder refuses a base that is the target or is newer. Merging from it would move the lock and leave
// the content behind. A package with no lock may well have been made from the target, and only gets its lock.
func (d *derivation) checkOlder(base *upstream, revision *porchapi.PackageRevision, lock *kptfile.Lock, wanted *porchapi.PackageRevision) error {
	if !origin.SamePath(base.lock, wanted, "") {
		return nil
	}
	order := origin.Compare(revision, wanted)
	isTarget := revision.Name == wanted.Name || base.lock.Commit == wanted.Commit()
	if !isTarget && order >= 0 {
		to, err := d.readWanted(wanted)
		if err != nil {
			return err
		}
		isTarget = maps.Equal(base.files, to.files)
	}
	relation := "is newer than"
	switch {
	case isTarget && lock != nil:
		relation = "has the same content as"
	case isTarget, order <= 0:
		return nil
	}
	return fmt.Errorf("%w: spec.upgrade.base, %s, %s the target %s, so the package would not get the target's changes; name the revision that it was made from",
		ErrBaseNotFound, revision.Name, relation, wanted.Name)
}
