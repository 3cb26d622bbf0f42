package krm_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

func TestEqualNodes(t *testing.T) {
	for _, c := range []struct {
		reason, a, b string
		equal        bool
	}{
		{"quotes", "[a, 'b']", `["a", b]`, true},
		{"folding", "a: >-\n  one\n  two\n", "a: one two", true},
		{"key order and comments", "a: 1 # c\nb: 2", "{b: 2, a: 1}", true},
		{"aliases and merge keys", "a: &x {k: 1, l: 1}\nb: {<<: [*x], l: 2}", "a: {k: 1, l: 1}\nb: {k: 1, l: 2}", true},
		{"spellings of a number", "[0x10, 1.0, 1e3, 0.50]", "[16, 1, 1000, .5]", true},
		{"spellings of null and true", "{a: ~, b: True}", "{a: , b: true}", true},
		{"a date is a string", "2026-01-02", `"2026-01-02"`, true},
		{"a string is not a number", `"1"`, "1", false},
		{"a string is not a boolean", `"on"`, "on", false},
		{"a string is not null", `a: ""`, "a:", false},
		{"long integers", "123456789012345678901234567890", "123456789012345678901234567891", false},
		{"a null key is not an absent one", "{a: , b: 1}", "{c: , b: 1}", false},
		{"list order", "[a, b]", "[b, a]", false},
		{"where a string is split", "[ab, c]", "[a, bc]", false},
		{"an empty list is not an empty mapping", "[]", "{}", false},
		{"a final line break", "a: |\n  x\n", "a: |-\n  x\n", false},
	} {
		a, b := yaml.MustParse(c.a).YNode(), yaml.MustParse(c.b).YNode()
		assert.Equal(t, c.equal, yamlnode.Equal(a, b), c.reason)
		assert.Equal(t, c.equal, krm.DigestNode(a) == krm.DigestNode(b), c.reason)
	}
}

func TestEqual(t *testing.T) {
	original := krm.Files{"a.yaml": configMap, "values.yaml": "a: 1\n", "broken.yaml": configMap + "x: ["}
	for _, c := range []struct {
		reason, path, text string
		equal              bool
	}{
		{"another layout", "a.yaml", "\uFEFF---\r\n{kind: ConfigMap, apiVersion: v1, metadata: {name: 'a'}} # c\r\n---\r\n", true},
		{"empty annotations", "a.yaml", configMap + "  annotations: {}\n", true},
		{"another value", "a.yaml", configMap + "  namespace: b\n", false},
		{"a second document that is not KRM", "a.yaml", configMap + "---\na: 1\n", false},
		{"a file that became broken", "a.yaml", configMap + "x: [", false},
		{"a new empty file", "b.yaml", "", false},
		{"the layout of a file that is not KRM", "values.yaml", "a:  1\n", false},
		{"the layout of a broken file", "broken.yaml", configMap + "x:  [", false},
	} {
		changed := original.Clone()
		changed[c.path] = c.text
		assert.Equal(t, c.equal, krm.Equal(original, changed), c.reason)
		assert.Equal(t, c.equal, krm.Equal(changed, original), c.reason)
		assert.Equal(t, c.equal, krm.Digest(original) == krm.Digest(changed), c.reason)
	}
	assert.False(t, krm.Equal(krm.Files{"a": ""}, krm.Files{"b": ""}), "a renamed file")
}

// Porch reads and writes packages with kio.
func TestCorpusMeansTheSameAfterPorchRewritesIt(t *testing.T) {
	dir := os.Getenv("CORPUS_DIR")
	if dir == "" {
		t.Skip("set CORPUS_DIR to a folder of real packages")
	}
	corpus, rewritten := os.DirFS(dir), 0
	require.NoError(t, fs.WalkDir(corpus, "packages", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(corpus, name)
		require.NoError(t, err)
		before := krm.Files{path.Base(name): string(text)}
		resources, err := krm.Resources(before)
		if len(resources) == 0 {
			return err
		}
		var out strings.Builder
		rw := &kio.ByteReadWriter{Reader: strings.NewReader(string(text)), Writer: &out}
		require.NoError(t, kio.Pipeline{Inputs: []kio.Reader{rw}, Outputs: []kio.Writer{rw}}.Execute(), name)
		if after := (krm.Files{path.Base(name): out.String()}); out.String() != string(text) {
			rewritten++
			assert.True(t, krm.Equal(before, after), name)
			assert.Equal(t, krm.Digest(before), krm.Digest(after), name)
		}
		return nil
	}))
	assert.Positive(t, rewritten)
}
