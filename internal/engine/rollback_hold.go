package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// A rollback's fingerprint lists digests of what it took back, and holds while the variant wants any of them.
// There are three sorts of digest, because none always works. That of the files needs the upstream, which may be deleted.
// That of the record needs a record, which old packages lack. That of the spec misses a change to a source that is not pinned.
const fingerprintSeparator = "+"

func shortDigest(parts ...string) string { return digestOf(strings.Join(parts, " "), nil)[:12] }

func specFingerprint(spec v1alpha1.PackageVariantSpec, commit string) string {
	return shortDigest("spec", spec.FilesDigest(), commit)
}

// recordFingerprint digests the changes as a record stores them, which is without the values of Secrets.
func recordFingerprint(applied mutate.Applied, commit string) string {
	stored, _ := (&record.Record{Applied: &applied}).WriteTo(krm.Files{krm.KptfileName: "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: any\n"})
	return shortDigest("record", krm.Digest(stored), commit)
}

// filesFingerprint overlooks the lock, so that the same files in a later upstream revision are the same release.
func filesFingerprint(clean krm.Files) string {
	files := clean.Clone()
	// A Kptfile that cannot be edited keeps its lock, and the other fingerprints still hold.
	_ = kptfile.EditIn(files, func(text string) (string, error) {
		return kptfile.SetLock(text, kptfile.Lock{Repo: "any", Commit: "any"})
	})
	return shortDigest("files", krm.Digest(files))
}

// fingerprintsOf returns those of a package that is being taken back.
func (d *derivation) fingerprintsOf(pkg *stored) ([]string, error) {
	spec := d.Variant.Spec
	fingerprints := []string{specFingerprint(spec, "")}
	unpinned := func(ref v1alpha1.ObjectReference) bool { _, pinned := spec.Release.Pinned(ref); return !pinned }
	if pkg.record.Applied == nil || !slices.ContainsFunc(d.Variant.Status.Sources, unpinned) {
		fingerprints = append(fingerprints, specFingerprint(spec, pkg.commit()))
	}
	if pkg.record.Applied == nil {
		return fingerprints, nil
	}
	fingerprints = append(fingerprints, recordFingerprint(*pkg.record.Applied, pkg.commit()))
	base, err := d.shownBase(pkg)
	if err != nil {
		return fingerprints, ignoring(err, ErrBaseNotFound)
	}
	if clean, err := d.asWritten(pkg, base, *pkg.record.Applied); err == nil {
		fingerprints = append(fingerprints, filesFingerprint(clean.source))
	}
	return fingerprints, nil
}

// RollbackMessage says what a variant does while a rollback holds.
func RollbackMessage(r *v1alpha1.Rollback) string {
	return fmt.Sprintf("%s brought back the release of %s; the package stays so until the variant wants other files, or pkgvar resume is run", r.Name, r.Copied)
}

// isRolledBack reports whether the variant must leave the published package alone: because it still wants what
// that was rolled back from, or because its set holds its draft. It notes a rollback that has ended.
func (d *derivation) isRolledBack() (bool, error) {
	if last := d.Rollback; last != nil && !last.Ended {
		holds, err := d.wantsWhatWasTakenBack()
		if holds || err != nil {
			return holds, err
		}
		last.Ended = true
	}
	return d.Hold != "" && d.Current.Draft, nil
}

func (d *derivation) wantsWhatWasTakenBack() (bool, error) {
	if d.Variant.Annotations[v1alpha1.ResumeAnnotation] == d.Rollback.Name {
		return false, nil
	}
	takenBack := strings.Split(d.Rollback.Fingerprint, fingerprintSeparator)
	if len(takenBack) == 1 {
		// The rollback may have seen a newer upstream than a cache shows.
		current := func() (*porchapi.PackageRevision, error) { return d.Upstreams.Wanted(true) }
		fingerprint, err := rollback.SpecFingerprint(d.Variant.Spec, current, d.Upstreams.Read)
		return fingerprint == takenBack[0], err
	}
	holds, err := d.wantsAnyOf(takenBack)
	if errors.Is(err, plan.ErrUpstreamNotFound) && slices.Contains(takenBack, specFingerprint(d.Variant.Spec, "")) {
		return true, nil
	}
	return holds, err
}

func (d *derivation) wantsAnyOf(fingerprints []string) (bool, error) {
	published, err := d.open(cmp.Or(d.Published, d.Current))
	if err != nil {
		return false, err
	}
	to, err := d.upgradeFor(published)
	if err != nil {
		return false, err
	}
	commit := published.commit()
	if to != nil {
		commit = to.lock.Commit
	} else if current, err := d.hasVariantsChanges(published); current || err != nil {
		return false, err
	}
	if slices.Contains(fingerprints, specFingerprint(d.Variant.Spec, commit)) {
		return true, nil
	}
	notes := d.notes
	wanted, err := d.advance(published, declaration{to: to, policy: keepingEdits})
	if d.notes = notes; err != nil {
		return false, err
	}
	return slices.Contains(fingerprints, recordFingerprint(wanted.applied, commit)) || slices.Contains(fingerprints, filesFingerprint(wanted.clean.source)), nil
}

// underRollback leaves the published package alone. A draft goes or, if somebody has worked on it or it is the first, is gated.
func (d *derivation) underRollback(current *stored) (*Step, error) {
	a := &attempt{edited: true, reworked: true}
	step := &Step{Files: current.Files, Lock: current.kptfile.Lock, Resources: d.Variant.Status.Resources, RolledBack: true, derivation: d, attempt: a, current: current}
	reason, why := v1alpha1.ReasonHeld, d.Hold
	if d.Rollback != nil && !d.Rollback.Ended {
		reason, why = v1alpha1.ReasonRolledBack, "publishing it would undo "+d.Rollback.Name
	}
	var err error
	switch {
	case !current.Draft:
	case current.onlyOurs() && d.Published != nil:
		step.Action, step.Files = Revert, d.Published.Files
	case !current.isPending():
		a.edited, a.reworked = !current.unedited(), !current.onlyOurs()
		step.Action, step.Changes = Update, []string{"gated, because " + why}
		step.Files, err = record.Gated(current.Files, reason, why)
	}
	return step, err
}
