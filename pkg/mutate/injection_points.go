package mutate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// point is a resource that asks for injection.
type point struct {
	*resource
	required bool
	// names holds the point's name, then those that it had before a function renamed it.
	names []string
	// filled and outcome say what injection did, for the point's condition.
	filled  bool
	outcome string
}

// findPoints returns the package's injection points in path order.
func (m *mutation) findPoints() ([]*point, error) {
	var points []*point
	byCondition := map[string]*point{}
	for _, r := range m.resources {
		mode := yamlnode.Lookup(r.node, "metadata", "annotations", v1alpha1.InjectionAnnotation)
		if mode == nil || m.templated(r) {
			continue
		}
		if mode.Value != "required" && mode.Value != "optional" {
			return nil, fmt.Errorf("%s:%d: %s: the annotation %s must be required or optional, not %q",
				r.path, mode.Line, r, v1alpha1.InjectionAnnotation, mode.Value)
		}
		p := &point{resource: r, required: mode.Value == "required", names: []string{r.name()}}
		condition := p.conditionFor(r.name())
		if other := byCondition[condition]; other != nil {
			return nil, fmt.Errorf("%s in %s and %s in %s would share the injection condition %q; rename one",
				other.resource, other.path, r, r.path, condition)
		}
		byCondition[condition] = p
		points = append(points, p)
	}
	addFormerNames(points)
	return points, nil
}

// addFormerNames lets each point answer to its former names. A name that two points could claim,
// as a point and its copy can, stays only with the one that bears it now.
func addFormerNames(points []*point) {
	claims := map[string]int{}
	for _, p := range points {
		identifier := p.annotation(kpt.UpstreamIdentifier)
		for _, name := range []string{p.annotation(kpt.InjectionPoint), identifier[strings.LastIndex(identifier, "|")+1:]} {
			if name != "" && !slices.Contains(p.names, name) {
				p.names = append(p.names, name)
			}
		}
		for _, name := range p.names {
			claims[p.conditionFor(name)]++
		}
	}
	for _, p := range points {
		current := p.names[0]
		p.names = slices.DeleteFunc(p.names, func(name string) bool { return name != current && claims[p.conditionFor(name)] > 1 })
	}
}
