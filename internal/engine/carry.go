package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// move takes a package's edits from the version that it was made from onto another.
type move struct {
	declaration
	from version
	// base is the upstream of from, if from is a clean package.
	base *upstream
	// onto returns the package without those edits: with the given changes, or with nil the variant's present ones.
	onto func(*mutate.Applied) (*attempt, error)
	// open are the conflicts that earlier moves of those edits have left.
	open []record.Conflict
	// holdBecause says why a plain merge needs a person, and doubts name what it may have overwritten unseen.
	holdBecause string
	doubts      []string
	// takesBack, if set, reports whether onto only takes back the change that made from. The edits then win, as they would have without it.
	takesBack func() bool
}

// carry makes a move. The edits go onto the unrendered package wherever they can, so that the pipeline runs once.
func (d *derivation) carry(pkg *stored, m move) (*attempt, error) {
	onto, err := m.onto(m.applied)
	if err != nil && m.applied == nil && !mutate.IsOfSource(err) {
		// The spec may need something that only the site has, such as a function's config or a context key.
		if provisional, provisionalErr := m.onto(&m.from.applied); provisionalErr == nil {
			onto, err = provisional, nil
		}
	}
	if err != nil {
		return nil, err
	}
	e, err := d.splitFor(pkg, &m, onto)
	if err != nil {
		return nil, err
	}
	a, err := d.mergeSources(pkg, m, onto, e.source)
	if err != nil {
		return nil, err
	}
	if m.applied == nil {
		if onto, a, err = d.withSitesInputs(pkg, m, onto, a, e.source); err != nil {
			return nil, err
		}
	}
	sameSource := same(a.source, e.source) && (pkg.record.Applied == nil || same(m.from.source, onto.source))
	edited := !same(onto.source, a.source) || e.edited != nil
	a.edited, a.reworked, a.plain = onto.edited || edited, edited, onto.plain || m.plain
	if d.Renderer != nil && (d.InFolder || edited && (!sameSource || e.edited != nil)) {
		if err := d.renderEdited(pkg, m, onto, a, e); err != nil {
			return nil, err
		}
	}
	a.unchanged = sameSource && (!d.InFolder || a.rendered == nil || same(a.rendered, pkg.content))
	if !a.unchanged && m.holdBecause != "" {
		a.hold(m.holdBecause)
	}
	for _, doubt := range m.doubts {
		a.raise(record.Conflict{Text: doubt, Manual: true})
	}
	a.unchanged = a.unchanged && slices.Equal(slices.Sorted(slices.Values(record.Texts(a.open))), slices.Sorted(slices.Values(record.Texts(pkg.open))))
	a.reworked = edited || slices.ContainsFunc(a.open, func(c record.Conflict) bool { return !hasConflict(onto.open, c) })
	return a, d.checkRecordable(pkg, onto, a)
}

// splitFor finds the edits for a move. Where the base does not render, it makes the move a plain one.
func (d *derivation) splitFor(pkg *stored, m *move, onto *attempt) (split, error) {
	if m.plain {
		return split{source: pkg.content}, nil
	}
	e, err := d.splitEdits(pkg, m.from, m.base, func(inputs krm.Files) (krm.Files, error) {
		if maps.Equal(m.from.source, onto.source) || !hasMutators(m.from.source) && !hasMutators(onto.source) {
			return nil, nil
		}
		next, err := d.mergeSources(pkg, *m, onto, inputs)
		if err != nil {
			return nil, nil // The merge of all the edits says why.
		}
		return d.render(next.version)
	})
	// This comes second only because the render has by now parsed the files that nobody edited.
	if d.InFolder && pkg.Seen != nil && !pkg.untouched() {
		if err := checkStillResources(m.from.source, pkg.content); err != nil {
			return split{}, err
		}
	}
	if !errors.Is(err, errNoBaseRender) {
		return e, err
	}
	switch {
	case !hasMutators(m.from.source) && !hasMutators(pkg.content):
	case d.Renderer == nil:
		m.plain = true
		d.note("merged as it stands, because rendering is turned off; the next build that renders works it out exactly")
	default:
		m.plain, m.holdBecause = true, err.Error()
	}
	return split{source: pkg.content}, nil
}

// withSitesInputs merges again if the site's inputs change what the variant applies, as a context key does that a template reads.
func (d *derivation) withSitesInputs(pkg *stored, m move, onto, a *attempt, edited krm.Files) (_, _ *attempt, _ error) {
	applied, err := d.resolve(a.source, onto.applied)
	if err == nil {
		applied, err = d.withGeneratedPoints(version{a.source, applied})
	}
	if err != nil || record.SameApplied(applied, onto.applied) {
		return onto, a, err
	}
	if onto, err = m.onto(&applied); err != nil {
		return nil, nil, err
	}
	a, err = d.mergeSources(pkg, m, onto, edited)
	return onto, a, err
}

// mergeSources returns onto with the edits that turned m.from into edited.
func (d *derivation) mergeSources(pkg *stored, m move, onto *attempt, edited krm.Files) (*attempt, error) {
	a := *onto
	a.rendered, a.sources, a.unchanged, a.open, a.notes = nil, nil, false, slices.Clone(onto.open), slices.Clone(onto.notes)
	if maps.Equal(edited, m.from.source) && len(m.open) == 0 {
		return &a, nil
	}
	local, putBack, err := d.withoutOverrides(pkg, m, onto, edited)
	if err != nil {
		return nil, err
	}
	base, local, remaining, err := record.Reopen(m.from.source, local, m.open)
	if err != nil {
		return nil, err
	}
	for _, c := range remaining {
		decided := m.policy.OnConflict == v1alpha1.ConflictUpstream || m.policy.OnConflict == v1alpha1.ConflictLocal && !c.IsOverwritten(pkg.content)
		if c.NeedsPerson() || !decided {
			a.raise(c)
		}
	}
	request := merge.Request{Base: base, Upstream: onto.source, Local: local}
	if err := withOwnPoints(&request, m, onto.applied); err != nil {
		return nil, err
	}
	if a.source, err = d.merge(pkg, m, &a, request); err != nil {
		return nil, err
	}
	var overridden []string
	if a.source, overridden, err = enforce(a.source, a.applied); err != nil {
		return nil, err
	}
	for _, change := range slices.Compact(slices.Sorted(slices.Values(append(putBack, overridden...)))) {
		a.notes, a.overwrites = append(a.notes, "put back what the spec sets: "+change), true
	}
	return &a, nil
}

