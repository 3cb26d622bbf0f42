package merge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestTwinsNamesAContainerInTwoLists(t *testing.T) {
	pod := "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: c}, {name: p}], initContainers: [{name: i}, {name: p}]}\n"
	assert.Equal(t, []string{"a.yaml: Pod a: spec.initContainers[name=p]"}, Twins(krm.Files{"a.yaml": pod}))
}
