package fleet

import (
	"context"
	"io/fs"
	"maps"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/localrepo"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/plan"
)

// target is a variant's package as a store has it.
type target struct {
	// current is nil when there is no package yet.
	current    *localrepo.Package
	deployment bool
	// record is nil unless a build made the package.
	record *record
	// takenOver is set while the controller leaves the package on the base that it was found on.
	takenOver bool
}

// draft is a package on its way from what it is to what its variant wants.
type draft struct {
	files krm.Files
	modes map[string]fs.FileMode
	from  release
	renderState

	action           Action
	conflicts, notes []string
}

func (d *draft) note(prefix string, texts ...string) {
	for _, text := range texts {
		d.notes = append(d.notes, prefix+text)
	}
}

// derivation is the scope of deriving one package.
type derivation struct {
	*runner
	*job
	draft *draft
}

// derive takes the steps that the controller and Porch take between them, and writes nothing.
func (r *runner) derive(ctx context.Context, j *job, t *target) (*draft, error) {
	from, err := j.upstream.load()
	if err != nil {
		return nil, err
	}
	d := derivation{r, j, &draft{from: from}}
	if t.current == nil {
		err = d.create(ctx, t)
	} else {
		err = d.maintain(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	return d.draft, d.draft.noteGates()
}

func (d derivation) maintain(ctx context.Context, t *target) error {
	current, err := withoutRecord(t.current)
	if err != nil {
		return err
	}
	d.draft.files, d.draft.modes, d.draft.action = current.Files, current.Modes, Unchanged
	if t.record != nil {
		d.draft.renderState = t.record.renderState
		if err := d.takeOver(t.record.Variant); err != nil {
			return err
		}
	}
	parsed, err := kptfile.Parse(current.Files[krm.KptfileName])
	if err != nil {
		return krm.InFile(d.path+"/"+krm.KptfileName, err)
	}
	if d.staysOn(parsed.Lock, t) {
		return d.update(ctx)
	}
	return d.upgrade(ctx, current, parsed.Lock)
}

// staysOn reports whether the package keeps its base. Unlike the controller, which stays on the
// commit that it took from a branch head, it follows files as they stand.
func (d derivation) staysOn(lock *kptfile.Lock, t *target) bool {
	spec := d.variant.Spec
	switch {
	case lock == nil && (spec.Upgrade == nil || spec.Upgrade.Base == nil):
		d.draft.note("not upgraded: ", "the Kptfile has no upstreamLock; name the revision that it was made from in spec.upgrade.base")
		return true
	case lock == nil:
		return false
	case d.follows != "":
		return lock.Same(d.draft.from.lock)
	}
	return (t.takenOver && plan.StockIgnoredRevision(*lock, *spec.Upstream)) || plan.UpToDate(*lock, d.upstream.revision, nil)
}

// takeOver removes the functions and resources of the variant that built the package before.
func (d derivation) takeOver(formerID string) error {
	former := &v1alpha1.PackageVariant{}
	if _, former.Name, _ = strings.Cut(formerID, "/"); former.Name == d.name() {
		return nil
	}
	former.Spec = v1alpha1.PackageVariantSpec{Upstream: d.variant.Spec.Upstream, Downstream: d.variant.Spec.Downstream, Injectors: d.variant.Spec.Injectors}
	released, err := mutate.Apply(d.draft.files, former, d.sources)
	if len(released.Changes) > 0 {
		d.draft.files, d.draft.action, d.draft.Unrendered = released.Files, Updated, true
	}
	return err
}

// update renders only on a change, because a pipeline need not be idempotent.
func (d derivation) update(ctx context.Context) error {
	applied, err := d.apply(d.draft.files)
	if err != nil {
		return err
	}
	changed := len(applied.Changes) > 0 && (d.draft.Undone == "" || d.draft.Undone != krm.DigestOfChange(d.draft.files, applied.Files))
	if changed || (d.draft.Unrendered && d.Renderer != nil) {
		d.draft.action = Updated
		if err := d.renderChanges(ctx, applied.WithBookkeeping); err != nil {
			return err
		}
	}
	return d.settle()
}

func (d derivation) apply(files krm.Files) (mutate.Result, error) {
	return mutate.Apply(files, d.variant.PackageVariant, d.sources)
}

func (d derivation) render(ctx context.Context, files krm.Files) (err error) {
	d.draft.files, d.draft.renderState = files, renderState{Unrendered: d.Renderer == nil}
	if d.Renderer != nil {
		d.draft.files, err = d.Renderer.Render(ctx, files)
	}
	return err
}

// renderChanges renders files that carry the variant's changes, and notes any that the pipeline
// reverts. The next run would otherwise make them, and render, again.
func (d derivation) renderChanges(ctx context.Context, files krm.Files) error {
	if err := d.render(ctx, files); err != nil || maps.Equal(files, d.draft.files) {
		return err
	}
	again, err := d.apply(d.draft.files)
	if err == nil && len(again.Changes) > 0 {
		d.draft.Undone = krm.DigestOfChange(d.draft.files, again.Files)
		d.draft.note("the package's pipeline reverts this: ", again.Changes...)
	}
	return err
}

// noteGates names the readiness gates that would keep the package from being published.
func (d *draft) noteGates() error {
	text := d.files[krm.KptfileName]
	if !strings.Contains(text, "readinessGates") {
		return nil
	}
	parsed, err := kptfile.Parse(text)
	if err != nil {
		return krm.InFile(krm.KptfileName, err)
	}
	for _, gate := range parsed.UnmetGates() {
		if gate != v1alpha1.MergeConflictGate {
			d.note("readiness gate not met: ", gate)
		}
	}
	return nil
}
