package merge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// FuzzMerge gives one file any three texts. Whatever is accepted must merge into a package that
// can be read, and a file that upstream did not change must keep its bytes.
func FuzzMerge(f *testing.F) {
	a := configMap("a", "k: v")
	f.Add(commented, a, documents(a, commented))
	f.Add("- a\n", "null\n", "--- {a: 1}\n...\n--- |\n text")
	f.Add(a, "\ufeff# only\r\n", resource("Thing", "a", "spec: &s {l: [{name: x}], m: {<<: {p: 1}}}\ncopy: *s"))
	f.Add("", "%YAML 1.1\n---\n"+a, "apiVersion: v1\nkind: List\nmetadata: []\n---\n\n---\n")
	f.Fuzz(func(t *testing.T, base, theirs, ours string) {
		r := request(t, pkg("a.yaml", base), pkg("a.yaml", theirs), pkg("a.yaml", ours), "")
		result, err := merge.Upgrade(r)
		if err != nil {
			return
		}
		_, err = krm.Resources(result.Files)
		require.NoError(t, err)

		r.Upstream = r.Base
		if result, err = merge.Upgrade(r); err == nil {
			require.Equal(t, ours, result.Files["a.yaml"])
		}
	})
}
