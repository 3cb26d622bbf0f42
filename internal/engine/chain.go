package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// Link is one version of a package in a chain of variants, as its store has it.
type Link struct {
	// Path starts with the package's repository.
	Path  string
	Files krm.Files
	// Standing is the package as it is now, or nil. A base that a folder keeps lacks the record, which this may still have.
	Standing krm.Files
	// Variant is the one that writes the package, or nil. With Sources it only stands in for what a record lacks.
	Variant *v1alpha1.PackageVariant
	Sources mutate.Sources
	// Deployment and InFolder are as in Request.
	Deployment, InFolder bool
	// Base returns the package at a lock, or an error that matches ErrBaseNotFound. digest is its UpstreamDigest, or "".
	Base func(lock kptfile.Lock, digest string) (*Link, error)
}

// Layer names a Link for people.
type Layer struct {
	Package string `json:"package"`
	// Variant is "namespace/name", and empty for the first upstream.
	Variant string `json:"variant,omitempty"`
	// Ref and Commit are from the lock of the next layer.
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	// ImportedVersion is the release that the first upstream was imported from.
	ImportedVersion string `json:"importedVersion,omitempty"`
}

// chain is how a package came about, from its first upstream on.
type chain struct {
	trace  Tracer
	layers []Layer
	stages []stage
	notes  []string
}

// follow adds a link after those that it derives from. dependents are the layers that derive from it.
func (c *chain) follow(link *Link, layer Layer, dependents []Layer) error {
	r, lostRecord, err := c.open(link, layer)
	if err != nil {
		return fmt.Errorf("%s: %w", link.Path, err)
	}
	lock := r.pkg.kptfile.Lock
	// A catalog's package may have a lock from the day that somebody copied it.
	if r.pkg.record.Path == "" && (lock == nil || len(dependents) > 0 && link.Variant == nil && !lostRecord) {
		layer.ImportedVersion = r.pkg.kptfile.ImportedVersion()
		c.layers = []Layer{layer}
		c.stages = []stage{{Cause{Kind: ByUpstream, Package: layer.Package, Name: layer.Ref, Commit: layer.Commit}, r.pkg.content}}
		return nil
	}
	base, err := r.baseOf(link, slices.Contains(dependents, layer))
	switch {
	case errors.Is(err, ErrBaseNotFound):
		r.giveUp("its upstream, the variant, a function or an edit", "the upstream that it was made from cannot be read"+strings.TrimPrefix(err.Error(), ErrBaseNotFound.Error()))
	case err != nil:
		return err
	default:
		if err := c.follow(base, Layer{Package: base.Path, Ref: lock.Ref, Commit: lock.Commit}, append(dependents, layer)); err != nil {
			return err
		}
		if err := r.run(&upstream{name: lock.Ref, lock: *lock, files: base.Files}, link.Variant != nil && !lostRecord); err != nil {
			return fmt.Errorf("%s: %w", link.Path, err)
		}
	}
	c.layers, c.notes = append(c.layers, r.layer), append(c.notes, r.notes...)
	c.stages = slices.CompactFunc(append(c.stages, r.stages...), func(a, b stage) bool { return maps.Equal(a.files, b.files) })
	return nil
}

func (r *replay) baseOf(link *Link, isOwnDependent bool) (*Link, error) {
	switch {
	case r.pkg.kptfile.Lock == nil:
		return nil, fmt.Errorf("%w: the Kptfile has no upstreamLock", ErrBaseNotFound)
	case isOwnDependent:
		return nil, fmt.Errorf("%w: the locks form a cycle", ErrBaseNotFound)
	}
	return link.Base(*r.pkg.kptfile.Lock, r.lastTaken(r.pkg).Digest)
}

// open reads a link for its replay. lostRecord is true if the link has no record
// and its package has been built again since, so that the present record does not describe it.
func (c *chain) open(link *Link, layer Layer) (r *replay, lostRecord bool, err error) {
	repo, name, _ := strings.Cut(link.Path, "/")
	variant := cmp.Or(link.Variant, &v1alpha1.PackageVariant{Spec: v1alpha1.PackageVariantSpec{Downstream: &v1alpha1.Downstream{Repo: repo, Package: name}}})
	r = &replay{layer: layer, trace: c.trace, derivation: newDerivation(Request{
		Variant: variant, Sources: link.Sources, Renderer: c.trace, Deployment: link.Deployment, InFolder: link.InFolder, Owner: record.Owner{Path: link.Path},
	})}
	if r.pkg, err = r.open(&Package{Files: link.Files}); err != nil {
		return nil, false, err
	}
	if r.pkg.record.Path == "" && link.Standing != nil {
		// What cannot be read has no record to give.
		if now, err := r.open(&Package{Files: link.Standing}); err == nil && now.record.Path != "" {
			if lostRecord = r.pkg.digest != now.digest && r.pkg.digest != now.record.Digest; !lostRecord {
				r.pkg.record, r.pkg.Seen = now.record, now.Seen
			}
		}
	}
	for _, seen := range variant.Status.Seen {
		if seen.Digest == r.pkg.digest {
			r.pkg.Seen = &seen
		}
	}
	if r.layer.Variant = r.pkg.record.Variant; r.layer.Variant == "" && link.Variant != nil {
		r.layer.Variant = record.OwnerOf(variant).Variant
	}
	return r, lostRecord, nil
}
