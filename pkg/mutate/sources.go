package mutate

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Sources reads the objects that a variant refers to, in the variant's namespace.
type Sources interface {
	// Get returns nil and no error when the object is absent or its kind is not served.
	// Apply does not modify the node.
	Get(v1alpha1.ObjectReference) (*yaml.RNode, error)
}

// ErrMissingSource means that a required ConfigMap, or a key of it, does not exist yet.
var ErrMissingSource = errors.New("missing source")

// errUnread marks an error that Sources returned.
var errUnread = errors.New("reading")

// IsOfSource reports whether an error is about a source that is missing or unread, and no fault of the package or the spec.
func IsOfSource(err error) bool { return errors.Is(err, errUnread) || errors.Is(err, ErrMissingSource) }

// readSource returns the root node of an object, or nil if there is none.
func readSource(sources Sources, ref v1alpha1.ObjectReference) (*yaml.Node, error) {
	if sources == nil {
		return nil, nil
	}
	object, err := sources.Get(ref)
	if err != nil {
		return nil, fmt.Errorf("%w %s %q: %w", errUnread, ref.Kind, ref.Name, err)
	}
	return object.YNode(), nil
}

// configMapText returns the text of a ConfigMap key. A missing optional key is empty.
func (m *mutation) configMapText(ref *v1alpha1.ConfigMapKeyReference) (string, error) {
	configMap, err := readSource(m.sources, v1alpha1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Name: ref.Name})
	if err != nil {
		return "", err
	}
	value := yamlnode.Lookup(configMap, "data", ref.Key)
	switch {
	case value != nil && value.Kind == yaml.ScalarNode:
		return yamlnode.Text(value), nil
	case value != nil, yamlnode.Lookup(configMap, "binaryData", ref.Key) != nil:
		return "", fmt.Errorf("%s is not UTF-8 text", describeKey(ref))
	case ref.Optional:
		return "", nil
	case configMap == nil:
		return "", fmt.Errorf("%w: ConfigMap %q does not exist; create it or set optional", ErrMissingSource, ref.Name)
	default:
		return "", fmt.Errorf("%w: ConfigMap %q has no key %q; add it or set optional", ErrMissingSource, ref.Name, ref.Key)
	}
}

func describeKey(ref *v1alpha1.ConfigMapKeyReference) string {
	return fmt.Sprintf("key %q of ConfigMap %q", ref.Key, ref.Name)
}
