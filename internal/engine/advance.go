package engine

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// attempt is a package as a declaration wants it.
type attempt struct {
	version
	// clean is the same without the edits, and base the upstream of both. A package that is its own source has none.
	clean version
	base  *upstream
	// rendered is the content to be stored, if that is known yet.
	rendered krm.Files
	// sources are the edited files that cannot be worked out from rendered.
	sources krm.Files
	open    []record.Conflict

	// edited is true if it has edits, and reworked if it has some that only the draft has.
	edited, reworked bool
	// unchanged is true if the stored package is this one already.
	unchanged bool
	// plain is true if edits could not be told from what functions wrote.
	plain bool
	// overwrites is true if somebody's work in the stored package is not in this one.
	overwrites bool
	// overPublished is true if it was derived from the published package.
	overPublished bool

	action         Action
	mismatch       string
	changes, notes []string
}

// advance returns the clean package of a declaration, plus the edits of pkg.
func (d *derivation) advance(pkg *stored, want declaration) (*attempt, error) {
	if want.to == nil {
		a, err := d.onSameBase(pkg, want)
		if err != nil {
			return nil, err
		}
		return a, d.noteStaleEntries(pkg, a)
	}
	a, err := d.upgrade(pkg, want)
	if err != nil {
		return nil, fmt.Errorf("upgrading to %s: %w", want.to.name, err)
	}
	return a, nil
}

func (d *derivation) upgrade(pkg *stored, want declaration) (*attempt, error) {
	m, err := d.moveTo(want.to, pkg, want)
	if err != nil {
		return nil, err
	}
	if d.needsNoMerge(pkg, want.to) {
		return m.onto(want.applied)
	}
	base, err := d.base(pkg)
	switch {
	case err == nil:
		return d.fromBase(pkg, base, m)
	case !errors.Is(err, ErrBaseNotFound):
		return nil, err
	case want.strategy() == v1alpha1.ForceDeleteReplace:
		m.plain = true
		a, err := d.carry(pkg, m)
		if err == nil {
			a.plain = false
		}
		return a, err
	}
	// After a merge in git, the files may be ahead of their Kptfile, whose base the other branch has removed.
	if a, cleanErr := m.onto(want.applied); cleanErr == nil && d.InFolder && d.Renderer != nil && len(pkg.open) == 0 {
		if rendered, renderErr := d.render(a.version); renderErr == nil && d.differsOnlyInLock(pkg, rendered, want.to) {
			return a, nil
		}
	}
	return nil, err
}

func (d *derivation) differsOnlyInLock(pkg *stored, rendered krm.Files, to *upstream) bool {
	moved := pkg.content.Clone()
	return kptfile.EditIn(moved, func(text string) (string, error) { return kptfile.SetLock(text, to.lock) }) == nil && same(moved, rendered)
}

func (d *derivation) onSameBase(pkg *stored, want declaration) (*attempt, error) {
	if pkg.kptfile.Lock == nil {
		return d.asOwnSource(pkg, want, nil)
	}
	base, err := d.lockedBase(pkg)
	if err == nil && base.recovered != nil && !base.recovered.verified {
		err = fmt.Errorf("%w: it could only be read after its render", ErrBaseNotFound)
	}
	if errors.Is(err, ErrBaseNotFound) {
		return d.asOwnSource(pkg, want, err)
	}
	if err != nil {
		return nil, err
	}
	m, err := d.moveTo(base, pkg, want)
	if err != nil {
		return nil, err
	}
	if !d.needsNoMerge(pkg, base) {
		return d.fromBase(pkg, base, m)
	}
	a, err := m.onto(want.applied)
	if err != nil || pkg.record.Applied == nil || pkg.hasOtherFunctions(a.applied.Pipeline) {
		return a, err
	}
	if was, err := d.cloneAsWritten(base, pkg); err == nil {
		old, err := versionOf(was, *pkg.record.Applied)
		a.unchanged = err == nil && same(old.source, a.source)
	}
	return a, nil
}

// needsNoMerge reports whether a package is known to have nothing that the clean package of an upstream would lack.
func (d *derivation) needsNoMerge(pkg *stored, from *upstream) bool {
	return pkg.unedited() && from.recovered == nil && (!d.InFolder || !hasOwnLineEndings(pkg.Files, from.files))
}

// hasOwnLineEndings reports whether a file was saved with CRLF or a BOM that its upstream lacks.
func hasOwnLineEndings(stored, upstream krm.Files) bool {
	for name, text := range stored {
		theirs, found := upstream[name]
		if found && (strings.Contains(text, "\r\n") && !strings.Contains(theirs, "\r\n") || charset.Body(text) != text && charset.Body(theirs) == theirs) {
			return true
		}
	}
	return false
}

// moveTo starts the move of a package's edits onto the clean package of an upstream.
func (d *derivation) moveTo(to *upstream, pkg *stored, want declaration) (move, error) {
	cloned, err := d.cloneFor(to, pkg)
	if err != nil {
		return move{}, err
	}
	return d.moveOnto(cloned.files, to, pkg, want)
}

