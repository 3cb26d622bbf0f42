package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const droppedComment = "a local comment is dropped, because upstream removed its place: "

func TestALocalCommentIsKeptOrReported(t *testing.T) {
	base := pkg("a.yaml", resource("Thing", "a", "spec:\n  # Theirs.\n  a: 1\n  b: 1\n  args:\n  - x\n  - z\n  env:\n  - name: A\n  - name: B\n"))
	for _, c := range []struct {
		reason, spec    string
		upstream, local []string
		dropped         string
	}{
		{reason: "above a deleted field", upstream: []string{"  b: 1\n", ""}, local: []string{"  b: 1", "  # mine\n  b: 1"}, dropped: "# mine"},
		{reason: "beside a deleted item", upstream: []string{"  - name: A\n", ""}, local: []string{"name: A", "name: A # mine"}, dropped: "# mine"},
		{reason: "in a list with no key", upstream: []string{"- x", "- w"}, local: []string{"- x", "- x # mine"}, dropped: "# mine"},
		{reason: "beside a value that becomes a map", upstream: []string{"b: 1", "b:\n    c: 1"}, local: []string{"b: 1", "b: 1 # mine"}, dropped: "# mine"},
		{reason: "a copy of upstream's", upstream: []string{"  b: 1\n", ""}, local: []string{"  b: 1", "  # Theirs.\n  b: 1"}, dropped: "# Theirs."},
		{reason: "under a strategy that overwrites", spec: "upgrade: {strategy: copy-merge}", local: []string{"b: 1", "b: 1 # mine"}, dropped: "# mine"},
		{reason: "beside a changed value", upstream: []string{"b: 1", "b: 2 # new"}, local: []string{"b: 1", "b: 1 # mine"}},
		{reason: "while upstream deletes its own", upstream: []string{"  # Theirs.\n  a: 1\n", ""}, local: []string{"name: B", "name: B # mine"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			result := run(t, request(t, base, edited(t, base, "a.yaml", c.upstream...), edited(t, clone(t, base), "a.yaml", c.local...), c.spec))
			assert.Empty(t, result.Conflicts)
			if c.dropped == "" {
				assert.Empty(t, result.Kept)
				assert.Contains(t, result.Files["a.yaml"], "# mine")
				return
			}
			assert.Equal(t, []string{"a.yaml: Thing a: " + droppedComment + `"` + c.dropped + `"`}, result.Kept)
		})
	}
}

func TestASecretsCommentsAndLinesStayHidden(t *testing.T) {
	const value = "  text: |\n    one\n    two\n    three\n"
	base := pkg("s.yaml", resource("Secret", "s", "stringData:\n  gone: a\n"+value))
	upstream := edited(t, base, "s.yaml", "  gone: a\n", "", "two", "theirs")
	result := merged(t, base, upstream, edited(t, clone(t, base), "s.yaml", "gone: a", "gone: a # was hunter2", "two", "hunter2"))
	assert.Equal(t, []string{"s.yaml: Secret s: " + droppedComment + "(hidden)"}, result.Kept)
	assert.Equal(t, []string{"s.yaml: Secret s: stringData.text: line 2: upstream has (hidden), local had (hidden)"}, conflicts(result))
	assert.NotContains(t, result.Files["Kptfile"], "hunter2")
}
