package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ErrSameRelease means that a revision has the release that the package has already.
var ErrSameRelease = errors.New("it is the release that the package has")

// keepingEdits is how a rollback merges: nobody is there to settle a conflict, so the site's value stays and is reported.
var keepingEdits = v1alpha1.Upgrade{Strategy: v1alpha1.ResourceMerge, OnConflict: v1alpha1.ConflictLocal}

// Past is what a package has been since the revision whose release it goes back to.
type Past struct {
	Good *Package
	// Edits returns the revisions that people have published since, the oldest first.
	Edits func() ([]PublishedEdit, error)
}

// PublishedEdit is a person's revision, and the one before it.
type PublishedEdit struct{ Before, After krm.Files }

// WayBack is a published package with an earlier release in place of its own.
type WayBack struct {
	// Files are to be written, and Content is what their render must leave.
	Files, Content krm.Files
	// Rendered is true if Files have passed through the pipeline already, which must then leave them as they are.
	Rendered bool
	// Fingerprint identifies what is taken back.
	Fingerprint string
	// Notes say which edits are kept against the earlier release, or may be lost.
	Notes []string
}

// RollBack derives the highest revision by the lock and the record of an earlier one, so the site's edits stay.
// It reads no source. What an open draft holds is taken back too.
func RollBack(r Request, past Past) (*WayBack, error) {
	variant := *r.Variant
	variant.Spec.Upgrade = nil
	r.Variant, r.Sources, r.Cloner = &variant, noSources{}, nil
	d := newDerivation(r)
	highest, errHighest := d.open(cmp.Or(r.Published, r.Current))
	current, errCurrent := d.open(r.Current)
	good, errGood := d.open(past.Good)
	if err := cmp.Or(errHighest, errCurrent, errGood); err != nil {
		return nil, err
	}
	if sameRelease(good, highest) {
		return nil, ErrSameRelease
	}
	fingerprints, err := d.fingerprintsOf(highest)
	if err != nil {
		return nil, err
	}
	if current.Draft && !current.isUnwritten() {
		more, err := d.fingerprintsOf(current)
		if err != nil {
			return nil, err
		}
		fingerprints = append(fingerprints, more...)
	}
	if last := r.Rollback; last != nil && !last.Ended {
		fingerprints = append(fingerprints, strings.Split(last.Fingerprint, fingerprintSeparator)...)
	}
	way, err := d.deriveBack(highest, good)
	if errors.Is(err, ErrBaseNotFound) {
		way, err = replayEdits(highest, good, past)
	}
	if err != nil {
		return nil, err
	}
	way.Fingerprint = strings.Join(slices.Compact(slices.Sorted(slices.Values(fingerprints))), fingerprintSeparator)
	return way, nil
}

type noSources struct{}

func (noSources) Get(v1alpha1.ObjectReference) (*yaml.RNode, error) { return nil, nil }

func sameRelease(a, b *stored) bool {
	if a.record.Applied == nil || b.record.Applied == nil {
		return same(a.content, b.content)
	}
	return recordFingerprint(*a.record.Applied, a.commit()) == recordFingerprint(*b.record.Applied, b.commit())
}

// deriveBack fails with ErrBaseNotFound unless the records and the upstreams give the exact package.
func (d *derivation) deriveBack(highest, good *stored) (*WayBack, error) {
	if good.record.Applied == nil || highest.record.Applied == nil {
		return nil, ErrBaseNotFound
	}
	base, err := d.shownBase(good)
	if err != nil {
		return nil, err
	}
	want := declaration{applied: good.record.Applied, policy: keepingEdits}
	if !sameLock(good.kptfile.Lock, highest.kptfile.Lock) {
		want.to = base
	}
	a, err := d.advance(highest, want)
	if err != nil {
		return nil, err
	}
	way := &WayBack{Notes: slices.Concat(a.notes, record.Texts(a.open), d.notes)}
	if way.Files, err = d.withGenerated(a.version); err != nil {
		return nil, err
	}
	if way.Content = way.Files; hasMutators(way.Files) {
		if way.Content, err = d.renderOnce(way.Files); err != nil {
			return nil, err
		}
	}
	if record.HasPlaceholders(way.Files) {
		return nil, ErrBaseNotFound // The record lacks the values of a Secret that the pipeline has sealed.
	}
	written := good.record
	written.Owner, written.Sources, written.Plain = d.Owner, a.sources, a.plain
	way.Files, err = written.WriteTo(way.Files)
	return way, err
}

// replayEdits needs no upstream: it puts what people have published since onto the good revision as it is stored.
func replayEdits(highest, good *stored, past Past) (*WayBack, error) {
	edits, err := past.Edits()
	if err != nil {
		return nil, err
	}
	way := &WayBack{Content: good.content, Rendered: true}
	for _, edit := range edits {
		before, errBefore := record.Content(edit.Before)
		after, errAfter := record.Content(edit.After)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return nil, err
		}
		before, _ = kptfile.WithoutCredentials(before)
		after, _ = kptfile.WithoutCredentials(after)
		merged, err := merge.Rebase(before, after, way.Content)
		if err != nil {
			return nil, err
		}
		way.Content = merged.Files
		for _, conflict := range merged.Conflicts {
			way.Notes = append(way.Notes, "kept the site's value: "+record.NewConflict(conflict).Text)
		}
	}
	if !highest.unedited() {
		way.Notes = append(way.Notes, "an upstream or a record is missing, so only the edits that were published by themselves are kept; one that came with a release stays only in that revision")
	}
	if way.Files = way.Content; good.record.Path != "" {
		way.Files, err = good.record.WriteTo(way.Content)
	}
	return way, err
}

// CheckExactCopy fails if Porch's render has made a copy differ from its source. It overlooks
// the blank lines that every render adds to some folded strings, since no write could avoid them.
func CheckExactCopy(source, copied krm.Files) error {
	source, errSource := record.Content(source)
	copied, errCopy := record.Content(copied)
	if err := errors.Join(errSource, errCopy); err != nil {
		return err
	}
	lines := func(node *yaml.Node) []string {
		return strings.FieldsFunc(node.Value, func(c rune) bool { return c == '\n' })
	}
	for _, change := range merge.Differences(source, copied) {
		isFolded := change.Before != nil && change.After != nil && change.Before.Style == yaml.FoldedStyle
		if !isFolded || !slices.Equal(lines(change.Before), lines(change.After)) {
			return fmt.Errorf("the render that Porch gives every copy changes %s", change.File)
		}
	}
	return nil
}