func (d *derivation) moveOnto(files krm.Files, base *upstream, pkg *stored, want declaration) (m move, err error) {
	m = move{declaration: want, open: pkg.open}
	if m.from.applied, m.doubts, err = d.lastApplied(pkg, files); err != nil {
		return m, err
	}
	earlier := m.from.applied
	m.onto = func(applied *mutate.Applied) (*attempt, error) {
		a, err := d.clean(files, applied, earlier)
		if err == nil {
			a.base, a.changes = base, nil
		}
		return a, err
	}
	return m, nil
}

// fromBase completes a move with the clean package that pkg was made from.
func (d *derivation) fromBase(pkg *stored, base *upstream, m move) (*attempt, error) {
	from, err := d.asWritten(pkg, base, m.from.applied)
	switch m.base = base; {
	case err != nil:
		// A base is history: broken YAML in it must not block the version that mends it.
		m.from.source, m.plain, m.holdBecause = base.files, true, "the base cannot be read: "+err.Error()
	case base.recovered != nil && !base.recovered.verified:
		m.from, m.plain, m.holdBecause = from, true, "the base could only be read after its render"
	default:
		m.from = from
	}
	a, err := d.carry(pkg, m)
	if err == nil && a.base.recovered != nil && a.base.recovered.erases && !a.unchanged && needsDefaults(m.from.applied, a.applied) {
		a.hold("Porch's clone of the base lacks the upstream's context keys")
	}
	return a, err
}

// asWritten returns the clean package that pkg was made from.
func (d *derivation) asWritten(pkg *stored, base *upstream, applied mutate.Applied) (version, error) {
	cloned, err := d.cloneAsWritten(base, pkg)
	if err != nil {
		return version{}, err
	}
	if pkg.record.Applied == nil && d.isDeployed(pkg) {
		applied = withErasedDefaults(applied, pkg.content, base.files)
	}
	return versionOf(cloned, applied)
}

// asOwnSource derives a package that has no lock, or whose base is gone. What its functions have written cannot be taken out.
func (d *derivation) asOwnSource(pkg *stored, want declaration, baseGone error) (*attempt, error) {
	applied, _, err := d.lastApplied(pkg, nil)
	if err != nil {
		return nil, err
	}
	undo := mutate.Applied{Variant: applied.Variant}
	if applied.Context != nil {
		undo.Context = &v1alpha1.PackageContext{RemoveKeys: slices.Collect(maps.Keys(applied.Context.Data))}
	}
	bare, err := withoutInjectionDigests(pkg.content)
	if err == nil {
		bare, err = d.withoutFormerNames(bare)
	}
	if err != nil {
		return nil, err
	}
	undone, err := undo.To(bare)
	if err != nil {
		return nil, err
	}
	m, err := d.moveOnto(undone.WithBookkeeping, nil, pkg, want)
	if err != nil {
		return nil, err
	}
	if !applied.Overlay.IsZero() {
		m.onto = d.ontoPatched(undone.WithBookkeeping, applied)
	}
	if m.from, err = unpatchedVersionOf(undone.WithBookkeeping, applied); err != nil {
		return nil, err
	}
	m.plain, m.doubts = true, nil
	a, err := d.carry(pkg, m)
	if err != nil || a.unchanged {
		return a, err
	}
	if a.edited = true; d.InFolder && pkg.Seen != nil && !pkg.untouched() && a.rendered != nil {
		// Any value may have been edited, and no earlier revision keeps it.
		lost := overwritten(pkg.content, a.rendered)
		a.notes, a.overwrites = append(a.notes, lost...), a.overwrites || len(lost) > 0
	}
	if baseGone != nil && (hasMutators(pkg.content) && !pkg.record.Unrendered || needsDefaults(applied, a.applied)) {
		a.hold(baseGone.Error())
	}
	return a, nil
}

// withoutInjectionDigests has the points of files filled afresh by the next injection.
func withoutInjectionDigests(files krm.Files) (krm.Files, error) {
	return document.Edit(files, v1alpha1.InjectedAnnotation, func(doc *document.Document) {
		if doc.Annotation(v1alpha1.InjectedAnnotation) != "" {
			yamlnode.Put(doc.Root(), nil, "metadata", "annotations", v1alpha1.DigestAnnotation)
		}
	})
}

// needsDefaults reports whether something has left the spec in whose place upstream may have a value.
func needsDefaults(was, is mutate.Applied) bool {
	return len(without(contextKeys(was.Context), contextKeys(is.Context))) > 0 || len(was.Injectors) > len(is.Injectors) ||
		len(was.Labels) > 0 && !reflect.DeepEqual(was.Labels, is.Labels)
}

// hold keeps a package that was merged plainly until a person has looked at it.
func (a *attempt) hold(because string) {
	const text = "the package was merged as it stands, so check it for what functions wrote before and for upstream's own values: "
	a.plain = true
	a.open = slices.DeleteFunc(slices.Clone(a.open), func(c record.Conflict) bool { return strings.HasPrefix(c.Text, text) })
	a.open = append(a.open, record.Conflict{Text: fmt.Sprintf("%s%.400s", text, because), Manual: true})
}
