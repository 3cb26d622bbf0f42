package upgrade

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// rememberedSources reads each object once, so that all versions of a package get the same mutations.
type rememberedSources struct {
	sources mutate.Sources
	objects map[v1alpha1.ObjectReference]*yaml.RNode
}

// sourceError marks a failed read, which says nothing about the package that it was made for.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

func remember(sources mutate.Sources) mutate.Sources {
	if sources == nil {
		return nil
	}
	return rememberedSources{sources: sources, objects: map[v1alpha1.ObjectReference]*yaml.RNode{}}
}

func (s rememberedSources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if object, found := s.objects[ref]; found {
		return object, nil
	}
	object, err := s.sources.Get(ref)
	if err != nil {
		return nil, sourceError{err}
	}
	s.objects[ref] = object
	return object, nil
}
