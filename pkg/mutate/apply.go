// Package mutate applies a PackageVariant's changes to a package in memory. It does no I/O.
package mutate

import (
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Result is a package with a variant's changes.
type Result struct {
	// Files is the wanted package. It is the input itself when Changes is empty.
	Files krm.Files
	// Changes says, for people, what differs. Bookkeeping alone is not a change.
	Changes []string
	// WithBookkeeping is Files with current digests, gates and wording even when Changes is empty.
	// It is for a caller that writes the package anyway.
	WithBookkeeping krm.Files
	// Resources counts, per kind, what the templates produce and how many of those the input
	// already had. Apply the variant to the rendered package to learn what the render kept.
	Resources []v1alpha1.ResourceCount
	// Applied is what Apply made of the spec, its sources and the package's context.
	Applied Applied
}

// Apply returns files with the variant's changes, and never modifies its arguments.
// Errors from sources are wrapped, and so is ErrMissingSource. Any other error is the user's to fix.
func Apply(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	return apply(files, variant, sources, (*mutation).list)
}

// ApplyUnlisted is Apply for a caller that renders the package, and only then lists its resources in its kustomization.
func ApplyUnlisted(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	return apply(files, variant, sources, (*mutation).unlist)
}

func apply(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources, last func(*mutation) error) (Result, error) {
	spec := variant.Spec
	m := &mutation{variant: variant, sources: sources, inPlace: true}
	m.applied = Applied{Variant: variant.Name, Context: spec.PackageContext, Pipeline: spec.Pipeline, Injectors: spec.Injectors, Overlay: Overlay{Images: spec.Images}}
	m.applied.Kustomization = spec.KustomizationPolicy == v1alpha1.KustomizationGenerate
	// Each step sees the earlier ones: templates read the context, labels reach templated
	// Namespaces, and a function's configPath may name a templated file.
	return m.run(files, m.inject, m.editContext, m.expandTemplates, m.addResources, m.readLayers, m.labelNamespaces, m.checkConfigPaths, m.editPipeline,
		m.expandPatches, m.overlay, m.checkSettled, m.keepKustomization, func() error { return last(m) })
}

// mutation is the state that the steps of one run share.
type mutation struct {
	*editor
	applied  Applied
	products []*product
	counts   []v1alpha1.ResourceCount
	// firstIDs are the identities that resources had before any patch.
	firstIDs map[*resource]resid.ResId
	// listOf has the List of each resource that is an item of one.
	listOf map[*resource]*resource
	// inPlace is true if the files may be the result of an earlier run.
	inPlace bool
	// rehearsing is true for a trial of the next run in place, which collects in spent what no longer applies.
	rehearsing bool
	spent      []string
	// variant and sources are set only for Apply, whose steps fill in applied from them.
	variant *v1alpha1.PackageVariant
	sources Sources
}

func (m *mutation) run(files krm.Files, steps ...func() error) (result Result, err error) {
	if m.editor, err = newEditor(files); err != nil {
		return Result{}, err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return Result{}, err
		}
	}
	result = Result{Files: files, WithBookkeeping: m.files, Resources: m.counts, Applied: m.applied}
	if len(m.changes) > 0 {
		result.Files, result.Changes = m.files, m.changes
	}
	if err := krm.CheckLimits(result.Files); err != nil {
		return Result{}, err
	}
	return result, nil
}
