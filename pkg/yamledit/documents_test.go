package yamledit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func TestEditsStayInTheirDocument(t *testing.T) {
	got, err := yamledit.Edit("a: 1\n# end\n---\n--- # third\na: 1\n---\na: 1", func(f *yamledit.File) error {
		require.Len(t, f.Roots(), 4)
		require.NoError(t, f.Set(0, steps("b"), node(t, "2")))
		require.NoError(t, f.Set(2, steps("a"), node(t, "3")))
		return f.Set(2, steps("c"), node(t, "4"))
	})
	require.NoError(t, err)
	assert.Equal(t, "a: 1\nb: 2\n# end\n---\n--- # third\na: 3\nc: 4\n---\na: 1", got)
}

func TestAppendDocument(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"an empty text gets no marker", "", "k:\n  l: 1\n"},
		{"comments stay on top", "# licence", "# licence\nk:\n  l: 1\n"},
		{"the style is the last document's", "a:\r\n    b: 1", "a:\r\n    b: 1\r\n---\r\nk:\r\n    l: 1\r\n"},
		{"an open block scalar keeps its value", "a: |\n  x", "a: |-\n  x\n---\nk:\n  l: 1\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := yamledit.AppendDocument(c.text, node(t, "{k: {l: 1}}"))
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestRemoveDocument(t *testing.T) {
	for _, c := range []struct {
		reason, text string
		doc          int
		want         string
	}{
		{"a later one goes with its marker", "a: 1\n---\nb: 2\n---\nc: 3\n", 1, "a: 1\n---\nc: 3\n"},
		{"the first leaves no marker on top", "\uFEFFa: 1\n---\n# b\nb: 2\n", 0, "\uFEFF# b\nb: 2\n"},
		{"a header above the first marker stays", "# licence\n---\na: 1\n---\nb: 2\n", 0, "# licence\n---\nb: 2\n"},
		{"the only one leaves nothing", "# a\na: 1\n", 0, ""},
	} {
		t.Run(c.reason, func(t *testing.T) {
			got, err := yamledit.RemoveDocument(c.text, c.doc)
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}
