package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// upgradePolicy returns spec.upgrade with its defaults.
func upgradePolicy(variant *v1alpha1.PackageVariant) v1alpha1.Upgrade {
	policy := *cmp.Or(variant.Spec.Upgrade, &v1alpha1.Upgrade{})
	policy.Strategy = cmp.Or(policy.Strategy, v1alpha1.ResourceMerge)
	policy.OnConflict = cmp.Or(policy.OnConflict, v1alpha1.ConflictReview)
	return policy
}

func withPolicy(variant *v1alpha1.PackageVariant, change func(*v1alpha1.Upgrade)) *v1alpha1.PackageVariant {
	changed, policy := *variant, upgradePolicy(variant)
	change(&policy)
	changed.Spec.Upgrade = &policy
	return &changed
}

// merging returns the variant for a change that is no upgrade, and so keeps edits whatever the strategy.
func merging(variant *v1alpha1.PackageVariant) *v1alpha1.PackageVariant {
	return withPolicy(variant, func(policy *v1alpha1.Upgrade) { policy.Strategy = v1alpha1.ResourceMerge })
}

// upgrade returns the clean package of the new upstream, plus the edits.
func (d *derivation) upgrade(pkg *stored, to *upstream, variant *v1alpha1.PackageVariant) (*attempt, error) {
	clean, cleanErr := d.cleanSource(to, pkg)
	if cleanErr == nil {
		clean.changes, clean.open = nil, pkg.open
		if pkg.unedited() && (!d.InFolder || !hasOwnLineEndings(pkg.Files, clean.files)) {
			return clean, nil
		}
	} else if pkg.unedited() || isUnreadSource(cleanErr) {
		return nil, cleanErr
	}
	base, err := d.base(pkg.kptfile.Lock)
	if errors.Is(err, ErrBaseNotFound) && upgradePolicy(variant).Strategy == v1alpha1.ForceDeleteReplace {
		return d.mergeRendered(pkg, &upstream{}, to, variant)
	}
	if err != nil {
		return nil, err
	}
	if cleanErr != nil {
		// The spec may need a file that only the site has, such as a function's config.
		clean = &attempt{open: pkg.open, derivation: v1alpha1.Derivation{Replaced: d.replaced(pkg, nil, nil)}}
		if clean.files, err = d.baseSource(to, pkg); err != nil {
			return nil, err
		}
	}
	old, err := d.baseSource(base, pkg)
	if isUnreadSource(err) {
		return nil, err
	}
	// A base is history: broken YAML in it, too, must not block the version that mends it.
	if err == nil {
		var a *attempt
		if a, err = d.carry(pkg, old, base, clean, to.lock, variant); !errors.Is(err, errNoBaseRender) {
			return a, err
		}
	}
	a, mergeErr := d.mergeRendered(pkg, base, to, variant)
	if mergeErr == nil {
		a.notes = append(a.notes, "what functions wrote may have been taken for edits, because "+err.Error())
	}
	return a, mergeErr
}

// hasOwnLineEndings reports whether a file was saved with CRLF or a BOM that its upstream lacks.
func hasOwnLineEndings(stored, clean krm.Files) bool {
	for name, text := range stored {
		for _, mark := range []string{"\r\n", "\ufeff"} {
			if theirs, found := clean[name]; found && strings.Contains(text, mark) && !strings.Contains(theirs, mark) {
				return true
			}
		}
	}
	return false
}

// mergeRendered merges the stored package as it is, where its edits cannot be told exactly.
func (d *derivation) mergeRendered(pkg *stored, base, to *upstream, variant *v1alpha1.PackageVariant) (*attempt, error) {
	local, err := d.withoutFormerNames(pkg.content)
	if err != nil {
		return nil, err
	}
	a := &attempt{open: pkg.open, derivation: v1alpha1.Derivation{Edits: v1alpha1.EditsUnknown, Replaced: d.replaced(pkg, nil, nil)}}
	a.files, err = d.merge(pkg, a, upgrade.Request{Base: base.files, Upstream: to.files, Local: local, Lock: to.lock, Variant: variant})
	return a, err
}

