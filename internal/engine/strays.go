package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// ErrStray marks a failure to merge a Stray, which the open draft would therefore revert.
var ErrStray = errors.New("cannot merge")

// Stray is a person's work that reached the branch and that the highest revision lacks: a push
// straight to git, or a revision that the variant's own was published over.
type Stray struct {
	// Name is that of the branch head, or of the revision.
	Name string
	// id is the same for as long as the work is. A draft that has the work lists it in v1alpha1.MergedAnnotation.
	id string
	// base is what the work started from, or nil if that is not known.
	base, files krm.Files
}

type readFunc = func(*porchapi.PackageRevision) (krm.Files, error)

func newStray(revision *porchapi.PackageRevision, base, files krm.Files) Stray {
	// The files have their markers, so the same push onto another revision is other work.
	return Stray{revision.Name, revision.Name + "@" + (&derivation{}).digest(files, false), base, files}
}

// findStrays compares what was published with the highest revision. In the usual case it reads nothing.
func (r *Request) findStrays(revisions []porchapi.PackageRevision, seen plan.Package, read readFunc) error {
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
		r.compareWithHead(newStray(seen.Head, nil, head))
		return nil
	}
	latest, err := read(seen.Latest)
	if err != nil || sameContent(latest, head) {
		return err
	}
	if r.BranchDiffers = true; !plan.HeadIsOfDeletedRevision(r.Variant, revisions) {
		r.Strays = append(r.Strays, newStray(seen.Head, latest, head))
	}
	return nil
}

// compareWithHead is for a package that is only on its branch. Porch cannot show the head that a
// draft was copied from, so each draft notes it, and one that has moved since is merged with no base.
func (r *Request) compareWithHead(head Stray) {
	if r.Current.Draft && (r.Current.First || slices.ContainsFunc(mergedInto(r.Current.Files), func(id string) bool { return strings.HasPrefix(id, head.Name+"@") })) {
		r.Strays = append(r.Strays, head)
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
	stray := newStray(skipped, files[2], files[0])
	// Ours may have had the same work by another way. If the merge fails, Plan says why.
	if merged, err := stray.mergeInto(files[1]); err != nil || !sameContent(merged.Files, files[1]) {
		r.Strays = append(r.Strays, stray)
	}
	return nil
}

func sameContent(a, b krm.Files) bool {
	if maps.Equal(a, b) {
		return true
	}
	a, errA := withoutBookkeeping(a)
	b, errB := withoutBookkeeping(b)
	return errA == nil && errB == nil && same(a, b)
}

func (s Stray) mergeInto(files krm.Files) (upgrade.Result, error) {
	merged, err := upgrade.Rebase(s.base, s.files, files)
	if err != nil {
		return merged, fmt.Errorf("%w %s, which the highest revision lacks: %w", ErrStray, s.Name, err)
	}
	return merged, nil
}

// Unmerged returns the strays that publishing Current would revert, or leave reverted.
func (r *Request) Unmerged() []Stray {
	if len(r.Strays) == 0 || !r.Current.Draft {
		return r.Strays
	}
	merged := mergedInto(r.Current.Files)
	return slices.DeleteFunc(slices.Clone(r.Strays), func(s Stray) bool { return slices.Contains(merged, s.id) })
}

// mustPublish reports whether a new revision is needed even if it holds the same as the highest.
func (r *Request) mustPublish() bool { return r.BranchDiffers || len(r.Strays) > 0 }

// mergedIDs is the value of v1alpha1.MergedAnnotation for a draft that has every stray.
func (r *Request) mergedIDs() string {
	ids := []string{r.copiedHead}
	for _, stray := range r.Strays {
		ids = append(ids, stray.id)
	}
	return strings.TrimSpace(strings.Join(ids, " "))
}

// takeInStrays puts strays into a draft as if a person had edited it, so that later derivations keep them
// like any edit. The draft stays gated: the next step makes the variant's changes, and lifts the gate.
func (d *derivation) takeInStrays(current *stored, strays []Stray) (*Step, error) {
	a := &attempt{action: Update, files: current.Files, derivation: current.remembered()}
	a.derivation.Edits, a.derivation.Reworked = v1alpha1.EditsUnknown, true
	if !current.Draft {
		a.files = current.content
	}
	for _, stray := range strays {
		merged, err := stray.mergeInto(a.files)
		if err != nil {
			return nil, err
		}
		a.files, a.changes = merged.Files, append(a.changes, "merged "+stray.Name)
		for _, kept := range merged.Kept {
			a.notes = append(a.notes, "kept: "+kept)
		}
	}
	open, err := conflicts.Open(a.files)
	if err != nil {
		return nil, err
	}
	gated, err := Gated(a.files, v1alpha1.ReasonProgressing, "the variant has yet to make its changes to what it merged")
	if err != nil {
		return nil, err
	}
	return &Step{
		Action: Update, Files: gated, Lock: current.kptfile.Lock, Changes: a.changes, Conflicts: conflicts.Texts(open),
		Resources: d.Variant.Status.Resources, Interim: true, Merged: d.mergedIDs(), derivation: d, attempt: a,
	}, nil
}

func mergedInto(files krm.Files) []string {
	parsed, err := kptfile.Of(files)
	if err != nil {
		return nil // Plan reports it.
	}
	return strings.Fields(parsed.Annotations[v1alpha1.MergedAnnotation])
}
