package yamledit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func TestDelete(t *testing.T) {
	for _, c := range []struct{ reason, text, path, want string }{
		{"an absent key changes nothing", "a:  1", "b c", "a:  1"},
		{"comments on other lines stay", "# top\na: 1 # a\n\n# b\nb: 2\n", "a", "# top\n\n# b\nb: 2\n"},
		{"the last key leaves an empty mapping", "a:\n  b: 1\nc: 2\n", "a b", "a: {}\nc: 2\n"},
		{"the next key moves up to the dash", "- a: 1\n  b: 2\n", "0 a", "- b: 2\n"},
		{"an item goes with all its lines", "l:\n- a: |\n    x\n  b: 2\n- c\n", "l 0", "l:\n- c\n"},
		{"no final break is added", "a: 1\r\nb: 2", "b", "a: 1"},
		{"a block scalar keeps its final break", "a: |\n  x\nb: 2", "b", "a: |\n  x\n"},
		{"a block scalar must not swallow a comment", "a: |\n  x\nb:\n  c: 1\n  # d: 2\n", "b", "a: |\n  x\n"},
		{"a first flow entry takes the comma after", "{a: 1, b: 2}", "a", "{b: 2}"},
		{"a last flow entry takes the comma before", "{a: 1, b: 2}", "b", "{a: 1}"},
		{"indented JSON has no trailing comma", "{\n  \"a\": 1,\n  \"b\": 2\n}", "b", "{\n  \"a\": 1\n}"},
		{"an inherited key goes only here", "a: &x {k: 1, l: 2}\nb:\n  <<: *x\n", "b k", "a: &x {k: 1, l: 2}\nb:\n  l: 2\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := yamledit.Delete(c.text, 0, steps(c.path))
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestDeleteKeepsAnAnchorInUse(t *testing.T) {
	_, err := yamledit.Delete("a: &x 1\nb: *x\n", 0, steps("a"))
	assert.ErrorContains(t, err, "line 2: changing a would also change the alias *x")
}

func TestDeleteEmpty(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"emptied parents go too", "k: 1\na:\n  b: []\n", "k: 1\n"},
		{"a parent with other keys stays", "a:\n  b:\n  c: 1\n", "a:\n  c: 1\n"},
		{"a value that is not empty stays", "a:\n  b: [1]\n", "a:\n  b: [1]\n"},
		{"a key with a comment stays", "a:\n  b: [] # none\n", "a:\n  b: [] # none\n"},
		{"a parent with a comment stays", "a: # why\n  b: []\n", "a: {} # why\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := yamledit.Edit(c.text, func(f *yamledit.File) error { return f.DeleteEmpty(0, steps("a b")) })
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}
