package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ErrHotfix marks a failure to merge a Hotfix, which the open draft would therefore revert.
var ErrHotfix = errors.New("cannot merge")

// Hotfix is a person's work that reached the branch and that the highest revision lacks: a push
// straight to git, or a revision that the variant's own was published over.
type Hotfix struct {
	// Name is that of the branch head, or of the revision.
	Name string
	// id is the same for as long as the work is. A draft that has the work lists it in v1alpha1.MergedAnnotation.
	id string
	// base is what the work started from, or nil if that is not known.
	base, files krm.Files
}

type readFunc = func(*porchapi.PackageRevision) (krm.Files, error)

func newHotfix(revision *porchapi.PackageRevision, base, files krm.Files) Hotfix {
	// The files have their markers, so the same push onto another revision is other work.
	return Hotfix{revision.Name, revision.Name + "@" + (&derivation{}).digest(files, false), base, files}
}

// findHotfixes compares what was published with the highest revision. In the usual case it reads nothing.
func (r *Request) findHotfixes(revisions []porchapi.PackageRevision, seen plan.Package, read readFunc) error {
	if err := r.findSkipped(revisions, read); err != nil || plan.HeadHasNoNews(r.Variant, revisions) {
		return err
	}
	if seen.Head == nil {
		r.BranchDiffers = seen.Latest != nil
		return nil
	}
	head, err := read(seen.Head)
	if err != nil {
		return err
	}
	if seen.Latest == nil {
		r.compareWithHead(newHotfix(seen.Head, nil, head))
		return nil
	}
	latest, err := read(seen.Latest)
	if err != nil || sameContent(latest, head) {
		return err
	}
	if r.BranchDiffers = true; !plan.HeadIsOfDeletedRevision(r.Variant, revisions) {
		r.Hotfixes = append(r.Hotfixes, newHotfix(seen.Head, latest, head))
	}
	return nil
}

// compareWithHead is for a package that is only on its branch. Porch cannot show the head that a
// draft was copied from, so each draft notes it, and one that has moved since is merged with no base.
func (r *Request) compareWithHead(head Hotfix) {
	if r.Current.Draft && (r.Current.First || slices.ContainsFunc(mergedInto(r.Current.Files), func(id string) bool { return strings.HasPrefix(id, head.Name+"@") })) {
		r.Hotfixes = append(r.Hotfixes, head)
	} else {
		r.copiedHead = head.id
	}
}

func (r *Request) findSkipped(revisions []porchapi.PackageRevision, read readFunc) error {
	skipped, ours, base := plan.Skipped(revisions)
	// A rollback is nobody's work: merged in, the old values would stay for good as edits.
	if skipped == nil || rollback.Is(r.Variant, skipped) {
		return nil
	}
	var files [3]krm.Files
	for i, revision := range []*porchapi.PackageRevision{skipped, ours, base} {
		if revision != nil {
			var err error
			if files[i], err = read(revision); err != nil {
				return err
			}
		}
	}
	hotfix := newHotfix(skipped, files[2], files[0])
	// Ours may have had the same work by another way.
	if !hotfix.isIn(files[1]) {
		r.Hotfixes = append(r.Hotfixes, hotfix)
	}
	return nil
}

func sameContent(a, b krm.Files) bool {
	if maps.Equal(a, b) {
		return true
	}
	a, errA := record.Content(a)
	b, errB := record.Content(b)
	return errA == nil && errB == nil && same(a, b)
}

// isIn reports whether files have the work already.
func (h Hotfix) isIn(files krm.Files) bool {
	base, baseErr := record.Content(h.base)
	theirs, theirsErr := record.Content(h.files)
	ours, oursErr := record.Content(files)
	if baseErr != nil || theirsErr != nil || oursErr != nil {
		return false // Plan says why.
	}
	merged, err := merge.Rebase(base, theirs, ours)
	return err == nil && same(merged.Files, ours)
}

// Unmerged returns the hotfixes that publishing Current would revert, or leave reverted.
func (r *Request) Unmerged() []Hotfix {
	if len(r.Hotfixes) == 0 || !r.Current.Draft {
		return r.Hotfixes
	}
	merged := mergedInto(r.Current.Files)
	return slices.DeleteFunc(slices.Clone(r.Hotfixes), func(h Hotfix) bool { return slices.Contains(merged, h.id) })
}

// mustPublish reports whether a new revision is needed even if it holds the same as the highest.
func (r *Request) mustPublish() bool {
	return r.BranchDiffers || len(r.Hotfixes) > 0 || r.Published.hasCredentials()
}

// mergedIDs is the value of v1alpha1.MergedAnnotation for a draft that has every hotfix.
func (r *Request) mergedIDs() string {
	ids := []string{r.copiedHead}
	for _, hotfix := range r.Hotfixes {
		ids = append(ids, hotfix.id)
	}
	return strings.TrimSpace(strings.Join(ids, " "))
}

