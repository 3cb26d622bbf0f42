package yamledit_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

var awkwardStrings = []string{
	"", " ", "plain", "on", "No", "y", "007", "1e3", "0x1F", "1_000", "1:30", ".inf", "2026-01-02", "null", "~", "true", "<<", "=",
	"a: b", "a #b", "a:", "- a", "? a", "*a", "&a", "!a", "%a", "@a", "`a", "[a", "a, b", "{{ a }}", "---", "...", "|", "'", `"`, `\`,
	"tab\t", "\x00\x1b[2J\x7f", "\u0085\u2028\uFEFF", "größe 🚀", "a\r\nb", "a\nb", "a\n", "a\n\n", "\na", " a\nb", "a\n \nb\n", "a\n---\n# b\n",
	"def f(r):\n\tif r:\n\t\treturn \"x\"  \n",
}

// FuzzString checks that a string, as key and as value, reads back under YAML 1.2 (kpt) and 1.1 (Kubernetes).
func FuzzString(f *testing.F) {
	for _, s := range awkwardStrings {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) || len(s) > 150 || s == "other" {
			t.Skip("not a key that YAML can hold beside the other")
		}
		for _, text := range []string{"other: x\n", "other: x", "other: x\r\n", "{other: x}", `{"other": "x"}`} {
			got, err := setIn(text, 0, []string{s}, yamledit.String(s))
			require.NoError(t, err)
			want := map[string]any{"other": "x", s: s}
			var kpt, kubernetes map[string]any
			require.NoError(t, yaml.Unmarshal([]byte(got), &kpt))
			require.Equal(t, want, kpt, got)
			require.NoError(t, kubeyaml.Unmarshal([]byte(got), &kubernetes))
			require.Equal(t, want, kubernetes, got)
		}
	})
}
