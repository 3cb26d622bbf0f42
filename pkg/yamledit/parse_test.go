package yamledit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

func TestParseNamesTheLine(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"a duplicate key", "a: 1\nb: 2\n'a': 3\n", `line 3: duplicate key "a", first on line 1`},
		{"a tab", "a:\n\tb: 1\n", "line 2: found character that cannot start any token; indent with spaces"},
		{"a mistake on the first line", "a: b: c\n", "line 1: mapping values are not allowed"},
		{"a key between two indentations", "a: 1\nb:\n  c: 1\n  d:\n      e: 1\n    f: 2\ng: 3\n", "line 6: did not find expected key"},
		{"a key among items, on an open last line", "a:\n  - b\n  - c\n  d: 1", "line 4: did not find expected '-' indicator"},
		{"an unclosed list", "a: 1\nb: [x\nc: 2\n", "line 2: did not find expected ',' or ']'"},
		{"a no-break space", "a:\u00A01\nb: 2\n", "line 1 has a no-break space"},
		{"a later document", "a: 1\n---\nb: c: d\n", "line 3: "},
		{"an unknown anchor", "a: 1\nb: *x\n", "line 2: unknown anchor"},
		{"an alias inside its anchor", "a: &x [*x]\n", "line 1: alias *x refers to a value that contains it"},
		{"an alias into another document", "a: &x 1\n---\nb: *x\n", "line 3: alias *x"},
		{"a merge of a scalar", "a: 1\n<<: 2\n", "line 2: the merge key"},
		{"a template action", "a: 1\nb: {{ .x }}\n", "line 2: a key must be a scalar"},
		{"a control character", "a: 1\nb: \x01\n", "line 2: control characters"},
		{"another encoding", "a: 1\nb: gr\xf6\xdfe\n", "line 2: the text is not UTF-8"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := yamledit.Parse(c.text)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// aliasChain returns anchors that each use the one before as the format says.
func aliasChain(length int, format string) string {
	text := "a0: &a0 {k: v}\n"
	for i := 1; i < length; i++ {
		text += fmt.Sprintf("a%d: &a%d %s\n", i, i, strings.ReplaceAll(format, "*", fmt.Sprintf("*a%d", i-1)))
	}
	return text
}

func TestParseLimits(t *testing.T) {
	_, err := yamledit.Parse(nested(yamledit.MaxDepth))
	require.NoError(t, err)
	for reason, text := range map[string]string{
		"one level too deep":       nested(yamledit.MaxDepth + 1),
		"past the library's limit": nested(1 << 20),
		"exponential aliases":      aliasChain(60, "[*, *, *, *]"),
		"exponential merges":       aliasChain(60, "{<<: [*, *]}"),
		"depth through aliases":    aliasChain(yamledit.MaxDepth, "[*]"),
		"a long scalar many times": "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]",
	} {
		_, err := yamledit.Parse(text)
		assert.ErrorIs(t, err, yamledit.ErrLimit, reason)
	}
}
