package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/secrets"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Patches and images, the overlay, are applied to the clean package only. Of any other files the engine just asks what they resolve to.

// variantWithoutOverlay returns what mutate.Apply may be given for a package that has been patched or rendered.
func (d *derivation) variantWithoutOverlay() *v1alpha1.PackageVariant {
	variant := *d.Variant
	variant.Spec.Patches, variant.Spec.Images = nil, nil
	return &variant
}

// resolveOverlay adds the overlay to what a result says is applied, and leaves its files alone.
func (d *derivation) resolveOverlay(result mutate.Result, err error) (mutate.Result, error) {
	if err != nil {
		return result, err
	}
	return result.WithOverlay(d.Variant, d.Sources)
}

// mutateStored is mutate for a package that has its overlay already.
func (d *derivation) mutateStored(content krm.Files) (mutate.Result, error) {
	bare := *d
	bare.Variant = d.variantWithoutOverlay()
	return d.resolveOverlay(bare.mutate(content))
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

// overlayNotes names the patched values that upstream has changed, and those that the pipeline overwrites.
func (d *derivation) overlayNotes(current *stored, a *attempt) (notes []string, err error) {
	if a.applied.Overlay.IsZero() || a.base == nil {
		return nil, nil
	}
	cloned, err := d.cloneFor(a.base, current)
	if err != nil {
		return nil, err
	}
	unpatched, err := unpatchedVersionOf(cloned.files, a.applied)
	if err != nil {
		return nil, err
	}
	patched := merge.Differences(unpatched.source, a.clean.source)
	texts := secrets.Of(unpatched.source, a.clean.source)
	for _, change := range d.masked(current, a, unpatched, patched) {
		edit, is := describe(change, texts), "removed it"
		if change.After != nil {
			is = "changed it to " + edit.Local
		}
		notes = append(notes, escape.Line(fmt.Sprintf("a patch or image masks upstream at %s: upstream %s", edit.Place(), is)))
	}
	if d.Renderer == nil || !hasMutators(a.clean.source) {
		return notes, nil
	}
	rendered, err := d.render(a.clean)
	if err != nil {
		return notes, ignoring(err, ErrPipeline)
	}
	for _, change := range merge.Differences(a.clean.source, rendered) {
		if change.Before != nil && overlapsAny(change, patched) {
			notes = append(notes, "the pipeline overwrites what a patch or image sets: "+escape.Line(describe(change, texts).Place()))
		}
	}
	return notes, nil
}

// masked returns the changes of an upgrade that the overlay keeps out of the package. A base that cannot be read tells of none.
func (d *derivation) masked(current *stored, a *attempt, unpatched version, patched []merge.Difference) []merge.Difference {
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
	var through []merge.Difference
	if old, err := versionOf(was, a.applied); err == nil {
		through = merge.Differences(old.source, a.clean.source)
	}
	return slices.DeleteFunc(merge.Differences(before.source, unpatched.source), func(change merge.Difference) bool {
		return !overlapsAny(change, patched) || overlapsAny(change, through)
	})
}

func overlapsAny(change merge.Difference, others []merge.Difference) bool {
	return slices.ContainsFunc(others, func(other merge.Difference) bool { return overlap(change, other) })
}
