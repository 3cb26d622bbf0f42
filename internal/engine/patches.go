package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// The overlay is a variant's patches and images. It is applied only to the clean package.
// For any other files the engine just fills in its variables, to record it.

// applyUnpatched makes the variant's changes apart from the overlay. The result's Applied has the overlay all the same.
func (d *derivation) applyUnpatched(files krm.Files) (mutate.Result, error) {
	variant := *d.Variant
	variant.Spec.Patches, variant.Spec.Images = nil, nil
	result, err := mutate.ApplyUnlisted(files, &variant, d.Sources)
	if err != nil {
		return result, err
	}
	return result.WithOverlay(d.Variant, d.Sources)
}

// unpatchedVersionOf is versionOf without applying the overlay.
func unpatchedVersionOf(files krm.Files, applied mutate.Applied) (version, error) {
	others := applied
	others.Overlay = mutate.Overlay{}
	v, err := versionOf(files, others)
	return version{v.source, applied}, err
}

// ontoPatched is move.onto for a package that is its own source and has an overlay in it, which cannot be taken out.
func (d *derivation) ontoPatched(files krm.Files, earlier mutate.Applied) func(*mutate.Applied) (*attempt, error) {
	return func(applied *mutate.Applied) (*attempt, error) {
		a, err := d.cleanBy(unpatchedVersionOf, files, applied, earlier)
		if err != nil {
			return nil, err
		}
		if !record.SameApplied(mutate.Applied{Overlay: a.applied.Overlay}, mutate.Applied{Overlay: earlier.Overlay}) {
			return nil, errors.New("spec.patches and spec.images cannot change without the upstream revision that the package was made from; restore it, or upgrade with force-delete-replace")
		}
		a.changes = nil
		return a, nil
	}
}

// overlayNotes names the patched values that upstream has changed, and those that the pipeline works on.
// overwritten are the places of those that it does not keep.
func (d *derivation) overlayNotes(current *stored, a *attempt) (notes, overwritten []string, err error) {
	if a.applied.Overlay.IsZero() || a.base == nil {
		return nil, nil, nil
	}
	cloned, err := d.cloneFor(a.base, current)
	if err != nil {
		return nil, nil, err
	}
	unpatched, err := unpatchedVersionOf(cloned.files, a.applied)
	if err != nil {
		return nil, nil, err
	}
	texts := sync.OnceValue(func() secrets.Texts { return secrets.Of(unpatched.source, a.clean.source) })
	for _, change := range d.masked(current, a, unpatched) {
		edit, is := describe(change, texts()), "removed it"
		if change.After != nil {
			is = "changed it to " + edit.Local
		}
		notes = append(notes, escape.Line(fmt.Sprintf("a patch or image masks upstream at %s: upstream %s", edit.Place(), is)))
	}
	lost, changed, err := d.lostPatches(unpatched, a.clean)
	for _, change := range changed {
		notes = append(notes, "the pipeline changes what a patch or image sets: "+escape.Line(describe(change, texts()).Place()))
	}
	for _, change := range lost {
		overwritten = append(overwritten, describe(change, texts()).Place())
	}
	return notes, overwritten, err
}

// lostPatches returns the patched values that the pipeline overwrites, and those that it only changes.
// It returns none for a version that does not render.
func (d *derivation) lostPatches(unpatched, patched version) (lost, changed []merge.Difference, _ error) {
	if d.Renderer == nil || !hasMutators(patched.source) {
		return nil, nil, nil
	}
	rendered, err := d.render(patched)
	if err != nil {
		return nil, nil, ignoring(err, ErrPipeline)
	}
	if lost, changed = lostInRender(unpatched.source, patched.source, rendered, nil, patched.source); len(lost) == 0 {
		return nil, changed, nil
	}
	// Only a second render tells a function that sets a value from one that adds to it.
	without, err := d.render(unpatched)
	if err != nil {
		return lost, changed, ignoring(err, ErrPipeline)
	}
	lost, changed = lostInRender(unpatched.source, patched.source, rendered, without, patched.source)
	return lost, changed, nil
}

// OverwrittenNotes names the patched values that the pipeline overwrites. They are among the Notes.
func (s *Step) OverwrittenNotes() (notes []string) {
	for _, place := range s.overwritten {
		notes = append(notes, "the pipeline overwrites what a patch or image sets: "+escape.Line(place))
	}
	return notes
}

// masked returns the changes of an upgrade that the overlay keeps out of the package. It returns none if the base cannot be read.
func (d *derivation) masked(current *stored, a *attempt, unpatched version) []merge.Difference {
	if current == nil || a.action != Upgrade {
		return nil
	}
	base, err := d.base(current)
	if err != nil {
		return nil
	}
	was, err := d.cloneAsWritten(base, current)
	if err != nil {
		return nil
	}
	before, err := unpatchedVersionOf(was, a.applied)
	if err != nil {
		return nil
	}
	// A new tag gets through an entry that only moves the registry.
	var through overlaps
	if old, err := versionOf(was, a.applied); err == nil {
		through = overlapsOf(merge.Differences(old.source, a.clean.source))
	}
	patched := overlapsOf(merge.Differences(unpatched.source, a.clean.source))
	return slices.DeleteFunc(merge.Differences(before.source, unpatched.source), func(change merge.Difference) bool {
		// An item that upstream has removed is still there if a patch names it, though the rest of it goes.
		return len(patched.with(change)) == 0 || slices.ContainsFunc(through.with(change), func(other merge.Difference) bool { return len(other.Path) <= len(change.Path) })
	})
}
