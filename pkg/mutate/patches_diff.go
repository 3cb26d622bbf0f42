package mutate

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/patch"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/plain"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// Fragment is a patch for one change to a resource. A resource's fragments give the same result in any order and grouping.
type Fragment = patch.Fragment

// Fragments returns the patches that turn a resource of files into after, which is nil if it was deleted.
// It leaves out a change that no patch makes.
func Fragments(files krm.Files, before, after *yaml.Node) ([]Fragment, error) {
	e, err := newEditor(files)
	if err != nil {
		return nil, err
	}
	return patch.Diff(before, after, e.schemaOf(&resource{node: before}))
}

// PatchesOf writes fragments as entries of spec.patches, as few as will do.
func PatchesOf(fragments ...Fragment) (patches []v1alpha1.Patch, _ error) {
	for _, f := range patch.Join(fragments) {
		body, err := plain.Copy(f.Body, func(n *yaml.Node) (*yaml.Node, error) { return plain.Scalar(n), nil })
		if err != nil {
			return nil, err
		}
		text, err := yamledit.AppendDocument("", body)
		if err != nil {
			return nil, err
		}
		patches = append(patches, v1alpha1.Patch{Patch: template.Escape(text), Target: f.Target})
	}
	return patches, nil
}
