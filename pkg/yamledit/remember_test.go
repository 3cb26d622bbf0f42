package yamledit_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func TestALargePackageIsRememberedOnceThereIsRoom(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	t.Cleanup(func() { yamledit.Remember(0) })
	first, second := strings.Repeat("- a\n", 20_000), strings.Repeat("- b\n", 20_000)
	isRemembered := func() bool {
		var roots []*yaml.Node
		for _, text := range []string{first, second, first} {
			file, err := yamledit.Open(text)
			require.NoError(t, err)
			roots = append(roots, file.Get(0))
		}
		return roots[0] == roots[2]
	}
	yamledit.Remember(64 << 20)
	assert.False(t, isRemembered())

	yamledit.MakeRoom(len(first + second))

	assert.True(t, isRemembered())
}
