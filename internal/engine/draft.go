package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// overPublished derives a draft from the published package and from what people did to the draft,
// never from an earlier attempt of ours. Taking a change back so gives back the published package.
func (d *derivation) overPublished(draft *stored, to *upstream) (*attempt, error) {
	published, err := d.open(d.Published)
	if err != nil {
		return nil, err
	}
	draft, started, merged, err := d.takeInHotfix(draft, published)
	if err != nil {
		return nil, err
	}
	plain, err := d.inPlace(draft)
	if err != nil {
		return nil, err
	}
	outdated := to != nil || plain.action != Stay || started != published || draft.isPending() || d.mayHoldUnrenderedEdits(draft) || d.wantsLocalBack(draft)
	a := plain
	if outdated {
		if a, err = d.rederive(draft, started, published, to); errors.Is(err, ErrBaseNotFound) || errors.Is(err, errNoBaseRender) {
			a, err = d.fromDraftAlone(draft, started, published, to)
		}
	} else if needless, needlessErr := d.isNeedless(draft, published); needless || needlessErr != nil {
		a, err = &attempt{action: Revert, files: published.Files}, needlessErr
	}
	if err == nil && merged != nil && a.action != Revert {
		a.action, a.changes, a.notes = max(a.action, Update), slices.Concat(merged.changes, a.changes), slices.Concat(merged.notes, a.notes)
	}
	return a, err
}

// takeInHotfix deals with a revision that was published after the draft was opened. It returns the
// draft and the revision whose content that includes. Unless the two conflict, the draft is left to be derived again.
func (d *derivation) takeInHotfix(draft, published *stored) (_, started *stored, merged *attempt, err error) {
	if !d.Overtaken || (draft.isUnwritten() && draft.untouched()) {
		return draft, published, nil, nil
	}
	rebased, result, err := d.rebase(draft, published)
	switch {
	case err != nil:
		return nil, nil, nil, err
	// By text, because a comment such as a setter's is a person's work too.
	// A draft that has lost its start and is on another upstream is written all the same, or every check would render again.
	case maps.Equal(rebased.Files, draft.Files) && (d.StartedFrom != nil || sameLock(published.kptfile.Lock, draft.kptfile.Lock)):
		return draft, published, nil, nil
	}
	merged = &attempt{changes: []string{"merged the revision that was published meanwhile"}}
	// What a rollback took back conflicts with any draft, and is no edit.
	if (len(result.Conflicts) == 0 || d.Rollback != nil) && d.StartedFrom != nil {
		started, err = d.open(d.StartedFrom)
		return draft, started, merged, err
	}
	for _, kept := range result.Kept {
		merged.notes = append(merged.notes, "kept: "+kept)
	}
	return rebased, published, merged, nil
}

func (d *derivation) rebase(draft, published *stored) (*stored, upgrade.Result, error) {
	base, theirs := Package{}, published.Files
	if d.StartedFrom != nil {
		base = *d.StartedFrom
	} else if moved, err := d.onUpstreamOf(draft, published); err != nil {
		return nil, upgrade.Result{}, err
	} else if moved != nil {
		theirs = moved
	}
	result, err := upgrade.Rebase(base.Files, theirs, draft.Files)
	if err != nil {
		return nil, result, err
	}
	pkg := draft.Package
	pkg.Files = result.Files
	rebased, err := d.open(&pkg)
	return rebased, result, err
}

// onUpstreamOf returns the published package moved to a draft's upstream, or nil if that needs or allows no move.
// A merge with no base would otherwise put the old upstream's values under the draft's lock.
func (d *derivation) onUpstreamOf(draft, published *stored) (krm.Files, error) {
	if published.kptfile.Lock == nil || d.Renderer == nil {
		return nil, nil
	}
	target, err := d.upstreamOfDraft(published, draft)
	if target == nil || err != nil {
		return nil, ignoring(err, ErrBaseNotFound)
	}
	a, err := d.advance(published, target, merging(d.Variant))
	if err != nil || len(a.open) > 0 {
		return nil, ignoring(err, ErrBaseNotFound, ErrPipeline)
	}
	moved, err := d.render(a.files)
	return moved, ignoring(err, ErrPipeline)
}

// fromDraftAlone is for a draft whose earlier attempt cannot be made again.
func (d *derivation) fromDraftAlone(draft, started, published *stored, to *upstream) (a *attempt, err error) {
	if started != published {
		if draft, _, err = d.rebase(draft, published); err != nil {
			return nil, err
		}
	}
	if a, err = d.advance(draft, to, d.Variant); err == nil {
		a.derivation.Reworked = true
	}
	return a, err
}

