package variant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/controller/objects"
)

// sources serves a pass's reads of cluster objects, each once, and records what was asked for.
type sources struct {
	ctx       context.Context // mutate.Sources is pure, and takes none
	objects   Objects
	namespace string

	refs     []v1alpha1.ObjectReference
	versions []string
	nodes    []*yaml.RNode
	// refused explains the kinds that count as no match because they may not be read.
	refused []string
}

// Get implements mutate.Sources.
func (s *sources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if at := slices.Index(s.refs, ref); at >= 0 && at < len(s.nodes) {
		return s.nodes[at], nil
	}
	node, version, err := s.read(ref)
	if errors.Is(err, objects.ErrNotAllowed) {
		if !slices.Contains(s.refused, err.Error()) {
			s.refused = append(s.refused, err.Error())
		}
		version, err = err.Error(), nil
	}
	// A failed read is recorded too, so that its kind becoming readable wakes the variant.
	s.refs, s.versions = append(s.refs[:len(s.nodes)], ref), append(s.versions[:len(s.nodes)], version)
	if err != nil {
		return nil, unreadable(fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, err))
	}
	s.nodes = append(s.nodes, node)
	return node, nil
}

// read takes the version first: if the object changes in between, the next pass sees a newer one.
func (s *sources) read(ref v1alpha1.ObjectReference) (*yaml.RNode, string, error) {
	version, err := s.objects.Version(s.ctx, s.namespace, ref)
	if err != nil {
		return nil, "", err
	}
	object, err := s.objects.Get(s.ctx, s.namespace, ref)
	if err != nil || object == nil {
		return nil, version, err
	}
	node, err := yaml.FromMap(object.Object)
	return node, version, err
}
