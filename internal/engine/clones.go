package engine

import (
	"cmp"
	"crypto/rand"
	"regexp"
	"strings"

	"github.com/pkgvar/pkgvar/internal/engine/clone"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Clones holds the part of a clean package that does not depend on the variant. Its zero value is ready to use.
type Clones struct {
	byOptions once.Map[clone.Options, cloned]
}

type cloned struct {
	files krm.Files
	// asPorch is true if Porch's clone task gives the same.
	asPorch bool
}

// anyName stands for the package's name in the clone that all plain names share. It is random, so that no upstream contains it.
var anyName = "package-" + rand.Text()

// plainName matches a name that YAML writes the same way wherever it stands, unless it looks like a number or a boolean.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9./-]*$`)

// get returns the clone of an upstream. Plain names share one clone, in which anyName is then replaced.
func (c *Clones) get(upstream krm.Files, options clone.Options) (cloned, error) {
	load := func(options clone.Options) (cloned, error) {
		return c.byOptions.Get(options, func() (cloned, error) { return cloneWithContexts(upstream, options) })
	}
	name, shared := options.Package, options
	if shared.Package = anyName; !plainName.MatchString(name) || yamledit.String(name).Style != 0 {
		return load(options)
	}
	result, err := load(shared)
	if err != nil {
		return load(options)
	}
	result.files = result.files.Clone()
	for _, file := range []string{krm.KptfileName, kpt.ContextFile} {
		if text, found := result.files[file]; found {
			result.files[file] = strings.ReplaceAll(text, anyName, name)
		}
	}
	return result, nil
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
	options := clone.Options{Package: name, Lock: from.lock, Deployment: deployment}
	if from.recovered != nil {
		return cloneWithContexts(from.files, options) // It is one variant's estimate.
	}
	return d.Clones.get(from.files, options)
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