// isNeedless reports whether a draft that nobody has worked on holds nothing that is still wanted.
func (d *derivation) isNeedless(draft, published *stored) (bool, error) {
	if d.mustPublish() || !draft.onlyOurs() || !sameLock(draft.kptfile.Lock, published.kptfile.Lock) {
		return false, nil
	}
	if len(draft.open) == 0 && same(published.content, draft.content) {
		return true, nil
	}
	a, err := d.inPlace(published)
	// What does not fit the published package may be why the draft exists.
	if err != nil && !isUnreadSource(err) {
		return false, nil
	}
	return err == nil && a.action == Stay, err
}

func sameLock(a, b *kptfile.Lock) bool { return a == b || (a != nil && b != nil && a.Same(*b)) }

// rederive derives the draft afresh from published, and carries over what people did to it since it was derived from started.
func (d *derivation) rederive(draft, started, published *stored, to *upstream) (*attempt, error) {
	target, err := d.targetOf(published, draft, to)
	if err != nil {
		return nil, err
	}
	a, err := d.advance(published, target, d.Variant)
	if err != nil && !draft.onlyOurs() && target == nil && !isUnreadSource(err) {
		// The spec may need a file that only the draft has.
		return nil, errors.Join(errNoBaseRender, err)
	}
	if err != nil {
		return nil, err
	}
	needsNothing := a.action == Stay
	a.derivation.Reworked = false
	if !draft.onlyOurs() {
		if a, err = d.withDraftWork(draft, started, a, to); err != nil {
			return nil, err
		}
	}
	switch {
	case needsNothing && !a.derivation.Reworked && len(a.open) == 0 && !d.mustPublish():
		a.action, a.files = Revert, published.Files
	case to != nil:
		a.action = Upgrade
	default:
		a.action = Update
	}
	return a, nil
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
	if stays, err := d.isUpToDate(published.kptfile.Lock, wanted); stays || err != nil {
		return nil, err
	}
	return to, nil
}

func (d *derivation) upstreamOfDraft(published, draft *stored) (*upstream, error) {
	if sameLock(published.kptfile.Lock, draft.kptfile.Lock) {
		return nil, nil
	}
	return d.lockedUpstream(draft.kptfile.Lock)
}

// withDraftWork makes our earlier attempt again, to tell what people did to it, and adds that to the new one.
func (d *derivation) withDraftWork(draft, started *stored, a *attempt, to *upstream) (*attempt, error) {
	earlier, err := d.earlierAttempt(draft, started)
	if err != nil {
		return nil, err
	}
	clean := *a
	if clean.files, err = withoutBookkeeping(a.files); err != nil {
		return nil, err
	}
	parsed, err := kptfile.Of(clean.files)
	if err != nil {
		return nil, err
	}
	if parsed.Lock == nil {
		return nil, ErrBaseNotFound
	}
	// A conflict that a person has reviewed is not raised again, and one that is the draft's own stays.
	among := func(records []conflicts.Record, r conflicts.Record) bool {
		return slices.ContainsFunc(records, func(other conflicts.Record) bool { return other.Text == r.Text })
	}
	clean.open = slices.DeleteFunc(slices.Clone(a.open), func(r conflicts.Record) bool { return among(earlier.open, r) && !among(draft.open, r) })
	clean.derivation.Reworked = len(clean.open) < len(a.open)
	for _, r := range draft.open {
		if !among(earlier.open, r) && !among(clean.open, r) {
			clean.open, clean.derivation.Reworked = append(clean.open, r), true
		}
	}
	variant := d.Variant
	if to == nil {
		variant = merging(variant)
	}
	// The earlier attempt holds the published package's edits already.
	own := *draft
	own.EditedSource = nil
	return d.carry(&own, earlier.files, nil, &clean, *parsed.Lock, variant)
}

func (d *derivation) earlierAttempt(draft, started *stored) (*attempt, error) {
	// A copy of a revision that has been deleted since may be on another upstream than started.
	if draft.isUnwritten() && sameLock(started.kptfile.Lock, draft.kptfile.Lock) {
		return &attempt{files: started.content}, nil
	}
	target, err := d.upstreamOfDraft(started, draft)
	if err != nil {
		return nil, err
	}
	variant := d.Variant
	if len(draft.open) > 0 {
		variant = withPolicy(variant, func(policy *v1alpha1.Upgrade) { policy.OnConflict = v1alpha1.ConflictReview })
	}
	earlier, err := d.advance(started, target, variant)
	if errors.Is(err, upgrade.ErrLocalChanges) || errors.Is(err, ErrPipeline) {
		return nil, fmt.Errorf("%w: %s", errNoBaseRender, err.Error())
	}
	if err != nil {
		return nil, err
	}
	if earlier.files, err = withoutBookkeeping(earlier.files); err == nil {
		earlier.files, err = d.withLeftovers(earlier.files, draft)
	}
	return earlier, err
}
