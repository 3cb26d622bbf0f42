package manifests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const exportedSet = `apiVersion: v1
kind: List
items:
- apiVersion: config.porch.kpt.dev/v1alpha2
  kind: PackageVariantSet
  metadata: {name: all, namespace: fleet, uid: %q}
  spec:
    upstream: {repo: bp, package: app, revision: 2}
    targets: [{repositories: [{name: edge}]}]
- apiVersion: config.porch.kpt.dev/v1alpha1
  kind: PackageVariant
  metadata:
    name: all-edge-app
    namespace: fleet
    labels: {config.porch.kpt.dev/packagevariantset: %q}
  spec:
    upstream: {repo: bp, package: app, revision: 1}
    downstream: {repo: edge, package: app}
    %s
`

func TestASetExportedWithItsChild(t *testing.T) {
	for _, c := range []struct {
		reason, setUID, parentUID, field string
		produced, suspended, clash       bool
	}{
		{reason: "the set decides its child", setUID: "a", parentUID: "a", produced: true},
		{reason: "a person's suspension stays", setUID: "a", parentUID: "a", field: "suspend: true", produced: true, suspended: true},
		{reason: "a child with a mistake stays, to be reported", setUID: "a", parentUID: "a", field: "pipelin: {}"},
		{reason: "another set's child is in the way", setUID: "a", parentUID: "b", clash: true},
		{reason: "two missing UIDs are no match", clash: true},
	} {
		t.Run(c.reason, func(t *testing.T) {
			inputs := Read([]string{"-"}, strings.NewReader(fmt.Sprintf(exportedSet, c.setUID, c.parentUID, c.field)))

			variants, mistakes := inputs.Expand(Folders(nil))

			require.Len(t, variants, 1)
			assert.Equal(t, c.produced, variants[0].Set != nil)
			assert.Equal(t, c.suspended, variants[0].Spec.Suspend)
			assert.Equal(t, c.clash, len(mistakes) > 0, mistakes)
		})
	}
}
