package fleet

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

var errUnreleased = errors.New("it has changed, and the set has yet to release the change to this child")

// onlyReleased refuses the data that a child's release does not pin, since only the controller may read the pinned data.
// A package's record has what it took from its sources, so that is seldom needed.
func onlyReleased(sources mutate.Sources, order *v1alpha1.ReleaseOrder) mutate.Sources {
	return sourcesFunc(func(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
		node, err := sources.Get(ref)
		digest, pinned := order.Pinned(ref)
		switch {
		case err != nil || !pinned:
			return node, err
		case digest == "":
			return nil, nil
		case node == nil:
			return nil, errUnreleased
		}
		fields, err := node.Map()
		if err == nil && fanout.SnapshotOfSource(ref, &unstructured.Unstructured{Object: fields}).Digest != digest {
			return nil, errUnreleased
		}
		return node, err
	})
}
