package engine

import (
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

// markedSources tells a failed read from a fault of the package that it was made for.
type markedSources struct{ sources mutate.Sources }

type unreadSource struct{ error }

func (e unreadSource) Unwrap() error { return e.error }

func (s markedSources) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	object, err := s.sources.Get(ref)
	if err != nil {
		return nil, unreadSource{err}
	}
	return object, nil
}

func isUnreadSource(err error) bool {
	_, unread := errors.AsType[unreadSource](err)
	return unread || errors.Is(err, mutate.ErrMissingSource)
}
