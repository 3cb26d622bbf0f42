package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Clones holds the part of a clean package that does not depend on the variant. Its zero value is ready to use.
type Clones struct {
	// Stamps, if set, is shared with the Clones of other package names.
	Stamps *upgrade.Stamps
	byKey  once.Map[cloneKey, clone]
}

type cloneKey struct {
	lock       kptfile.Lock
	deployment bool
}

type clone struct {
	files krm.Files
	// asPorch is true if Porch's clone task gives the same.
	asPorch bool
}

// cleanSource returns the clean package of an upstream before its render: cloned, with what the
// variant has left in pkg for good, and with the variant's changes. pkg is nil for a first revision.
func (d *derivation) cleanSource(from *upstream, pkg *stored) (*attempt, error) {
	cloned, err := d.cloneFor(from, pkg)
	if err != nil {
		return nil, err
	}
	mutated, err := mutate.Apply(cloned, d.Variant, d.Sources)
	if err != nil {
		return nil, err
	}
	a := &attempt{files: mutated.WithBookkeeping, changes: mutated.Changes, resources: mutated.Resources}
	a.derivation = v1alpha1.Derivation{Edits: v1alpha1.EditsNone, Replaced: d.replaced(pkg, cloned, a.files)}
	return a, nil
}

// baseSource is cleanSource for an upstream that today's spec may not have been written for.
// Changes that do not fit it are left out; the package's own inputs then stand in for them.
func (d *derivation) baseSource(from *upstream, pkg *stored) (krm.Files, error) {
	cloned, err := d.cloneFor(from, pkg)
	if err != nil {
		return nil, err
	}
	withoutFunctions := *d.Variant
	withoutFunctions.Spec.Pipeline = nil
	for _, variant := range []*v1alpha1.PackageVariant{d.Variant, &withoutFunctions} {
		mutated, err := mutate.Apply(cloned, variant, d.Sources)
		if err == nil || isUnreadSource(err) {
			return mutated.WithBookkeeping, err
		}
	}
	return cloned, nil
}

func (d *derivation) cloneFor(from *upstream, pkg *stored) (krm.Files, error) {
	cloned, err := d.clone(from, d.isDeployed(pkg))
	if err != nil || pkg == nil {
		return cloned.files, err
	}
	return d.withLeftovers(cloned.files, pkg)
}

// isDeployed reports whether a package has a context of its own. The repository tells only for a first revision:
// it may have changed since, and other tools clone without making one.
func (d *derivation) isDeployed(pkg *stored) bool {
	if pkg == nil {
		return d.Deployment
	}
	packagePath := yamlnode.Text(contextOf(pkg.Files), "data", kpt.ContextPathKey)
	return packagePath != "" && (d.Deployment || packagePath == d.Variant.Spec.Downstream.Package)
}

func (d *derivation) clone(from *upstream, deployment bool) (clone, error) {
	load := func() (clone, error) { return cloneWithContexts(from, d.cloneOptions(from, deployment)) }
	if d.Clones == nil {
		return load()
	}
	return d.Clones.byKey.Get(cloneKey{from.lock, deployment}, load)
}

func (d *derivation) cloneOptions(from *upstream, deployment bool) upgrade.CloneOptions {
	options := upgrade.CloneOptions{Package: d.Variant.Spec.Downstream.Package, Lock: from.lock, Deployment: deployment}
	if d.Clones != nil {
		options.Stamps = d.Clones.Stamps
	}
	return options
}

// cloneWithContexts is Porch's clone, less the upstream's bookkeeping and plus the contexts that it erases.
func cloneWithContexts(from *upstream, options upgrade.CloneOptions) (clone, error) {
	asPorch, err := upgrade.Clone(from.files, options)
	if err != nil {
		return clone{}, err
	}
	files, err := withoutBookkeeping(asPorch)
	if err != nil {
		return clone{}, err
	}
	// Porch's create replaces the markers, but not a gate.
	text, gateMarks := from.files[krm.KptfileName], []string{v1alpha1.MergeConflictGate, v1alpha1.PendingGate, v1alpha1.GatesAnnotation}
	c := clone{files: files, asPorch: !slices.ContainsFunc(gateMarks, func(mark string) bool { return strings.Contains(text, mark) })}
	if !options.Deployment {
		return c, nil
	}
	var restored []string
	if c.files, restored, err = mutate.RestoreContext(files, from.files); err != nil {
		return clone{}, err
	}
	needed := contextsThatSubpackagesRead(from.files)
	if c.asPorch = c.asPorch && len(restored)+len(needed) == 0; len(needed) == 0 {
		return c, nil
	}
	options.Deployment = false
	whole, err := upgrade.Clone(from.files, options)
	for _, name := range needed {
		c.files[name] = whole[name]
	}
	return c, err
}

// contextsThatSubpackagesRead returns the files with a subpackage's context that something else in it names.
// Any other stays deleted, as after Porch's clone: a function of the root that looks for the context would find two.
func contextsThatSubpackagesRead(files krm.Files) (needed []string) {
	for _, name := range files.Paths() {
		scope := kpt.Scope(files, name)
		if scope == "." || !slices.ContainsFunc(documentsNaming(files, name, kpt.ContextName), (*document.Document).IsContext) {
			continue
		}
		for other, text := range files {
			if other != name && kpt.IsYAML(other) && kpt.Scope(files, other) == scope &&
				(strings.Contains(text, path.Base(name)) || strings.Contains(text, kpt.ContextName)) {
				needed = append(needed, name)
				break
			}
		}
	}
	return needed
}

// documentsNaming parses a file only if it holds the text.
func documentsNaming(files krm.Files, name, text string) []*document.Document {
	if strings.Contains(files[name], text) {
		if file, ok := document.Parse(name, files[name]); ok {
			return file.Documents
		}
	}
	return nil
}
