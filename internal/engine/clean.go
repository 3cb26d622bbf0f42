package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Clones holds the part of a clean package that does not depend on the variant. Its zero value is ready to use.
type Clones struct {
	// Stamps, if set, is shared with the Clones of other package names.
	Stamps    *clone.Stamps
	byOptions once.Map[clone.Options, cloned]
}

type cloned struct {
	files krm.Files
	// asPorch is true if Porch's clone task gives the same.
	asPorch bool
}

// clean returns the clean package of a clone, before its render. With no applied, it has the variant's
// present changes, and what earlier injected from sources that have gone since.
func (d *derivation) clean(files krm.Files, applied *mutate.Applied, earlier mutate.Applied) (*attempt, error) {
	return d.cleanBy(versionOf, files, applied, earlier)
}

func (d *derivation) cleanBy(apply func(krm.Files, mutate.Applied) (version, error), files krm.Files, applied *mutate.Applied, earlier mutate.Applied) (*attempt, error) {
	if applied != nil {
		v, err := apply(files, *applied)
		return &attempt{version: v, clean: v}, err
	}
	result, err := d.resolveOverlay(mutate.Apply(files, d.variantWithoutOverlay(), d.Sources))
	if err != nil {
		return nil, err
	}
	v := version{source: result.WithBookkeeping}
	if v.applied, err = d.withObjectsOf(result.Applied, earlier); err != nil {
		return nil, err
	}
	v.applied.Objects = slices.DeleteFunc(v.applied.Objects, func(o mutate.Object) bool { return !o.Gone && !slices.Contains(result.Applied.Objects, o) })
	if !v.applied.Overlay.IsZero() || slices.ContainsFunc(v.applied.Objects, func(o mutate.Object) bool { return o.Gone }) {
		if v, err = apply(files, v.applied); err != nil {
			return nil, err
		}
	}
	if !v.applied.Overlay.IsZero() {
		result.Changes = append(result.Changes, "applied the patches and images")
	}
	if v.applied, err = d.withGeneratedPoints(v); err != nil {
		return nil, err
	}
	return &attempt{version: v, clean: v, changes: result.Changes}, nil
}

// cloneAsWritten returns the clone that a package was made from.
func (d *derivation) cloneAsWritten(base *upstream, pkg *stored) (krm.Files, error) {
	c, err := d.clone(base, d.nameOf(pkg), d.isDeployed(pkg))
	return c.files, err
}

// cloneFor returns the clone that a package is to be made from. pkg is nil for a first revision.
func (d *derivation) cloneFor(from *upstream, pkg *stored) (cloned, error) {
	deployment := d.Deployment
	if d.Moved == nil && pkg != nil {
		deployment = d.isDeployed(pkg)
	}
	return d.clone(from, d.Variant.Spec.Downstream.Package, deployment)
}

func (d *derivation) nameOf(pkg *stored) string {
	return cmp.Or(pkg.record.Package, pkg.Name, d.Variant.Spec.Downstream.Package)
}

// isDeployed reports whether a package has a context of its own. The repository tells only for a first revision:
// it may have changed since, and other tools clone without making one.
func (d *derivation) isDeployed(pkg *stored) bool {
	packagePath := yamlnode.Text(clone.Context(pkg.content).Root(), "data", kpt.ContextPathKey)
	return packagePath != "" && (d.Deployment || packagePath == d.nameOf(pkg))
}

// clone is Porch's clone, less the upstream's bookkeeping and plus the contexts that it erases.
func (d *derivation) clone(from *upstream, name string, deployment bool) (cloned, error) {
	options := clone.Options{Package: name, Lock: from.lock, Deployment: deployment, Stamps: d.Clones.Stamps}
	load := func() (cloned, error) { return cloneWithContexts(from.files, options) }
	if from.recovered != nil {
		return load() // It is one variant's estimate.
	}
	return d.Clones.byOptions.Get(options, load)
}

func cloneWithContexts(upstream krm.Files, options clone.Options) (cloned, error) {
	files, err := cloneAsPorch(upstream, options)
	c := cloned{files: files, asPorch: !record.OutlastsClone(upstream)}
	if err != nil || !options.Deployment {
		return c, err
	}
	if c.files, err = clone.RestoreDefaults(files, upstream); err != nil {
		return c, err
	}
	needed := clone.SubpackageContexts(upstream)
	if c.asPorch = c.asPorch && len(clone.Defaults(upstream))+len(needed) == 0; len(needed) == 0 {
		return c, nil
	}
	options.Deployment = false
	whole, err := clone.AsPorch(upstream, options)
	for _, name := range needed {
		c.files[name] = whole[name]
	}
	return c, err
}

func cloneAsPorch(upstream krm.Files, options clone.Options) (krm.Files, error) {
	files, err := clone.AsPorch(upstream, options)
	if err != nil {
		return nil, err
	}
	return record.Content(files)
}

// kptfilesOf returns the Kptfiles of a package and its subpackages that can be read, by their folders.
func kptfilesOf(files krm.Files) map[string]*kptfile.Kptfile {
	parsed := map[string]*kptfile.Kptfile{}
	for name, text := range files {
		if path.Base(name) == krm.KptfileName && strings.Contains(text, "pipeline") {
			if k, err := kptfile.Parse(text); err == nil {
				parsed[path.Dir(name)] = k
			}
		}
	}
	return parsed
}

func hasMutators(files krm.Files) bool {
	for _, parsed := range kptfilesOf(files) {
		if len(parsed.Mutators) > 0 {
			return true
		}
	}
	return false
}
