package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/fanout"
)

func TestAChildReadsOnlyReleasedData(t *testing.T) {
	ref := v1alpha1.ObjectReference{APIVersion: "example.com/v1", Kind: "Site", Name: "lima"}
	object := func(size int64) map[string]any {
		return map[string]any{"spec": map[string]any{"size": size, "zone": "010", "since": "2026-01-01"}}
	}
	pin := func(digest string) *v1alpha1.ReleaseOrder {
		return &v1alpha1.ReleaseOrder{Sources: []v1alpha1.PinnedSource{{ObjectReference: ref, Digest: digest}}}
	}
	digest := func(size int64) string {
		return fanout.SnapshotOfSource(ref, &unstructured.Unstructured{Object: object(size)}).Digest
	}
	live := sourcesFunc(func(v1alpha1.ObjectReference) (*yaml.RNode, error) { return yaml.FromMap(object(2)) })
	for reason, c := range map[string]struct {
		order *v1alpha1.ReleaseOrder
		found bool
		err   error
	}{
		"no pin":            {nil, true, nil},
		"the pinned data":   {pin(digest(2)), true, nil},
		"newer data":        {pin(digest(1)), false, errUnreleased},
		"an object too new": {pin(""), false, nil},
	} {
		node, err := onlyReleased(live, c.order).Get(ref)
		assert.Equal(t, c.err, err, reason)
		assert.Equal(t, c.found, node != nil, reason)
	}
}
