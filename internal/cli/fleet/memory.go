package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// memory is what one build must tell the next. The controller keeps the same in the variant's status and in older revisions.
type memory struct {
	// Derivation has no digest in format version 1.
	v1alpha1.Derivation
	// Unrendered is set by a change that was written with --no-render.
	Unrendered bool
	// Undone is the digest of a change by the variant that the package's own pipeline reverts.
	Undone string
	// Found is the digest of spec.upstream as it was when a package with no lock was found.
	Found string

	// The others are the digests of archives beside the bases, which stay for as long as a Kptfile names them.
	// Source has the edited files before their render, and Previous the package before an upgrade whose
	// conflicts are open. Saved are those in which a person's work was overwritten, and what Previous needs.
	Source, Previous string
	Saved            []string
}

// recall fills in the request for a package that is in its folder.
func (d *disk) recall(j *job, t *target) error {
	variant, known := *j.variant.PackageVariant, cmp.Or(t.record, &record{})
	variant.Status = v1alpha1.PackageVariantStatus{Overridden: known.Undone, Adopted: t.record == nil}
	if known.Found != "" {
		variant.Status.Takeover = &v1alpha1.Takeover{}
		if known.Found == upstreamDigest(j) {
			variant.Status.Takeover.Upstream = *variant.Spec.Upstream
		}
	}
	t.request.Variant = &variant
	_, t.request.FormerName, _ = strings.Cut(known.Variant, "/")
	var err error
	if t.request.Current, err = d.packageOf(j, t.current, known.memory); err != nil {
		return err
	}
	t.request.Current.Draft = true
	if open, err := conflicts.Open(t.current.Files); err != nil || len(open) == 0 || known.Previous == "" {
		return err
	}
	// Without the archive, which may not have been committed, the package is derived from itself alone.
	if t.previous, _ = d.repos.ReadBase(j.folder(), known.Previous); t.previous == nil {
		return nil
	}
	before, err := readRecord(t.previous.Files[krm.KptfileName], j.path)
	if err == nil {
		t.request.Published, err = d.packageOf(j, t.previous, cmp.Or(before, &record{}).memory)
	}
	return err
}

func (d *disk) packageOf(j *job, stored *folder.Package, known memory) (*engine.Package, error) {
	bare, err := withoutRecord(stored)
	if err != nil {
		return nil, krm.InFile(j.path+"/"+krm.KptfileName, err)
	}
	pkg := &engine.Package{Files: bare.Files, Unrendered: known.Unrendered}
	if known.Digest != "" {
		pkg.Derivation = &known.Derivation
	}
	if known.Source != "" {
		if source, err := d.repos.ReadBase(j.folder(), known.Source); err == nil {
			pkg.EditedSource = source.Files
		} else {
			known.Edits = v1alpha1.EditsUnknown
		}
	}
	return pkg, nil
}

// memorize returns what to remember of a derived package, and the archives that this names, by digest.
func memorize(j *job, t *target, wanted *derived) (memory, map[string]*folder.Package) {
	known, archives := cmp.Or(t.record, &record{}).memory, map[string]*folder.Package{}
	if wanted.Action == engine.Stay {
		known.Undone, known.Found = wanted.Overridden, foundAs(j, wanted)
		return known, archives
	}
	m := memory{Derivation: wanted.Derivation, Unrendered: wanted.Unrendered, Undone: wanted.Overridden, Found: foundAs(j, wanted)}
	keep := func(pkg *folder.Package) string {
		digest := pkg.Digest()
		archives[digest] = pkg
		return digest
	}
	if len(wanted.EditedSource) > 0 {
		m.Source = keep(&folder.Package{Files: wanted.EditedSource})
	}
	conflicted := len(wanted.Conflicts) > 0
	if wanted.Action == engine.Update || (t.previous != nil && conflicted) {
		m.Saved = slices.Clone(known.Saved)
	}
	if t.previous != nil && conflicted {
		m.Previous = known.Previous
	} else if conflicted && wanted.Action == engine.Upgrade {
		m.Previous = keep(t.current)
		m.Saved = append(m.Saved, known.Source, lockedDigest(t.current))
	}
	if wanted.Overwrites {
		saved := keep(t.current)
		m.Saved = append(m.Saved, saved)
		wanted.notes = append(wanted.notes, "the package as it was is in "+folder.BasePath(j.folder(), saved))
	}
	// Only a draft over a previous package is told from what people did to it.
	m.Reworked = m.Reworked && m.Previous != ""
	m.Saved = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(m.Saved))), func(digest string) bool { return digest == "" || digest == m.Previous })
	return m, archives
}

func lockedDigest(pkg *folder.Package) string {
	if parsed, err := kptfile.Of(pkg.Files); err == nil && parsed.Lock != nil && folder.IsDigest(parsed.Lock.Commit) {
		return parsed.Lock.Commit
	}
	return ""
}

func foundAs(j *job, wanted *derived) string {
	if wanted.Mismatch != v1alpha1.ReasonNoUpstreamLock {
		return ""
	}
	return upstreamDigest(j)
}

func upstreamDigest(j *job) string {
	spec, _ := json.Marshal(j.variant.Spec.Upstream) // its types cannot fail to encode
	return fmt.Sprintf("%.6x", sha256.Sum256(spec))
}
