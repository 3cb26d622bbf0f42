// Package mutate applies a PackageVariant's changes to a package in memory. It does no I/O.
package mutate

import (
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
}

// Apply returns files with the variant's changes, and never modifies its arguments.
// Errors from sources are wrapped, and so is ErrMissingSource. Any other error is the user's to fix.
func Apply(files krm.Files, variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	d, err := newEditor(files)
	if err != nil {
		return Result{}, err
	}
	m := &mutation{editor: d, variant: variant, sources: sources}
	// Each step sees the earlier ones: templates read the context, labels reach templated
	// Namespaces, and a function's configPath may name a templated file.
	for _, step := range []func() error{m.inject, m.editContext, m.addResources, m.labelNamespaces, m.editPipeline} {
		if err := step(); err != nil {
			return Result{}, err
		}
	}
	result := Result{Files: files, WithBookkeeping: d.files, Resources: m.counts}
	if len(d.changes) > 0 {
		result.Files, result.Changes = d.files, d.changes
	}
	if err := krm.CheckLimits(result.Files); err != nil {
		return Result{}, err
	}
	return result, nil
}

// mutation is the state that the steps of one Apply share.
type mutation struct {
	*editor
	variant *v1alpha1.PackageVariant
	sources Sources
	counts  []v1alpha1.ResourceCount
}
