package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"
)

func TestSchemasAcceptTheExamplesAndNameMistakes(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, convertAll("../../config/crd/bases", dir))
	read := func(name string) string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return string(text)
	}
	for name, example := range map[string]string{"packagevariant_v1alpha1.json": "variant.yaml", "packagevariantset_v1alpha2.json": "fleet/set.yaml"} {
		var generated spec.Schema
		require.NoError(t, json.Unmarshal([]byte(read(filepath.Join(dir, name))), &generated))
		const upstream = "  upstream:\n"
		for _, c := range []struct{ reason, old, replacement, mistake string }{
			{"the example is valid", upstream, upstream, ""},
			{"a revision may be a number", upstream, upstream + "    revision: 3\n", ""},
			{"or a string", upstream, upstream + "    revision: v3\n", ""},
			{"but nothing else", upstream, upstream + "    revision: [3]\n", "spec.upstream.revision"},
			{"a misspelt field", upstream, upstream + "    trak: head\n", "trak"},
			{"one inside a list", " image:", " imag:", "imag"},
			{"another kind", "kind: PackageVariant", "kind: Other", "kind"},
		} {
			t.Run(example+": "+c.reason, func(t *testing.T) {
				text := read(filepath.Join("../../examples", example))
				require.Contains(t, text, c.old)
				var document any
				require.NoError(t, yaml.Unmarshal([]byte(strings.Replace(text, c.old, c.replacement, 1)), &document))
				if err := validate.AgainstSchema(&generated, document, strfmt.Default); c.mistake == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, c.mistake)
				}
			})
		}
	}
}
