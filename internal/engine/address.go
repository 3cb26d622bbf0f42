package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Cloner reaches the commits that no revision shows. All that it can get is a clone, after its render.
type Cloner interface {
	// Clone has Porch clone the package at a lock's commit, or with none at its ref, into the downstream repository.
	// The clone has a name that occurs in no package. An error matches ErrBaseNotFound if the package cannot be had.
	Clone(lock kptfile.Lock) (krm.Files, error)
}

// recovered is an upstream that was worked out from its rendered clone.
type recovered struct {
	upstream
	// verified is true if the files render to that clone. Otherwise they are the clone itself.
	verified bool
	// erases is true if the package is of a kind from which a clone erases something for good.
	erases bool
}

func (d *derivation) baseByAddress(lock kptfile.Lock) (*upstream, error) {
	base, err := d.recoverUpstream(lock)
	if err != nil {
		return nil, err
	}
	if note := "the base could only be read after its render, so what functions wrote may have been taken for edits"; !base.verified && !slices.Contains(d.notes, note) {
		d.notes = append(d.notes, note)
	}
	return &base.upstream, nil
}

// pinnedByAddress is stricter than baseByAddress, because every byte of a target is written.
func (d *derivation) pinnedByAddress(lock kptfile.Lock) (krm.Files, error) {
	const advice = "no revision shows it, and Porch's clone of it %s; tag the commit as <path>/<version>"
	pinned, err := d.recoverUpstream(lock)
	switch {
	case err != nil:
		return nil, err
	case pinned.erases:
		return nil, fmt.Errorf("%w: "+advice, ErrBaseNotFound, "would lack the package's readiness gates or context keys")
	case !pinned.verified:
		return nil, fmt.Errorf("%w: "+advice, ErrBaseNotFound, "has been rendered in a way that cannot be undone")
	}
	return pinned.files, nil
}

func (d *derivation) recoverUpstream(lock kptfile.Lock) (*recovered, error) {
	cloned, err := d.Cloner.Clone(lock)
	if err == nil {
		cloned, err = withoutBookkeeping(cloned)
	}
	if err != nil {
		return nil, err
	}
	parsed, err := kptfile.Of(cloned)
	if err != nil {
		return nil, err
	}
	if parsed.Lock == nil {
		return nil, fmt.Errorf("%w: Porch's clone of %s has no lock", ErrBaseNotFound, lock.Directory)
	}
	if lock.Commit == "" {
		lock = *parsed.Lock
	}
	r := &recovered{upstream: upstream{name: lock.Ref, lock: lock, files: cloned}}
	if err := d.unrenderClone(r, upgrade.CloneOptions{Package: parsed.Name, Lock: *parsed.Lock, Deployment: d.Deployment}); err != nil {
		return nil, err
	}
	for name, text := range r.files {
		r.files[name] = strings.ReplaceAll(text, parsed.Name, d.Variant.Spec.Downstream.Package)
	}
	return r, nil
}

// unrenderClone takes the pipeline's output out of a clone. Another version of the package, which can be read as it is,
// shows what that output is; the rest of what differs between the two renders is carried back to its source.
func (d *derivation) unrenderClone(r *recovered, options upgrade.CloneOptions) error {
	cloned := r.files
	guide, err := d.otherVersion(r.lock)
	if err != nil {
		return err
	}
	var source krm.Files
	if guide != nil {
		// A version that cannot be cloned is no guide.
		if source, err = upgrade.Clone(guide, options); err == nil {
			r.erases = cloneErases(source, guide, d.Deployment)
		}
	}
	if r.verified = !hasMutators(cloned); r.verified {
		return nil
	}
	candidates := []krm.Files{cloned}
	if source != nil {
		estimate, err := d.estimateSource(source, cloned)
		if err == nil {
			candidates = []krm.Files{estimate, cloned}
		} else if !errors.Is(err, ErrPipeline) {
			return err
		}
	}
	for _, candidate := range candidates {
		rendered, err := d.renderBare(candidate)
		if r.verified = err == nil && same(rendered, cloned); r.verified {
			r.files = candidate
			return nil
		}
		if err := ignoring(err, ErrPipeline); err != nil {
			return err
		}
	}
	return nil
}

func (d *derivation) estimateSource(guide, cloned krm.Files) (krm.Files, error) {
	guide, err := withoutBookkeeping(guide)
	if err != nil {
		return nil, err
	}
	rendered, err := d.renderBare(guide)
	if err != nil {
		return nil, err
	}
	return merge.Unrender(guide, rendered, cloned, merge.BesideOutput)
}

// renderBare renders files without the variant's changes, as Porch renders a clone.
func (d *derivation) renderBare(files krm.Files) (krm.Files, error) {
	rendered, err := d.renderOnce(files)
	if err != nil {
		return nil, err
	}
	return withoutBookkeeping(rendered)
}

// otherVersion returns the files of the newest published revision of a lock's package, or nil.
func (d *derivation) otherVersion(lock kptfile.Lock) (krm.Files, error) {
	revisions, err := d.Upstreams.Revisions(lock)
	if err == nil && len(revisions) == 0 {
		var wanted *porchapi.PackageRevision
		if wanted, err = d.Upstreams.Wanted(false); err == nil {
			revisions, err = d.Upstreams.Revisions(plan.SelfLock(wanted))
		}
	}
	var newest *porchapi.PackageRevision
	for i := range revisions {
		if r := &revisions[i]; plan.IsPublished(r) && (newest == nil || plan.IsBranchHead(r) || (!plan.IsBranchHead(newest) && r.Spec.Revision > newest.Spec.Revision)) {
			newest = r
		}
	}
	if err != nil || newest == nil {
		return nil, err
	}
	return d.Upstreams.Read(newest)
}

// cloneErases reports whether a gated clone of upstream lacks something: its own gates, or keys of its context.
func cloneErases(cloned, upstream krm.Files, deployment bool) bool {
	if parsed, err := kptfile.Of(upstream); err != nil || len(parsed.Gates) > 0 {
		return true
	}
	_, restored, err := mutate.RestoreContext(cloned, upstream)
	return deployment && (err != nil || len(restored)+len(contextsThatSubpackagesRead(upstream)) > 0)
}

func hasMutators(files krm.Files) bool {
	return slices.ContainsFunc(files.Paths(), func(name string) bool {
		return path.Base(name) == krm.KptfileName && strings.Contains(files[name], "mutators")
	})
}
