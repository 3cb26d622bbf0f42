package variant

import (
	"context"
	"fmt"
	"maps"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/upgrade"
)

// draft is the wanted files of the current revision.
type draft struct {
	files krm.Files
	// changes says how they differ from the stored ones. Bookkeeping is not listed.
	changes []string
	// conflicts are the merge conflicts that wait for a person.
	conflicts []string
	// pending is true when the stored files have the gate that only our write removes.
	pending bool
}

func (d *draft) differs() bool {
	return len(d.changes) > 0 || d.pending
}

func (d *draft) editKptfile(edit func(text string) (string, error)) error {
	text, err := edit(d.files[krm.KptfileName])
	if err != nil {
		return invalidPackage(err)
	}
	d.files = d.files.Clone()
	d.files[krm.KptfileName] = text
	return nil
}

// derive works out the wanted files from the stored ones. It reads from Porch, and never writes.
func (p *pass) derive(ctx context.Context, stored *contents) (*draft, error) {
	d := &draft{files: stored.files(), pending: p.pkg.Open != nil && stored.isPending()}
	for _, phase := range []func(context.Context, *contents, *draft) error{
		p.settleConflicts, p.restoreContext, p.mergePublished, p.mergeUpstream, p.mutate,
	} {
		if err := phase(ctx, stored, d); err != nil {
			return nil, err
		}
	}
	if !d.pending {
		return d, nil
	}
	return d, d.editKptfile(func(text string) (string, error) {
		text, err := kptfile.RemoveGate(text, v1alpha1.PendingGate)
		if err != nil || !stored.isHeld() {
			return text, err
		}
		return kptfile.RemoveCondition(text, v1alpha1.PendingGate)
	})
}

func (p *pass) settleConflicts(_ context.Context, _ *contents, d *draft) error {
	if p.pkg.Open == nil {
		return nil
	}
	files, open, changed, err := upgrade.Settle(d.files)
	if err != nil {
		return invalidPackage(err)
	}
	d.conflicts = open
	if changed && p.pkg.Open.Spec.Lifecycle == porchapi.Draft {
		d.files, d.changes = files, append(d.changes, "dropped the conflicts that the render resolved")
	}
	return nil
}

// restoreContext is for a clone that has never been written: later, a missing key may be one that somebody removed.
func (p *pass) restoreContext(ctx context.Context, stored *contents, d *draft) error {
	if !d.pending || stored.isHeld() || plan.StartedFrom(p.pkg.Open) != "" || stored.kptfile.Lock == nil {
		return nil
	}
	source := p.upstream
	if source == nil || !stored.kptfile.Lock.Same(plan.SelfLock(source)) {
		var err error
		if source, err = p.lockedRevision(ctx, *stored.kptfile.Lock); err != nil {
			return err
		}
	}
	if source == nil {
		// The branch head that was cloned has moved on; its present defaults are the nearest.
		if err := p.resolveUpstream(ctx, true); err != nil {
			return err
		}
		source = p.upstream
	}
	upstream, err := p.filesOf(ctx, source)
	if err != nil {
		return err
	}
	files, changes, err := mutate.RestoreContext(d.files, upstream)
	d.files, d.changes = files, append(d.changes, changes...)
	return invalidPackage(err)
}

// mergePublished brings in a revision that was published after our draft began, which the draft would revert.
func (p *pass) mergePublished(ctx context.Context, _ *contents, d *draft) error {
	baseName, overtaken := p.pkg.Overtaken()
	if !overtaken {
		return nil
	}
	published, err := p.filesOf(ctx, p.pkg.Latest)
	if err != nil {
		return err
	}
	var base krm.Files
	for i := range p.revisions {
		if r := &p.revisions[i]; r.Name == baseName && plan.IsPublished(r) {
			if base, err = p.filesOf(ctx, r); err != nil {
				return err
			}
		}
	}
	merged, err := upgrade.Rebase(base, published, d.files)
	// By text, because a comment such as a setter's is a person's work too.
	if err != nil || maps.Equal(merged.Files, d.files) {
		return invalidPackage(err)
	}
	d.take(merged, "merged "+p.pkg.Latest.Name)
	return d.editKptfile(func(text string) (string, error) {
		return kptfile.SetAnnotation(text, v1alpha1.RebasedAnnotation, p.pkg.Open.Name+"/"+p.pkg.Latest.Name)
	})
}

func (d *draft) take(merged upgrade.Result, change string) {
	d.files, d.changes = merged.Files, append(d.changes, change)
	for _, conflict := range merged.Conflicts {
		d.changes = append(d.changes, "conflict in "+conflict.String())
	}
	d.changes = append(d.changes, merged.Kept...)
	for _, discarded := range merged.Discarded {
		d.changes = append(d.changes, "discarded "+discarded)
	}
}

// mutate applies the variant's changes. Those that the pipeline undoes are tried once, not on every pass.
func (p *pass) mutate(_ context.Context, stored *contents, d *draft) error {
	if stored.intact && !d.differs() {
		p.status.Overridden = ""
		return nil
	}
	apply := mutate.Apply
	if stored.ResourceVersion == p.rendered {
		apply = mutate.ApplyToParsed
	}
	mutated, err := apply(d.files, p.variant, p.sources)
	if err != nil {
		return invalidPackage(fmt.Errorf("%s: %w", stored.Name, err))
	}
	p.status.Resources = mutated.Resources
	switch {
	case d.differs():
		d.files, d.changes = mutated.WithBookkeeping, append(d.changes, mutated.Changes...)
	case len(mutated.Changes) == 0:
		p.status.Overridden = ""
	case stored.justWritten || p.status.Overridden == krm.DigestOfChange(d.files, mutated.Files):
		p.status.Overridden = krm.DigestOfChange(d.files, mutated.Files)
	default:
		d.files, d.changes = mutated.Files, mutated.Changes
	}
	return nil
}
