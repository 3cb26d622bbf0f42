package mutate

import (
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Applied is a variant's changes with nothing left to look up, so that they can be made
// again after the spec and its sources have moved on.
type Applied struct {
	// Variant is the name that marks its functions, resources and labels.
	Variant   string                   `json:"variant"`
	Context   *v1alpha1.PackageContext `json:"context,omitempty"`
	Pipeline  *v1alpha1.Pipeline       `json:"pipeline,omitempty"`
	Injectors []v1alpha1.Injector      `json:"injectors,omitempty"`
	// Objects are those that the injectors found.
	Objects   []Object    `json:"objects,omitempty"`
	Resources []Templated `json:"resources,omitempty"`
	// Labels are the layers, each with its labels in place of a reference.
	Labels  []v1alpha1.LabelLayer `json:"labels,omitempty"`
	Overlay Overlay               `json:"overlay,omitzero"`
	// Kustomization is true for kustomizationPolicy: generate.
	Kustomization bool `json:"kustomization,omitempty"`
}

// Templated is one resource that an entry of spec.resources produced.
type Templated struct {
	Entry string `json:"entry"`
	YAML  string `json:"yaml"`
}

// To makes all of the changes in files, which must not have been patched yet. As with ApplyUnlisted, the kustomization lacks its entries.
func (a Applied) To(files krm.Files) (Result, error) {
	m := &mutation{applied: a}
	return m.run(files, append(m.beforeOverlay(), m.overlay, m.keepKustomization, m.unlist)...)
}

// beforeOverlay returns the steps whose changes a patch must not undo.
func (m *mutation) beforeOverlay() []func() error {
	return []func() error{m.inject, m.editContext, m.parseProducts, m.addResources, m.labelNamespaces, m.editPipeline}
}

// Inject fills only the injection points. One that has been filled from the same data keeps its edits.
func (a Applied) Inject(files krm.Files) (Result, error) {
	m := &mutation{applied: a}
	return m.run(files, m.inject)
}

// PutBack makes only the changes that no edit may undo: the context keys, the labels, the functions and the kustomization.
// It also writes afresh each templated resource whose digest a person has removed.
func (a Applied) PutBack(files krm.Files) (Result, error) {
	m := &mutation{applied: a}
	return m.run(files, m.editContext, m.rewriteUndigested, m.labelNamespaces, m.editPipeline, m.requireKustomization, m.unlist)
}
