package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// inPlace makes the variant's changes to the stored files, as Porch's own controller does.
// A change that the pipeline undoes is made once, and not on every pass.
func (d *derivation) inPlace(pkg *stored) (*attempt, error) {
	mutated, err := d.mutate(pkg.Files)
	if err != nil {
		return nil, err
	}
	a := &attempt{files: mutated.WithBookkeeping, inPlace: true, open: pkg.open, derivation: pkg.remembered(), resources: mutated.Resources, editedSource: pkg.EditedSource}
	switch overridden := d.Variant.Status.Overridden; {
	case len(mutated.Changes) == 0:
	case overridden != "" && overridden == krm.DigestOfChange(pkg.Files, mutated.Files):
		a.undone = mutated.Changes
	default:
		a.action, a.changes = Update, mutated.Changes
		a.derivation.Replaced = d.replaced(pkg, pkg.Files, a.files)
		a.notes, err = removedFunctions(pkg, a.files)
	}
	return a, err
}

// removedFunctions says whose output stays in the package although the function has gone.
func removedFunctions(pkg *stored, files krm.Files) ([]string, error) {
	if files[krm.KptfileName] == pkg.Files[krm.KptfileName] {
		return nil, nil
	}
	after, err := kptfile.Of(files)
	if err != nil {
		return nil, err
	}
	var notes []string
	remaining := after.Mutators
	for _, was := range pkg.kptfile.Mutators {
		if at := slices.IndexFunc(remaining, func(f v1alpha1.Function) bool { return program(f) == program(was) }); at >= 0 {
			remaining = slices.Delete(remaining, at, at+1)
		} else {
			notes = append(notes, fmt.Sprintf("the function %s is removed, but what it wrote stays in the package; it may go with the next upgrade", program(was)))
		}
	}
	return notes, nil
}

// mayHoldUnrenderedEdits reports whether the files may have changed since their last render. Porch renders every edit itself.
func (d *derivation) mayHoldUnrenderedEdits(pkg *stored) bool {
	return d.InFolder && d.Renderer != nil && (pkg.Unrendered || !pkg.untouched())
}

// renderEdits derives a package that was edited in its folder. The edits go onto its unrendered base,
// so that the pipeline runs once, and not on its own output.
func (d *derivation) renderEdits(pkg *stored) (*attempt, error) {
	plain, err := d.inPlace(pkg)
	if err != nil {
		return nil, err
	}
	switch {
	case pkg.Unrendered && (pkg.Derivation == nil || pkg.unedited()):
		plain.action = Update
		return plain, nil
	case pkg.Derivation == nil:
		return d.renderUnknown(pkg, plain)
	}
	a, err := d.onOwnBase(pkg)
	if errors.Is(err, ErrBaseNotFound) || errors.Is(err, errNoBaseRender) {
		plain.action, plain.edits, plain.derivation.Edits = Update, []editSet{{edited: plain.files}}, v1alpha1.EditsUnknown
		return plain, nil
	}
	if err != nil {
		return nil, err
	}
	a.changes, a.notes = append(plain.changes, a.changes...), append(plain.notes, a.notes...)
	return a, nil
}

func (d *derivation) onOwnBase(pkg *stored) (*attempt, error) {
	base, err := d.lockedUpstream(pkg.kptfile.Lock)
	if err != nil {
		return nil, err
	}
	clean, err := d.cleanSource(base, pkg)
	if err != nil {
		return nil, errors.Join(errNoBaseRender, err)
	}
	clean.changes, clean.open = nil, pkg.open
	a, err := d.carry(pkg, clean.files, base, clean, base.lock, merging(d.Variant))
	if err == nil {
		a.action = Update
	}
	return a, err
}

// renderUnknown looks for unrendered edits in a package that has no digest. It renders one only if
// a second render would change nothing more, so that the package of an earlier release stays as it is.
func (d *derivation) renderUnknown(pkg *stored, plain *attempt) (*attempt, error) {
	if plain.action != Stay {
		return plain, nil
	}
	once, err := d.render(pkg.content)
	if errors.Is(err, ErrPipeline) {
		plain.notes = append(plain.notes, "the package does not render as it stands: "+err.Error())
		return plain, nil
	}
	if err != nil || same(pkg.content, once) {
		return plain, err
	}
	if twice, err := d.render(once); err != nil || !same(once, twice) {
		return plain, ignoring(err, ErrPipeline)
	}
	a, err := d.onOwnBase(pkg)
	if err != nil || a.derivation.Edits == v1alpha1.EditsNone {
		return plain, ignoring(err, ErrBaseNotFound, errNoBaseRender)
	}
	return a, nil
}

// ignoring returns err unless it is one of those expected.
func ignoring(err error, expected ...error) error {
	if slices.ContainsFunc(expected, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return err
}

// program names what a function runs, with no registry or tag.
func program(f v1alpha1.Function) string {
	name, _, _ := strings.Cut(path.Base(f.Image+f.Exec), "@")
	name, _, _ = strings.Cut(name, ":")
	return name
}
