package mutate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/patch"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// overlay applies the patches and then the images, as kustomize does.
func (m *mutation) overlay() error {
	if m.applied.Overlay.IsZero() {
		return nil
	}
	input, earlier := m.files.Clone(), len(m.changes)
	m.firstIDs = map[*resource]resid.ResId{}
	m.addJSONAndItems()
	for i, p := range m.applied.Overlay.Patches {
		if err := m.patch(p, fmt.Sprintf("spec.patches[%d]", i)); err != nil {
			return fmt.Errorf("spec.patches[%d]: %w", i, err)
		}
	}
	for i, image := range m.applied.Overlay.Images {
		if err := m.setImage(image); err != nil {
			return fmt.Errorf("spec.images[%d] (%q): %w", i, image.Name, err)
		}
	}
	if krm.Equal(input, m.files) {
		m.changes = m.changes[:earlier] // One entry has set what a later one has set back.
		return nil
	}
	// The other changes are put back at every pass, so a patch of them would never hold.
	others := &mutation{applied: m.applied}
	again, err := others.run(m.files, others.beforeOverlay()...)
	if err == nil && len(again.Changes) > 0 {
		err = fmt.Errorf("spec.patches undo another of the variant's changes (%s); change that one instead", again.Changes[0])
	}
	if err == nil {
		m.files, err = kustomization.WithoutGone(input, m.files)
	}
	return err
}

// checkSettled refuses an overlay that would change its own result, because the files of Apply are its next input.
func (m *mutation) checkSettled() error {
	if m.applied.Overlay.IsZero() {
		return nil
	}
	next := &mutation{applied: m.applied, inPlace: true, rehearsing: true}
	// A run that fails writes nothing.
	if again, err := next.run(m.files, next.overlay); err == nil && len(again.Changes) > 0 {
		return fmt.Errorf("every run in place would change the package again (%s); use pkgvar build, which patches the upstream once", again.Changes[0])
	}
	return m.noteSpent(next.spent)
}

// patchable leaves out what kpt and the variant's other fields keep.
func (m *mutation) patchable() []*resource {
	return slices.DeleteFunc(slices.Clone(m.resources), func(r *resource) bool {
		return r.isContext() || r.kind() == krm.KptfileName || r.isList() && m.listOf[r] == nil
	})
}

func (m *mutation) patch(p Patch, name string) error {
	parts, err := p.parts()
	if err != nil || len(parts) == 0 {
		return err
	}
	if patch.IsOperation(parts[0]) {
		return m.patchMatches(p, parts[0], name, func(r *resource) (*yaml.Node, error) { return patch.Operate(r.node, parts) })
	}
	for _, part := range parts {
		if err := m.patchMatches(p, part, name, func(r *resource) (*yaml.Node, error) { return patch.Merge(r.node, part, m.schemaOf(r)) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *mutation) patchMatches(p Patch, part *yaml.Node, name string, change func(*resource) (*yaml.Node, error)) error {
	selector, err := patch.NewSelector(p.Target, part)
	if err != nil {
		return err
	}
	matches := slices.DeleteFunc(m.patchable(), func(r *resource) bool {
		m.firstIDs[r] = cmp.Or(m.firstIDs[r], patch.ID(r.node))
		return !selector.Matches(r.node, m.firstIDs[r])
	})
	if len(matches) == 0 && !p.Optional {
		err := fmt.Errorf("no resource matches %s; correct the patch or set optional (files that SOPS has encrypted are left out)", selector)
		return m.unlessSpent(err, p.YAML, selector.String())
	}
	for _, r := range matches {
		patched, err := change(r)
		if err == nil {
			err = m.checkIdentity(r, patched)
		}
		if err == nil {
			err = m.become(r, patched, name)
		} else {
			err = m.unlessSpent(fmt.Errorf("%s: %s: %w", r.path, r, err), p.YAML, krm.DigestNode(r.node))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkIdentity refuses a patch that leaves r without an identity of its own.
func (m *mutation) checkIdentity(r *resource, patched *yaml.Node) error {
	if patched == nil || patch.ID(patched) == patch.ID(r.node) {
		return nil
	}
	is := &resource{node: patched}
	if is.apiVersion() == "" || is.kind() == "" || is.name() == "" || is.kind() == krm.KptfileName || is.isContext() {
		return errors.New("the patch must leave a resource with an apiVersion, a kind and a name, and no Kptfile or package context")
	}
	if slices.ContainsFunc(m.resources, func(other *resource) bool { return other != r && patch.ID(other.node).Equals(patch.ID(patched)) }) {
		return fmt.Errorf("the package already has %s", is)
	}
	return nil
}

// schemaOf returns r's schema from a CRD of the package, or nil.
func (e *editor) schemaOf(r *resource) *yaml.Node {
	group, version := kpt.GroupVersion(r.node)
	for _, crd := range e.resources {
		if crd.kind() != "CustomResourceDefinition" || yamlnode.Text(crd.node, "spec", "group") != group || yamlnode.Text(crd.node, "spec", "names", "kind") != r.kind() {
			continue
		}
		for _, served := range yamlnode.Items(yamlnode.Lookup(crd.node, "spec", "versions")) {
			if yamlnode.Text(served, "name") == version {
				return yamlnode.Lookup(served, "schema", "openAPIV3Schema")
			}
		}
	}
	return nil
}

func (m *mutation) setImage(image v1alpha1.Image) error {
	setter, err := patch.NewImageSetter(image)
	if err != nil {
		return err
	}
	matched := image.Optional
	for _, r := range m.patchable() {
		// In place, an earlier run may have renamed the image.
		matched = matched || m.inPlace && setter.HasSet(r.node)
		if patched := setter.Set(r.node); patched != nil {
			matched = true
			if err := m.become(r, patched, fmt.Sprintf("the image %q", image.Name)); err != nil {
				return err
			}
		}
	}
	if !matched {
		return m.unlessSpent(errors.New("no container uses this image; correct the name or set optional"), fmt.Sprint(image))
	}
	return nil
}

// become makes r mean patched, or removes it if that is nil.
func (m *mutation) become(r *resource, patched *yaml.Node, by string) error {
	if patched != nil {
		keepBookkeeping(r.node, patched)
	}
	switch {
	case yamlnode.StrictEqual(r.node, patched):
		return nil
	case patched == nil:
		m.note(r.path, "removed %s by %s", r, by)
	default:
		m.note(r.path, "changed %s by %s", r, by)
	}
	return m.rewrite(r, patched)
}

// keepBookkeeping restores the annotations of kpt and pkgvar, which a patch drops when it sets the whole map.
func keepBookkeeping(original, patched *yaml.Node) {
	for _, e := range yamlnode.Entries(yamlnode.Lookup(original, "metadata", "annotations")) {
		key := e.Key.Value
		isKept := strings.Contains(key, "kpt.dev/") && key != v1alpha1.InjectionAnnotation || strings.HasPrefix(key, "internal.config.kubernetes.io/")
		if isKept && yamlnode.Lookup(patched, "metadata", "annotations", key) == nil {
			yamlnode.Put(patched, yamlnode.Copy(e.Value), "metadata", "annotations", key)
		}
	}
}
