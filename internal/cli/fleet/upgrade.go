package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/localrepo"
	"github.com/pkgvar/pkgvar/pkg/plan"
	"github.com/pkgvar/pkgvar/pkg/upgrade"
)

func (d derivation) upgrade(ctx context.Context, current *localrepo.Package, lock *kptfile.Lock) error {
	base, err := d.base(ctx, lock)
	if err != nil {
		return err
	}
	from := d.draft.from
	merged, err := upgrade.Upgrade(upgrade.Request{
		Base: base.Files, Upstream: from.Files, Local: d.draft.files, Lock: from.lock,
		Variant: d.variant.PackageVariant, Sources: d.sources,
	})
	if err != nil {
		return err
	}
	d.draft.action, d.draft.modes = Upgraded, mergeModes(base, from.Package, current)
	d.draft.note("kept: ", merged.Kept...)
	d.draft.note("discarded: ", merged.Discarded...)
	if !merged.Gated {
		for _, conflict := range merged.Conflicts {
			d.draft.note("decided by upgrade.onConflict: ", conflict.String())
		}
	}
	if err := d.renderChanges(ctx, merged.Files); err != nil {
		return err
	}
	return d.settle()
}

// base returns the upstream that the package was made from, and never guesses it.
func (d derivation) base(ctx context.Context, lock *kptfile.Lock) (*localrepo.Package, error) {
	base, err := d.lockedBase(ctx, lock)
	if err == nil {
		return withoutRecord(base)
	}
	options := d.variant.Spec.Upgrade
	switch {
	case options != nil && options.Base != nil:
		return d.namedBase(ctx, options.Base)
	case options != nil && options.Strategy == v1alpha1.ForceDeleteReplace:
		return &localrepo.Package{}, nil
	}
	return nil, fmt.Errorf("cannot read the upstream that the package was made from: %w; name the revision to merge from in spec.upgrade.base", err)
}

func (d derivation) lockedBase(ctx context.Context, lock *kptfile.Lock) (*localrepo.Package, error) {
	if lock == nil {
		return nil, errors.New("its Kptfile has no upstreamLock")
	}
	read := func() (*localrepo.Package, error) { return d.store.readBase(ctx, d.job, *lock) }
	if localrepo.IsDigest(lock.Commit) {
		return read() // Each repository keeps its own.
	}
	return d.upstream.bases.Get(*lock, read)
}

func (d derivation) namedBase(ctx context.Context, name *v1alpha1.Revision) (*localrepo.Package, error) {
	at := d.upstreamRef()
	revisions, err := d.store.revisions(ctx, at)
	if err != nil {
		return nil, err
	}
	revision, err := plan.ResolveUpstream(v1alpha1.Upstream{Repo: at.Repo, Package: at.Package, Revision: name}, revisions)
	if err != nil {
		return nil, fmt.Errorf("spec.upgrade.base: %w", err)
	}
	base, err := d.store.read(ctx, at, revision)
	if err != nil {
		return nil, fmt.Errorf("spec.upgrade.base: %w", err)
	}
	return withoutRecord(base)
}

// mergeModes keeps local permissions, unless upstream changed whether a file is executable.
func mergeModes(base, upstream, local *localrepo.Package) map[string]fs.FileMode {
	modes := map[string]fs.FileMode{}
	maps.Copy(modes, local.Modes)
	for path, mode := range upstream.Modes {
		_, isLocal := local.Files[path]
		if _, inBase := base.Files[path]; !isLocal || (inBase && base.Executable(path) != upstream.Executable(path)) {
			modes[path] = mode
		}
	}
	return modes
}

// settle finds the conflicts that still wait for a person.
func (d derivation) settle() error {
	if !strings.Contains(d.draft.files[krm.KptfileName], v1alpha1.MergeConflictGate) {
		return nil
	}
	files, open, changed, err := upgrade.Settle(d.draft.files)
	if changed {
		d.draft.files = files
		if d.draft.action == Unchanged {
			d.draft.action = Updated
		}
	}
	d.draft.conflicts = open
	return err
}
