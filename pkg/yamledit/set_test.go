package yamledit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func node(t testing.TB, text string) *yaml.Node {
	t.Helper()
	roots, err := yamledit.Parse(text)
	require.NoError(t, err)
	require.Len(t, roots, 1)
	return roots[0]
}

func steps(path string) []string { return strings.Fields(path) }

func TestSet(t *testing.T) {
	for _, c := range []struct{ reason, text, path, value, want string }{
		{"a comment stays beside a changed value", "a:   1   # one\nb: 2\n", "a", "3", "a:   3   # one\nb: 2\n"},
		{"the same meaning changes nothing", "a: {x: 'y',  z: 0x10}\n", "a", "z: 16\nx: \"y\"", "a: {x: 'y',  z: 0x10}\n"},
		{"a string is not a number", "a: 1\n", "a", `"1"`, "a: \"1\"\n"},
		{"a string is not an unquoted on", "a: on\n", "a", `"on"`, "a: \"on\"\n"},
		{"quotes are kept", "a: 'x'\n", "a", "it's", "a: 'it''s'\n"},
		{"missing mappings are made in the file's indentation", "a:\n    b: 1\n", "c d", "2", "a:\n    b: 1\nc:\n    d: 2\n"},
		{"lists follow the file's lists", "a:\n  -  x\n", "b", "[{k: 1, l: 2}]", "a:\n  -  x\nb:\n  -  k: 1\n     l: 2\n"},
		{"CRLF, a BOM and no final break stay", "\uFEFFa: 1\r\nb: 2", "c", "{d: 1}", "\uFEFFa: 1\r\nb: 2\r\nc:\r\n  d: 1"},
		{"columns count characters", "größe: {日本: 1, b: 2}\n", "größe b", "3", "größe: {日本: 1, b: 3}\n"},
		{"an omitted value is filled", "a: # why\nb: 1\n", "a k", "v", "a: # why\n  k: v\nb: 1\n"},
		{"a null becomes a mapping", "a: ~\n", "a k", "v", "a:\n  k: v\n"},
		{"an empty mapping becomes a block", "a: {} # none\n", "a k", "v", "a: # none\n  k: v\n"},
		{"a mapping becomes a scalar", "a: # why\n  b: 1\nc: 2\n", "a", "x", "a: x # why\nc: 2\n"},
		{"a block scalar is replaced whole", "a: | # c\n  x\n  # text\nb: 1\n", "a", "z", "a: z # c\nb: 1\n"},
		{"a folded plain scalar is replaced whole", "a: one\n  two\nb: 1\n", "a", "x", "a: x\nb: 1\n"},
		{"several lines become a literal", "a: x # c\n", "a", `"l1\n\nl2\n"`, "a: | # c\n  l1\n\n  l2\n"},
		{"a literal must not swallow a comment", "a: x\n  # c\n", "a", `"l1\nl2\n"`, "a: \"l1\\nl2\\n\"\n  # c\n"},
		{"kept blank lines stay in their scalar", "a: |+\n  x\n\n", "b", "1", "a: |+\n  x\n\nb: 1\n"},
		{"a key goes above an open block scalar", "a: 1\nb: |\n  x", "c", "2", "a: 1\nc: 2\nb: |\n  x"},
		{"an item after an open block scalar keeps its value", "- |\n  x", "", "[x, z]", "- |-\n  x\n- z"},
		{"an inner comment stays with its entry", "a:\n  b: 1\n  # c: 2\n# end\n", "d", "1", "a:\n  b: 1\n  # c: 2\nd: 1\n# end\n"},
		{"only the differences of a mapping are written", "s:\n  a: 1 # a\n  b: 2\n  c: [x] # c\n", "s", "{a: 1, m: 0, c: [x, z]}", "s:\n  a: 1 # a\n  m: 0\n  c: [x, z] # c\n"},
		{"only the differences of a list are written", "- a # a\n# about c\n- c\n- d\n", "", "[a, b, c]", "- a # a\n- b\n# about c\n- c\n"},
		{"a step in a list is an index", "l:\n- k: 1\n- k: 2 # c\n", "l 1 k", "3", "l:\n- k: 1\n- k: 3 # c\n"},
		{"a new value brings its setter comments", "a: 1\n", "b", "# why\nk: v # kpt-set: ${v}\n", "a: 1\nb:\n  # why\n  k: v # kpt-set: ${v}\n"},
		{"flow stays flow", "a: { b: 1 }\n", "a c", "['x, y']", "a: { b: 1, c: ['x, y'] }\n"},
		{"a flow key with no value gets one", "{a, b: }\n", "", "{a: 1, b: 2}", "{a: 1, b: 2 }\n"},
		{"flow on several lines keeps its comments", "[\n  a, # a\n  b # b\n]\n", "", "[a, b, c]", "[\n  a, # a\n  b, # b\n  c\n]\n"},
		{"JSON stays JSON", `{"a": 1}`, "b c", "[x, true]", `{"a": 1, "b": {"c": ["x", true]}}`},
		{"indented JSON stays indented", "{\n\t\"a\": 1\n}\n", "b", "[x]", "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t\"x\"\n\t]\n}\n"},
		{"an edit below an alias gets its own copy", "a: &x\n  k: 1\nb: *x\n", "b l", "2", "a: &x\n  k: 1\nb:\n  k: 1\n  l: 2\n"},
		{"an inherited key is overridden", "a: &x {k: 1}\nb:\n  <<: *x\n", "b k", "2", "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
		{"an unused anchor stays", "a: &x 1\n", "a", "2", "a: &x 2\n"},
		{"an empty document is filled", "---\n# c\n", "a", "1", "---\n# c\na: 1\n"},
		{"a document's end marker stays last", "a: 1\n...\n", "b", "2", "a: 1\nb: 2\n...\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := setIn(c.text, 0, steps(c.path), node(t, c.value))
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range []struct{ reason, text, path, value, want string }{
		{"an alias would change too", "a: &x\n  k: 1\nb: *x\n", "a k", "2", "line 3: changing a.k would also change the alias *x"},
		{"a merged mapping would change too", "a: &x {k: 1}\nb: {<<: *x}\n", "a l", "2", "line 2: changing a.l would also change the alias *x"},
		{"a scalar has no keys", "a: 1\nb: x\n", "b c", "2", "line 2: b is not a mapping"},
		{"a list has no such item", "a: [x]\n", "a 1", "2", `line 1: a is a list, with no item "1"`},
		{"there is no document", "# only this\n", "a", "2", "there is no document 0"},
		{"the value is not text", "a: 1\n", "a", "\xff", "is not UTF-8"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			f, err := yamledit.Open(c.text)
			require.NoError(t, err)
			require.ErrorContains(t, f.Set(0, steps(c.path), yamledit.String(c.value)), c.want)
			assert.Equal(t, c.text, f.Text())
		})
	}
}

func setIn(text string, doc int, path []string, value *yaml.Node) (string, error) {
	return yamledit.Edit(text, func(f *yamledit.File) error { return f.Set(doc, path, value) })
}
