package engine

import (
	"fmt"
	"strings"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Cloner reaches the commits that no revision shows. All that it can get is a clone, after its render.
type Cloner interface {
	// Clone has Porch clone the package at a lock's commit, or with none at its ref, into the downstream repository.
	// The clone has a name that occurs in no package. An error matches ErrBaseNotFound if the package cannot be had.
	Clone(lock kptfile.Lock) (krm.Files, error)
}

// recovery describes an upstream that was worked out from its rendered clone.
type recovery struct {
	// verified is true if the files render to that clone. Otherwise they are the clone itself.
	verified bool
	// erases is true if the package is of a kind from which a clone erases something for good.
	erases bool
}

// pinnedByAddress is stricter than byAddress, because every byte of a target is written.
func (d *derivation) pinnedByAddress(lock kptfile.Lock) (krm.Files, error) {
	const advice = "no revision shows it, and Porch's clone of it %s; tag the commit as <path>/<version>"
	pinned, err := d.byAddress(lock)
	switch {
	case err != nil:
		return nil, err
	case pinned.recovered.erases:
		return nil, fmt.Errorf("%w: "+advice, ErrBaseNotFound, "would lack the package's readiness gates or context keys")
	case !pinned.recovered.verified:
		return nil, fmt.Errorf("%w: "+advice, ErrBaseNotFound, "has been rendered in a way that cannot be undone")
	}
	return pinned.files, nil
}

func (d *derivation) byAddress(lock kptfile.Lock) (*upstream, error) {
	cloned, err := d.Cloner.Clone(lock)
	if err == nil {
		cloned, err = record.Content(cloned)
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
	r := &upstream{name: lock.Ref, lock: lock, files: cloned, recovered: &recovery{}}
	if err := d.unrenderClone(r, clone.Options{Package: parsed.Name, Lock: *parsed.Lock, Deployment: d.Deployment}); err != nil {
		return nil, err
	}
	for name, text := range r.files {
		r.files[name] = strings.ReplaceAll(text, parsed.Name, d.Variant.Spec.Downstream.Package)
	}
	return r, nil
}

// unrenderClone takes the pipeline's output out of a clone. Another version of the package, which can be read as it is,
// shows what that output is; the rest of what differs between the two renders is carried back to its source.
func (d *derivation) unrenderClone(r *upstream, options clone.Options) error {
	guide, err := d.otherVersion(r.lock)
	if err != nil {
		return err
	}
	candidates := []krm.Files{r.files}
	// A version that cannot be cloned is no guide.
	source, err := cloneAsPorch(guide, options)
	r.recovered.erases, r.recovered.verified = err == nil && clone.Erases(guide, d.Deployment), !hasMutators(r.files)
	if r.recovered.verified {
		return nil
	}
	if err == nil {
		rendered, err := d.renderOnce(source)
		if err == nil {
			source, err = merge.Unrender(source, rendered, r.files, merge.BesideOutput)
			candidates = []krm.Files{source, r.files}
		}
		if err := ignoring(err, ErrPipeline); err != nil {
			return err
		}
	}
	for _, candidate := range candidates {
		if rendered, err := d.renderOnce(candidate); err == nil && same(rendered, r.files) {
			r.files, r.recovered.verified = candidate.Clone(), true
			break
		} else if err := ignoring(err, ErrPipeline); err != nil {
			return err
		}
	}
	return nil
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