// takeInHotfixes puts hotfixes into a draft as if a person had edited it, so that they are kept like any edit.
func (d *derivation) takeInHotfixes(current *stored) (draft *stored, changes []string, err error) {
	draft = current
	for _, hotfix := range d.Unmerged() {
		var versions [2]*stored
		for i, files := range []krm.Files{hotfix.base, hotfix.files} {
			if files == nil {
				continue
			}
			if versions[i], err = d.open(&Package{Files: files}); err != nil {
				return nil, nil, err
			}
		}
		if draft, err = d.rebase(versions[0], versions[1], draft); err != nil {
			return nil, nil, err
		}
		changes = append(changes, "merged "+hotfix.Name)
	}
	return draft, changes, nil
}

// takeInPublished deals with a revision that was published after the draft was opened. It returns the
// draft and the revision whose content that includes. Unless the two conflict, the draft is left to be derived again.
func (d *derivation) takeInPublished(draft, published *stored) (_, started *stored, changes []string, err error) {
	if !d.Overtaken || (draft.isUnwritten() && draft.untouched()) {
		return draft, published, nil, nil
	}
	theirs, notes := published, d.notes
	if d.StartedFrom != nil {
		started, err = d.open(d.StartedFrom)
	} else {
		theirs, err = d.onUpstreamOf(draft, published)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	rebased, err := d.rebase(started, theirs, draft)
	changes = []string{"merged the revision that was published meanwhile"}
	switch {
	case err != nil:
		return nil, nil, nil, err
	// By text, because a comment such as a setter's is a person's work too.
	// A draft that has lost its start and is on another upstream is written all the same, or every check would render again.
	case maps.Equal(rebased.content, draft.content) && len(rebased.open) == len(draft.open) && (started != nil || sameLock(published.kptfile.Lock, draft.kptfile.Lock)):
		d.notes = notes
		return draft, published, nil, nil
	// What a rollback took back, or another upstream brought, conflicts with any draft and is no edit.
	case started != nil && (len(rebased.open) == len(draft.open) || d.Rollback != nil || !sameLock(started.kptfile.Lock, published.kptfile.Lock)):
		overtaken := *draft
		d.notes, overtaken.Unfinished = notes, true
		return &overtaken, started, changes, nil
	}
	return rebased, published, changes, nil
}

// rebase returns the draft with what turned base, which may be nil, into theirs. Their value wins a conflict, which only a person settles.
func (d *derivation) rebase(base, theirs, draft *stored) (*stored, error) {
	base = cmp.Or(base, &stored{})
	merged, err := merge.Rebase(base.content, theirs.content, draft.content)
	// What another variant applied while it had the package is no hotfix.
	if other := theirs.record.Applied; err == nil && other != nil && other.Variant != d.Variant.Name && !variantsIn(draft.content)[other.Variant] {
		merged.Files, err = d.withoutVariants(merged.Files, other.Variant)
	}
	if err != nil {
		return nil, err
	}
	rebased := *draft
	if rebased.kptfile, err = kptfile.Of(merged.Files); err != nil {
		return nil, err
	}
	d.setContent(&rebased, merged.Files)
	if was, own := base.record, draft.record; was.Applied != nil && own.Applied != nil && was.Lock == own.Lock && record.SameApplied(*was.Applied, *own.Applied) {
		rebased.record = theirs.record
	}
	rebased.Draft, rebased.Unfinished, rebased.Seen, rebased.open = true, true, nil, slices.Clone(draft.open)
	for _, c := range merged.Conflicts {
		rebased.open = append(rebased.open, record.NewConflict(c))
	}
	for _, kept := range merged.Kept {
		d.note("kept: " + kept)
	}
	return &rebased, nil
}

// onUpstreamOf returns the published package moved to a draft's upstream, or as it is if that needs or allows no move.
// A merge with no base would otherwise put the old upstream's values under the draft's lock.
func (d *derivation) onUpstreamOf(draft, published *stored) (*stored, error) {
	if published.kptfile.Lock == nil || d.Renderer == nil {
		return published, nil
	}
	target, err := d.upstreamOfDraft(published, draft)
	if target == nil || err != nil {
		return published, ignoring(err, ErrBaseNotFound)
	}
	a, err := d.advance(published, declaration{to: target, policy: withDefaults(v1alpha1.Upgrade{OnConflict: upgradePolicy(d.Variant).OnConflict})})
	if err != nil || len(a.open) > 0 {
		return published, ignoring(err, ErrBaseNotFound, ErrPipeline)
	}
	moved, err := d.render(a.version)
	if err != nil {
		return published, ignoring(err, ErrPipeline)
	}
	return &stored{content: moved}, nil
}

func mergedInto(files krm.Files) []string {
	parsed, err := kptfile.Of(files)
	if err != nil {
		return nil // Plan reports it.
	}
	return strings.Fields(parsed.Annotations[v1alpha1.MergedAnnotation])
}
