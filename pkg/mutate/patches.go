package mutate

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/patch"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/template"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Overlay is a variant's patches and images. Unlike its other changes, they are made once, before any render.
type Overlay struct {
	Patches []Patch          `json:"patches,omitempty"`
	Images  []v1alpha1.Image `json:"images,omitempty"`
}

// IsZero reports whether there is nothing to apply.
func (o Overlay) IsZero() bool { return len(o.Patches)+len(o.Images) == 0 }

// Patch is an entry of spec.patches with its variables filled in.
type Patch struct {
	// YAML is a list of strategic merge patches, or of JSON 6902 operations.
	YAML     string                `json:"yaml"`
	Target   *v1alpha1.PatchTarget `json:"target,omitempty"`
	Optional bool                  `json:"optional,omitempty"`
}

// EditSecrets returns p after edit has seen each value that it may put in a Secret.
func (p Patch) EditSecrets(edit func(value *yaml.Node)) Patch {
	parts, err := p.parts()
	if err != nil {
		return p
	}
	values := patch.SecretValues(parts, p.Target)
	for _, value := range values {
		edit(value)
	}
	if len(values) > 0 {
		p.YAML, _ = listText(parts) // Text that cannot be written back is left out.
	}
	return p
}

func (p Patch) parts() ([]*yaml.Node, error) {
	roots, err := yamledit.Parse(p.YAML)
	if err != nil || len(roots) != 1 {
		return nil, errors.New("the recorded patch is not one YAML document")
	}
	return yamlnode.Items(yamlnode.Copy(roots[0])), nil
}

func listText(items []*yaml.Node) (string, error) {
	return yamledit.AppendDocument("", &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: items})
}

// WithOverlay returns r with the variant's overlay in Applied, but not in its files. r is what Apply gave for the variant less its overlay.
func (r Result) WithOverlay(variant *v1alpha1.PackageVariant, sources Sources) (Result, error) {
	m := &mutation{variant: variant, sources: sources, applied: r.Applied}
	if m.applied.Overlay.Images = variant.Spec.Images; len(variant.Spec.Patches) > 0 {
		if _, err := m.run(r.WithBookkeeping, m.expandPatches); err != nil {
			return Result{}, err
		}
	}
	r.Applied = m.applied
	return r, nil
}

// expandPatches fills in the variables of spec.patches.
func (m *mutation) expandPatches() error {
	if len(m.variant.Spec.Patches) == 0 {
		return nil
	}
	variables, err := m.variables()
	if err != nil {
		return err
	}
	budget := krm.MaxFileBytes
	for _, resource := range m.applied.Resources {
		budget -= len(resource.YAML)
	}
	for i, entry := range m.variant.Spec.Patches {
		text, err := m.expandPatch(entry, variables, &budget)
		if err != nil {
			return fmt.Errorf("spec.patches[%d]: %w", i, err)
		}
		m.applied.Overlay.Patches = append(m.applied.Overlay.Patches, Patch{YAML: text, Target: entry.Target, Optional: entry.Optional})
	}
	return nil
}

func (m *mutation) expandPatch(entry v1alpha1.Patch, variables map[string]string, budget *int) (text string, err error) {
	if text = entry.Patch; entry.ConfigMapRef != nil {
		if text, err = m.configMapText(entry.ConfigMapRef); err != nil {
			return "", err
		}
	}
	parsed, err := parsePatch(text, entry.Target)
	if err != nil {
		return "", err
	}
	parts, err := parsed.Execute(variables, budget)
	if err != nil {
		return "", err
	}
	return listText(parts)
}

func parsePatch(text string, target *v1alpha1.PatchTarget) (*template.Template, error) {
	return template.ParseWith(text, patch.Checker(target != nil))
}
