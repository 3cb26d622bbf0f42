package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
)

func TestInspect(t *testing.T) {
	w := newWorkspace(t)
	cases := []struct {
		reason, dir string
		input       []string
		want        string
	}{
		{"a cycle of heads shows in the input", "", []string{variant("a", "x/b", "x/a"), variant("b", "x/a", "x/b")}, "form a cycle"},
		{"releases may exist, and break a cycle", "", []string{variant("a", "x/b, revision: 1", "x/a"), variant("b", "x/a, track: latest", "x/b")}, ""},
		{"a set and a variant can collide", "", []string{set("{name: x}"), variant("a", "x/b", "x/app")}, "a package has one variant"},
		{"with folders a revision must exist", w.dir, []string{variant("a", "catalog/app, revision: 1", "east/a")}, "the folder catalog has no git tag app/v1"},
		{"and so must a package", w.dir, []string{variant("a", "catalog/absent", "east/a")}, "there is no package at catalog/absent"},
		{"unless a variant builds it", w.dir, []string{variant("a", "catalog/app", "east/a"), variant("b", "east/a", "east/b")}, ""},
	}
	for _, c := range cases {
		inputs := manifests.Read([]string{"-"}, strings.NewReader(strings.Join(c.input, "---\n")))
		variants, mistakes, err := Inspect(t.Context(), inputs, c.dir)
		require.NoError(t, err)
		assert.Len(t, variants, len(c.input))
		if c.want == "" {
			assert.Empty(t, mistakes, c.reason)
		} else {
			assert.ErrorContains(t, mistakes.Err(), c.want, c.reason)
		}
	}
}
