package mutate

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/mutate/internal/plain"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// inject fills the package's injection points and reports on each in the Kptfile.
func (m *mutation) inject() error {
	points, err := m.findPoints()
	if err != nil {
		return err
	}
	err = m.batch(func() error {
		for _, p := range points {
			if err := m.fill(p); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return m.reportPoints(points)
}

// fill gives a point the data of the first injector whose object exists, and records the outcome in p.
func (m *mutation) fill(p *point) error {
	if p.isCore("Secret") {
		p.outcome = "Secrets are never injected, because the package is committed to git"
		return nil
	}
	p.outcome = "no injector names an existing object of this kind"
	for _, injector := range m.variant.Spec.Injectors {
		if !p.accepts(injector) {
			continue
		}
		source, err := m.source(v1alpha1.ObjectReference{APIVersion: p.apiVersion(), Kind: p.kind(), Name: injector.Name})
		if err != nil {
			return err
		}
		if source == nil {
			continue
		}
		value := yamlnode.Lookup(source, p.field())
		if yamlnode.IsNull(value) {
			p.outcome = fmt.Sprintf("%s %q has no %s to inject", p.kind(), injector.Name, p.field())
			return nil
		}
		if wrong := kpt.NotText(source); len(wrong) > 0 && p.isCore("ConfigMap") {
			return fmt.Errorf("ConfigMap %q: line %d: data[%s] must be a string: write it with quotes", injector.Name, wrong[0].Key.Line, wrong[0].Key.Value)
		}
		p.filled, p.outcome = true, fmt.Sprintf("injected resource %q from cluster", injector.Name)
		return m.copyInto(p, injector.Name, value)
	}
	return nil
}

// copyInto writes value into a point unless the digest shows that it is there already,
// whatever the pipeline has made of it since.
func (m *mutation) copyInto(p *point, sourceName string, value *yaml.Node) error {
	digest, recorded := krm.DigestNode(value), p.annotation(v1alpha1.DigestAnnotation)
	sameSource := p.annotation(v1alpha1.InjectedAnnotation) == sourceName
	if sameSource && recorded == digest {
		return nil
	}
	value, err := plain.Copy(value, func(n *yaml.Node) (*yaml.Node, error) { return plain.Scalar(n), nil })
	if err != nil {
		return fmt.Errorf("%s %q: %w", p.kind(), sourceName, err)
	}
	before := p.node
	if err := m.set(p.resource, value, p.field()); err != nil {
		return err
	}
	// Porch's own controller records no digest, so adding one is bookkeeping. A stale one is not:
	// left in place, it would hide a later return of the source to its old value.
	if !sameSource || recorded != "" || p.node != before {
		m.note(p.path, "injected %q into %s", sourceName, p.resource)
	}
	return m.annotate(p.resource, map[string]string{
		v1alpha1.InjectedAnnotation: sourceName,
		v1alpha1.DigestAnnotation:   digest,
		kpt.InjectionPoint:          p.knownAs(m.variant.Spec.Injectors),
	})
}

// accepts reports whether an injector's filters allow it to serve p.
func (p *point) accepts(injector v1alpha1.Injector) bool {
	allows := func(filter *string, value string) bool { return filter == nil || *filter == value }
	group, version := p.groupVersion()
	return allows(injector.Group, group) && allows(injector.Version, version) && allows(injector.Kind, p.kind()) &&
		(injector.Target == "" || slices.Contains(p.names, injector.Target))
}

// knownAs returns the name to remember p by if the pipeline renames it.
func (p *point) knownAs(injectors []v1alpha1.Injector) string {
	for _, injector := range injectors {
		if injector.Target != "" && p.accepts(injector) {
			return injector.Target
		}
	}
	return p.name()
}

// field is the top-level field that injection replaces.
func (p *point) field() string {
	if p.isCore("ConfigMap") {
		return "data"
	}
	return "spec"
}
