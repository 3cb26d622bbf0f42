package mutate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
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
	var outlasting *Object
	for _, injector := range m.applied.Injectors {
		if !p.accepts(injector) {
			continue
		}
		object, err := m.object(v1alpha1.ObjectReference{APIVersion: p.apiVersion(), Kind: p.kind(), Name: injector.Name})
		if err != nil {
			return err
		}
		if object == nil {
			continue
		}
		if object.Gone {
			outlasting = cmp.Or(outlasting, object)
		}
		if object.Empty {
			p.outcome = fmt.Sprintf("%s %q has no %s to inject", p.kind(), injector.Name, injectedField(object.ObjectReference))
			break
		}
		if object.Gone {
			continue
		}
		p.filled, p.outcome = true, fmt.Sprintf("injected resource %q from cluster", injector.Name)
		return m.copyInto(p, object)
	}
	if outlasting == nil {
		return nil
	}
	return m.copyInto(p, outlasting)
}

// copyInto writes an object's content into a point unless the digest shows that it is there already,
// whatever the pipeline has made of it since.
func (m *mutation) copyInto(p *point, object *Object) error {
	value, err := object.Value()
	if err != nil {
		return err
	}
	digest, recorded := krm.DigestNode(value), p.annotation(v1alpha1.DigestAnnotation)
	sameSource := p.annotation(v1alpha1.InjectedAnnotation) == object.Name
	if sameSource && recorded == digest {
		return nil
	}
	before := p.node
	if err := m.set(p.resource, value, injectedField(object.ObjectReference)); err != nil {
		return err
	}
	// Porch's own controller records no digest, so adding one is bookkeeping. A stale one is not:
	// left in place, it would hide a later return of the source to its old value.
	if !sameSource || recorded != "" || p.node != before {
		m.note(p.path, "injected %q into %s", object.Name, p.resource)
	}
	return m.annotate(p.resource, map[string]string{
		v1alpha1.InjectedAnnotation: object.Name,
		v1alpha1.DigestAnnotation:   digest,
		kpt.InjectionPoint:          p.knownAs(m.applied.Injectors),
	})
}

// accepts reports whether an injector's filters allow it to serve p.
func (p *point) accepts(injector v1alpha1.Injector) bool {
	allows := func(filter *string, value string) bool { return filter == nil || *filter == value }
	group, version := kpt.GroupVersion(p.node)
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
