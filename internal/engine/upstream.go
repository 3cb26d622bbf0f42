package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/origin"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// upstream is a version of the upstream package, and the lock that a package gets from it.
type upstream struct {
	name  string
	lock  kptfile.Lock
	files krm.Files
	// recovered is nil if the files were read as they are.
	recovered *recovery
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
func (d *derivation) leaveAsFound(pkg *stored) string {
	spec, status, lock, found := d.Variant.Spec, &d.Variant.Status, pkg.kptfile.Lock, pkg.record.Found
	if status.Takeover != nil && pkg.record.Applied == nil {
		found = digestOfSpec(&status.Takeover.Upstream)
	}
	isNew := found == "" && status.Upstream == nil
	switch foundAsIs := found == digestOfSpec(spec.Upstream) || isNew && pkg.ByStock && !status.Adopted; {
	case lock != nil && foundAsIs && plan.StockIgnoredRevision(*lock, *spec.Upstream):
		return v1alpha1.ReasonLockedToBranchHead
	case lock != nil, upgradePolicy(d.Variant).Base != nil:
	case foundAsIs, isNew:
		return v1alpha1.ReasonNoUpstreamLock
	}
	return ""
}

func digestOfSpec(upstream *v1alpha1.Upstream) string {
	spec, _ := json.Marshal(upstream) // its types cannot fail to encode
	return fmt.Sprintf("%.6x", sha256.Sum256(spec))
}

// lastTaken returns the revision that a package took its upstream from, as far as that is known.
func (d *derivation) lastTaken(pkg *stored) *v1alpha1.ResolvedUpstream {
	last := d.Variant.Status.Upstream
	if r := pkg.record; r.Upstream != "" && r.Lock == record.LockDigest(pkg.kptfile.Lock) && (last == nil || last.Commit != pkg.commit()) {
		return &v1alpha1.ResolvedUpstream{Name: r.Upstream, Commit: pkg.commit(), Digest: r.UpstreamDigest}
	}
	taken := *cmp.Or(last, &v1alpha1.ResolvedUpstream{})
	taken.Digest = cmp.Or(pkg.record.UpstreamDigest, taken.Digest)
	return &taken
}

// UpstreamDigest is status.upstream.digest. It covers the commit, so that it says nothing of another lock.
func UpstreamDigest(commit string, files krm.Files) string { return digestOf(commit, files) }

// isUpToDate reports whether a package needs nothing from wanted.
func (d *derivation) isUpToDate(pkg *stored, wanted *porchapi.PackageRevision) (bool, error) {
	spec, status, lock := d.Variant.Spec.Upstream, &d.Variant.Status, pkg.kptfile.Lock
	switch {
	case lock == nil || !origin.SamePath(*lock, wanted, status.ClonedFrom):
		return false, nil
	case lock.Commit == wanted.Commit():
		return true, nil
	case d.FollowsFiles || d.InFolder:
		return false, nil
	case spec.Track != v1alpha1.TrackHead && origin.Stays(*lock, wanted, d.lastTaken(pkg)):
		return true, nil
	case spec.Track == v1alpha1.TrackHead || spec.Commit != "":
		return d.hasSameFiles(pkg, wanted)
	}
	return false, nil
}

// hasSameFiles reports whether the commits since a lock's are known to have left the package alone.
func (d *derivation) hasSameFiles(pkg *stored, wanted *porchapi.PackageRevision) (bool, error) {
	to, err := d.readWanted(wanted)
	if err != nil {
		return false, err
	}
	if d.lastTaken(pkg).Digest == UpstreamDigest(pkg.commit(), to.files) {
		return true, nil
	}
	files, err := d.Upstreams.ReadLocked(*pkg.kptfile.Lock)
	return err == nil && maps.Equal(files, to.files), ignoring(err, ErrBaseNotFound)
}

// upgradeFor returns the upstream that a package must move to, or nil if it stays.
func (d *derivation) upgradeFor(pkg *stored) (*upstream, error) {
	var wanted *porchapi.PackageRevision
	for _, taking := range []bool{false, true} {
		var err error
		if wanted, err = d.Upstreams.Wanted(taking); err != nil {
			return nil, err
		}
		if stays, err := d.isUpToDate(pkg, wanted); stays || err != nil {
			return nil, err
		}
	}
	return d.readWanted(wanted)
}

func (d *derivation) wantedUpstream() (*upstream, error) {
	wanted, err := d.Upstreams.Wanted(true)
	if err != nil {
		return nil, err
	}
	return d.readWanted(wanted)
}

// readWanted looks for a pinned commit as for a base, since Porch lists no revision for it.
func (d *derivation) readWanted(wanted *porchapi.PackageRevision) (*upstream, error) {
	if d.Variant.Spec.Upstream.Commit == "" {
		return d.read(wanted)
	}
	lock := plan.SelfLock(wanted)
	files, err := d.Upstreams.ReadLocked(lock)
	if errors.Is(err, ErrBaseNotFound) && d.Cloner != nil {
		files, err = d.pinnedByAddress(lock)
	}
	if errors.Is(err, ErrBaseNotFound) {
		// As text, because what is missing is no base.
		err = fmt.Errorf("%w: spec.upstream.commit%s", plan.ErrUpstreamNotFound, strings.TrimPrefix(err.Error(), ErrBaseNotFound.Error()))
	}
	return &upstream{name: wanted.Name, lock: lock, files: files}, err
}

func (d *derivation) read(revision *porchapi.PackageRevision) (*upstream, error) {
	files, err := d.Upstreams.Read(revision)
	return &upstream{name: revision.Name, lock: plan.SelfLock(revision), files: files}, err
}