// carry moves the edits of pkg from old, the source that it was made from, onto the source in clean.
// base is the upstream of old, if it has one.
func (d *derivation) carry(pkg *stored, old krm.Files, base *upstream, clean *attempt, lock kptfile.Lock, variant *v1alpha1.PackageVariant) (*attempt, error) {
	if d.isEditedSinceBuild(pkg) {
		if err := checkStillResources(old, pkg.content); err != nil {
			return nil, err
		}
	}
	e, err := d.explain(pkg, old, base)
	if err != nil {
		return nil, err
	}
	if e.source, err = d.withoutFormerNames(e.source); err != nil {
		return nil, err
	}
	a := *clean
	a.inPlace, a.exact, a.exactOnly = false, nil, false
	request := upgrade.Request{Base: old, Upstream: clean.files, Local: e.source, Lock: lock, Variant: variant, Exact: true}
	if a.files, err = d.merge(pkg, &a, request); err != nil {
		return nil, err
	}
	edits := merge.Differences(clean.files, a.files)
	if len(edits) > 0 || e.edited != nil {
		a.derivation.Edits, a.derivation.Reworked = v1alpha1.EditsSome, true
		a.edits = append(slices.Clone(a.edits), editSet{clean.files, a.files})
		a.editedSource = filesWith(edits, a.files, clean.editedSource)
	}
	if clean.inPlace {
		a.editedSource = nil // These files have been rendered before, so they are no source.
	}
	a.derivation.Edits = cmp.Or(a.derivation.Edits, v1alpha1.EditsUnknown)
	if e.edited != nil {
		request.Base, request.Local = e.rendered, e.edited
		if err := d.carryOntoOutput(pkg, &a, request); err != nil {
			return nil, err
		}
	}
	if len(edits) > 0 {
		err = d.gateTwins(pkg, &a)
	}
	return &a, err
}

// carryOntoOutput merges the edits of what the pipeline writes into its new output, and puts them in the source.
// Whether they last is then up to the functions.
func (d *derivation) carryOntoOutput(pkg *stored, a *attempt, request upgrade.Request) (err error) {
	if request.Upstream, err = d.render(a.files); err != nil {
		return err
	}
	if a.exact, err = d.merge(pkg, a, request); err != nil {
		return err
	}
	a.edits = append(a.edits, editSet{request.Upstream, a.exact})
	source, err := merge.Unrender(a.files, request.Upstream, a.exact, merge.OverOutput)
	if err != nil {
		return err
	}
	rendered, err := d.render(source)
	// A function that generates whether or not its output is there would now make a second copy.
	if err == nil && len(merge.Twins(rendered)) <= len(merge.Twins(a.exact)) {
		a.files = source
	} else {
		a.exactOnly = err == nil
	}
	return err
}

// gateTwins holds a package in which an edit and the render together give something the name of something else.
func (d *derivation) gateTwins(pkg *stored, a *attempt) error {
	rendered, err := d.render(a.files)
	if err != nil {
		return err
	}
	known := merge.Twins(pkg.content)
	for _, twin := range merge.Twins(rendered) {
		if !slices.Contains(known, twin) {
			known = append(known, twin)
			a.open = append(a.open, conflicts.Record{Text: twin + ": there are two after the render; remove or rename one", Manual: true})
		}
	}
	return nil
}

// merge runs the three-way merge, adds what it reports to a, and returns the content.
func (d *derivation) merge(pkg *stored, a *attempt, request upgrade.Request) (krm.Files, error) {
	request.Sources, request.Rendered = d.Sources, pkg.content
	merged, err := upgrade.Upgrade(request)
	if err != nil {
		return nil, err
	}
	raised, err := conflicts.Open(merged.Files)
	if err != nil {
		return nil, err
	}
	// People know a resource by the name that the render gave it.
	named := strings.NewReplacer(merge.Renames(merged.Files, pkg.content)...)
	for i := range raised {
		raised[i].Text = named.Replace(raised[i].Text)
	}
	if lost, found := conflicts.FirstPartial(raised); found && pkg.Draft && !d.InFolder {
		return nil, fmt.Errorf("%w that only the draft has, and a conflict would overwrite one that cannot be recorded (%s); "+
			"publish the draft first, or set spec.upgrade.onConflict", upgrade.ErrLocalChanges, lost.Text)
	}
	a.open = append(slices.Clone(a.open), raised...)
	note := func(prefix, text string) { a.notes = append(slices.Clip(a.notes), prefix+named.Replace(text)) }
	for _, kept := range merged.Kept {
		note("kept: ", kept)
	}
	for _, discarded := range merged.Discarded {
		note("discarded: ", discarded)
	}
	policy := upgradePolicy(request.Variant).OnConflict
	for _, conflict := range merged.Conflicts {
		if policy != v1alpha1.ConflictReview {
			note("decided by upgrade.onConflict: ", conflict.String())
		}
	}
	a.overwrites = a.overwrites || len(merged.Discarded) > 0 || (len(merged.Conflicts) > 0 && policy != v1alpha1.ConflictLocal)
	return withoutBookkeeping(merged.Files)
}

// filesWith returns the files that have an edit, and those named in also.
func filesWith(edits []merge.Difference, files, also krm.Files) krm.Files {
	return withFilesOf(nil, files, func(name string) bool {
		_, named := also[name]
		return named || slices.ContainsFunc(edits, func(edit merge.Difference) bool { return edit.File == name })
	})
}
