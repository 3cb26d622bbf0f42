package derive

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

// upstream is a version of the upstream package, and the lock that a package gets from it.
type upstream struct {
	name  string
	lock  kptfile.Lock
	files krm.Files
}

// FoundAsIs reports whether spec.upstream is still what it was when the variant found its package.
func FoundAsIs(spec v1alpha1.PackageVariantSpec, status *v1alpha1.PackageVariantStatus) bool {
	return status.Takeover != nil && equality.Semantic.DeepEqual(&status.Takeover.Upstream, spec.Upstream)
}

// NoteTakeover records spec.upstream if Porch's own controller wrote the status.
// It must run on the first look at a variant, since our own conditions replace those that tell.
func NoteTakeover(spec v1alpha1.PackageVariantSpec, status *v1alpha1.PackageVariantStatus) {
	if status.ObservedGeneration < 0 && len(status.Conditions) > 0 && spec.Upstream != nil {
		status.Takeover = &v1alpha1.Takeover{Upstream: *spec.Upstream}
	}
}

// MismatchMessage explains a Step's Mismatch.
func MismatchMessage(reason string) string {
	if reason == v1alpha1.ReasonNoUpstreamLock {
		return "the package's Kptfile has no upstreamLock, so nothing from spec.upstream is merged into it; set spec.upgrade.base to start"
	}
	return "Porch's own controller based the package on the branch head, not on spec.upstream.revision; it stays so until spec.upstream changes"
}

// leaveAsFound returns the reason to leave a package on the base that it had when the variant found it, or "".
func (d *derivation) leaveAsFound(lock *kptfile.Lock) string {
	spec, status := d.Variant.Spec, &d.Variant.Status
	switch foundAsIs := FoundAsIs(spec, status); {
	case lock != nil && foundAsIs && plan.StockIgnoredRevision(*lock, *spec.Upstream):
		return v1alpha1.ReasonLockedToBranchHead
	case lock != nil, upgradePolicy(d.Variant).Base != nil:
	case foundAsIs, status.Takeover == nil && status.Upstream == nil:
		return v1alpha1.ReasonNoUpstreamLock
	}
	return ""
}

func (d *derivation) isUpToDate(lock *kptfile.Lock, wanted *porchapi.PackageRevision) bool {
	switch {
	case lock == nil:
		return false
	case d.FollowsFiles:
		return lock.Same(plan.SelfLock(wanted))
	}
	return plan.UpToDate(*lock, wanted, d.Variant.Status.Upstream)
}

// upgradeFor returns the upstream that a package with this lock must move to, or nil if it stays.
func (d *derivation) upgradeFor(lock *kptfile.Lock) (*upstream, error) {
	var wanted *porchapi.PackageRevision
	for _, taking := range []bool{false, true} {
		var err error
		if wanted, err = d.Upstreams.Wanted(taking); err != nil || d.isUpToDate(lock, wanted) {
			return nil, err
		}
	}
	return d.read(wanted)
}

func (d *derivation) wantedUpstream() (*upstream, error) {
	wanted, err := d.Upstreams.Wanted(true)
	if err != nil {
		return nil, err
	}
	return d.read(wanted)
}

func (d *derivation) read(revision *porchapi.PackageRevision) (*upstream, error) {
	files, err := d.Upstreams.Read(revision)
	return &upstream{name: revision.Name, lock: plan.SelfLock(revision), files: files}, err
}

func (d *derivation) lockedUpstream(lock *kptfile.Lock) (*upstream, error) {
	if lock == nil {
		return nil, fmt.Errorf("%w: the Kptfile has no upstreamLock", ErrBaseNotFound)
	}
	files, err := d.Upstreams.ReadLocked(*lock)
	return &upstream{name: lock.Ref, lock: *lock, files: files}, err
}

// base returns the upstream that a package was made from. It never guesses.
func (d *derivation) base(lock *kptfile.Lock) (*upstream, error) {
	locked, err := d.lockedUpstream(lock)
	if !errors.Is(err, ErrBaseNotFound) {
		return locked, err
	}
	name := upgradePolicy(d.Variant).Base
	if name == nil {
		return nil, fmt.Errorf("%w; set spec.upgrade.base to the upstream revision that the package was made from", err)
	}
	revisions, err := d.revisionsOfBase(lock)
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 {
		return nil, fmt.Errorf("%w: spec.upgrade.base names a revision of the package in the lock, %s in %s, which no repository has", ErrBaseNotFound, lock.Directory, lock.Repo)
	}
	within := revisions[0].Spec
	named, err := plan.ResolveUpstream(v1alpha1.Upstream{Repo: within.Repository, Package: within.PackageName, Revision: name}, revisions)
	if err != nil {
		return nil, fmt.Errorf("%w: spec.upgrade.base: %s", ErrBaseNotFound, err.Error())
	}
	return d.read(named)
}

// revisionsOfBase returns those of the package in the lock. spec.upstream stands in for it
// only if there is no lock, or the same package has moved to another repository.
func (d *derivation) revisionsOfBase(lock *kptfile.Lock) ([]porchapi.PackageRevision, error) {
	if lock != nil {
		if revisions, err := d.Upstreams.Revisions(*lock); err != nil || len(revisions) > 0 {
			return revisions, err
		}
	}
	wanted, err := d.Upstreams.Wanted(false)
	if err != nil {
		return nil, err
	}
	own := plan.SelfLock(wanted)
	if lock != nil && strings.Trim(lock.Directory, "/") != strings.Trim(own.Directory, "/") {
		return nil, nil
	}
	revisions, err := d.Upstreams.Revisions(own)
	if err == nil && len(revisions) == 0 {
		revisions = append(revisions, *wanted)
	}
	return revisions, err
}