// withoutOverrides takes out the hand changes to what the spec sets, which are no edits, and names them.
func (d *derivation) withoutOverrides(pkg *stored, m move, onto *attempt, edited krm.Files) (_ krm.Files, putBack []string, err error) {
	if edited, err = d.withoutFormerNames(edited); err != nil {
		return nil, nil, err
	}
	local, putBack, err := enforce(edited, m.from.applied)
	if err != nil || len(putBack) == 0 || pkg.record.Applied == nil || m.plain && pkg.untouched() {
		return local, nil, err
	}
	// A person who has made the very change that the spec now makes loses nothing.
	if now, err := onto.applied.PutBack(edited); err == nil && len(now.Changes) == 0 {
		putBack = nil
	}
	return local, putBack, nil
}

// withOwnPoints gives a merge the old and the new data of the injection points in files that only the site has.
func withOwnPoints(r *merge.Request, m move, now mutate.Applied) error {
	own := withFilesOf(nil, r.Local, func(name string) bool {
		return r.Base[name] == "" && r.Upstream[name] == "" && strings.Contains(r.Local[name], v1alpha1.InjectedAnnotation)
	})
	if len(own) == 0 || r.Base == nil || m.strategy() != v1alpha1.ResourceMerge {
		return nil
	}
	empty, err := withoutInjectionDigests(r.Local)
	if err != nil {
		return err
	}
	was, wasErr := m.from.applied.Inject(empty)
	is, isErr := now.Inject(empty)
	isOwn := func(name string) bool { return own[name] != "" }
	r.Base, r.Upstream = withFilesOf(r.Base, was.WithBookkeeping, isOwn), withFilesOf(r.Upstream, is.WithBookkeeping, isOwn)
	return errors.Join(wasErr, isErr)
}

// merge runs the three-way merge, and adds what it reports to a.
func (d *derivation) merge(pkg *stored, m move, a *attempt, request merge.Request) (krm.Files, error) {
	if maps.Equal(request.Base, request.Upstream) && m.to == nil {
		return request.Local, nil
	}
	takesBack := m.takesBack != nil && m.takesBack()
	request.Strategy, request.Stored, request.LocalWins = m.strategy(), pkg.content, takesBack || m.policy.OnConflict == v1alpha1.ConflictLocal
	merged, err := merge.Upgrade(request)
	if err != nil || len(merged.Conflicts)+len(merged.Kept)+len(merged.Discarded)+len(merged.Renamed) == 0 {
		return merged.Files, err
	}
	// People know a resource by the name that the render gave it.
	named := strings.NewReplacer(merge.Renames(merged.Files, pkg.content)...)
	if d.onConflicts != nil && len(merged.Conflicts) > 0 {
		d.onConflicts(conflictedMerge{request: request, result: merged, applied: a.applied, named: named})
	}
	for _, kept := range merged.Kept {
		a.notes = append(a.notes, "kept: "+named.Replace(kept))
	}
	for _, renamed := range merged.Renamed {
		a.notes = append(a.notes, "the edits follow a rename: "+renamed)
	}
	for _, discarded := range merged.Discarded {
		a.notes = append(a.notes, "discarded: "+named.Replace(discarded))
	}
	for _, c := range merged.Conflicts {
		conflict := record.NewConflict(c)
		switch conflict.Text = named.Replace(conflict.Text); {
		case takesBack:
		case m.policy.OnConflict == v1alpha1.ConflictReview:
			a.raise(conflict)
		default:
			a.notes = append(a.notes, "decided by upgrade.onConflict: "+conflict.Text)
		}
	}
	a.overwrites = a.overwrites || len(merged.Discarded) > 0 || len(merged.Conflicts) > 0 && !request.LocalWins
	return merged.Files, nil
}

// raise opens a conflict, in place of any other about the same value.
func (a *attempt) raise(c record.Conflict) {
	a.open = append(slices.DeleteFunc(slices.Clone(a.open), c.SamePlace), c)
}

// checkRecordable refuses to overwrite a value that only a draft in Porch has, and that its conflict cannot hold.
func (d *derivation) checkRecordable(pkg *stored, onto, a *attempt) error {
	raised := slices.DeleteFunc(slices.Clone(a.open), func(c record.Conflict) bool {
		return c.Manual || hasConflict(onto.open, c) || hasConflict(pkg.open, c)
	})
	if lost, found := record.FirstPartial(raised); found && pkg.Draft && !d.InFolder {
		return fmt.Errorf("%w that only the draft has, and a conflict would overwrite one that cannot be recorded (%s); "+
			"publish the draft first, or set spec.upgrade.onConflict", ErrLocalChanges, lost.Text)
	}
	return nil
}

func hasConflict(conflicts []record.Conflict, c record.Conflict) bool {
	return slices.ContainsFunc(conflicts, func(other record.Conflict) bool { return other.Text == c.Text })
}

func (d *derivation) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}
