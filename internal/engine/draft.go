package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// errNoEarlierAttempt means that what people did to a draft cannot be told from what the variant did.
var errNoEarlierAttempt = errors.New("the draft cannot be derived again")

// overPublished derives a draft from the published package and from what people did to the draft,
// never from an earlier attempt of ours. Taking a change back so gives back the published package.
func (d *derivation) overPublished(draft, published *stored, want declaration) (*attempt, error) {
	draft, started, changes, err := d.takeInPublished(draft, published)
	if err != nil {
		return nil, err
	}
	current, err := d.isCurrent(draft, want)
	if err != nil {
		return nil, err
	}
	if current {
		return d.keepOrRevert(draft, published)
	}
	a, err := d.rederive(draft, started, published, want)
	if errors.Is(err, errNoEarlierAttempt) {
		a, err = d.fromDraftAlone(draft, started, published, want)
	}
	if err != nil || a.action == Revert {
		return a, err
	}
	a.changes = append(changes, a.changes...)
	return a, d.decide(draft, a, want)
}

// keepOrRevert gives up a draft that nobody has worked on, and that holds nothing that is still wanted.
func (d *derivation) keepOrRevert(draft, published *stored) (*attempt, error) {
	a := &attempt{open: draft.open}
	if d.mustPublish() || !draft.onlyOurs() || !sameLock(draft.kptfile.Lock, published.kptfile.Lock) {
		return a, nil
	}
	needless, err := d.hasVariantsChanges(published)
	if needless {
		a.action = Revert
	}
	return a, err
}

// rederive derives the draft afresh from published, and carries over what people did to it since it was derived from started.
func (d *derivation) rederive(draft, started, published *stored, want declaration) (*attempt, error) {
	target, err := d.targetOf(published, draft, want.to)
	if errors.Is(err, ErrBaseNotFound) {
		return nil, errNoEarlierAttempt
	}
	if err != nil {
		return nil, err
	}
	var needsNothing bool
	if target == nil {
		if needsNothing, err = d.hasVariantsChanges(published); err != nil {
			return nil, err
		}
	}
	if needsNothing && draft.onlyOurs() && !d.mustPublish() {
		return &attempt{action: Revert}, nil
	}
	afresh := func(applied *mutate.Applied) (*attempt, error) {
		a, err := d.advance(published, declaration{to: target, applied: applied, policy: want.policy})
		if err == nil {
			needsNothing = needsNothing || target == nil && a.unchanged
			a.reworked, a.unchanged, a.overPublished = false, false, true
		}
		return a, err
	}
	var a *attempt
	if draft.onlyOurs() {
		a, err = d.overOurDraft(draft, want, afresh)
	} else {
		a, err = d.withDraftWork(draft, started, want, afresh, func() bool { return needsNothing })
	}
	switch {
	case errors.Is(err, ErrBaseNotFound):
		return nil, errNoEarlierAttempt
	case err == nil && needsNothing && !a.reworked && !d.mustPublish():
		a.action = Revert
	}
	return a, err
}

// overOurDraft replaces a draft that nobody has worked on.
func (d *derivation) overOurDraft(draft *stored, want declaration, afresh func(*mutate.Applied) (*attempt, error)) (*attempt, error) {
	a, err := afresh(nil)
	if err == nil && want.to == nil && draft.record.Applied != nil && !draft.Unfinished && !draft.isPending() {
		a.unchanged = record.SameApplied(a.applied, *draft.record.Applied) && slices.Equal(record.Texts(a.open), record.Texts(draft.open)) &&
			draft.record.Upgrade.OnConflict == cmp.Or(d.Variant.Spec.Upgrade, &v1alpha1.Upgrade{}).OnConflict
	}
	return a, err
}

// targetOf returns the upstream that published must move to for the draft, or nil if it stays.
// A draft that is up to date keeps the commit that it took, though a branch may have moved on.
func (d *derivation) targetOf(published, draft *stored, to *upstream) (*upstream, error) {
	if to == nil {
		return d.upstreamOfDraft(published, draft)
	}
	wanted, err := d.Upstreams.Wanted(false)
	if err != nil {
		return nil, err
	}
	if stays, err := d.isUpToDate(published, wanted); stays || err != nil {
		return nil, err
	}
	return to, nil
}

func (d *derivation) upstreamOfDraft(published, draft *stored) (*upstream, error) {
	if sameLock(published.kptfile.Lock, draft.kptfile.Lock) {
		return nil, nil
	}
	return d.shownBase(draft)
}

// withDraftWork makes our earlier attempt again, to tell what people did to it, and adds that to the new one.
func (d *derivation) withDraftWork(draft, started *stored, want declaration, afresh func(*mutate.Applied) (*attempt, error), takesBack func() bool) (*attempt, error) {
	if d.Renderer == nil && !draft.record.Unrendered && hasMutators(draft.content) {
		return nil, errNoEarlierAttempt
	}
	earlier, err := d.earlierAttempt(draft, started)
	if err != nil {
		return nil, err
	}
	// A conflict that a person has reviewed is not raised again. The value that they left is the site's latest.
	reviewed := slices.DeleteFunc(slices.Clone(earlier.open), func(c record.Conflict) bool { return hasConflict(draft.open, c) })
	m := move{declaration: want, from: earlier.version}
	m.open = slices.DeleteFunc(slices.Clone(draft.open), func(c record.Conflict) bool { return hasConflict(earlier.open, c) })
	var spared bool
	m.onto = func(applied *mutate.Applied) (*attempt, error) {
		a, err := afresh(applied)
		if err == nil {
			raised := len(a.open)
			a.open = slices.DeleteFunc(slices.Clone(a.open), func(c record.Conflict) bool { return slices.ContainsFunc(reviewed, c.SamePlace) })
			spared = len(a.open) < raised
		}
		return a, err
	}
	m.takesBack = takesBack
	a, err := d.carry(draft, m)
	if err == nil {
		a.reworked = a.reworked || spared
	}
	return a, err
}

// earlierAttempt derives started by the declaration that the draft records.
func (d *derivation) earlierAttempt(draft, started *stored) (*attempt, error) {
	target, err := d.upstreamOfDraft(started, draft)
	if err != nil {
		return nil, err
	}
	applied, _, err := d.lastApplied(draft, nil)
	if err != nil {
		return nil, err
	}
	was := declaration{to: target, applied: &applied, policy: withDefaults(draft.record.Upgrade), plain: draft.record.Plain && draft.record.Unrendered}
	if draft.record.Applied == nil {
		if was.policy = upgradePolicy(d.Variant); len(draft.open) > 0 {
			was.policy.OnConflict = v1alpha1.ConflictReview
		}
	}
	notes, renderer := d.notes, d.Renderer
	if was.plain {
		d.Renderer = nil
	}
	earlier, err := d.advance(started, was)
	d.notes, d.Renderer = notes, renderer
	if errors.Is(err, ErrLocalChanges) || errors.Is(err, ErrPipeline) || err == nil && earlier.plain && !draft.record.Plain && draft.isExact() && started.isExact() {
		return nil, errNoEarlierAttempt
	}
	return earlier, err
}

// fromDraftAlone is for a draft whose earlier attempt cannot be made again.
func (d *derivation) fromDraftAlone(draft, started, published *stored, want declaration) (a *attempt, err error) {
	if started != published {
		if draft, err = d.rebase(started, published, draft); err != nil {
			return nil, err
		}
	}
	if a, err = d.advance(draft, want); err == nil {
		a.reworked = true
	}
	return a, err
}
