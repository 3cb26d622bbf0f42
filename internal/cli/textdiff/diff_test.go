package textdiff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/terminal"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestWrite(t *testing.T) {
	cases := []struct {
		reason        string
		before, after krm.Files
		want          string
	}{
		{"equal files give nothing", krm.Files{"f": "a\n"}, krm.Files{"f": "a\n"}, ""},
		{"an edit has context", krm.Files{"f": "a\nb\n"}, krm.Files{"f": "a\nc\n"}, "--- a/p/f\n+++ b/p/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"a new file", nil, krm.Files{"f": "a\n"}, "--- /dev/null\n+++ b/p/f\n@@ -0,0 +1 @@\n+a\n"},
		{"a removed file", krm.Files{"f": "a\n"}, nil, "--- a/p/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"},
		{"a new empty file still shows", nil, krm.Files{"f": ""}, "--- /dev/null\n+++ b/p/f\n"},
		{"binary content is not printed", krm.Files{"f": "\x00a"}, krm.Files{"f": "\xff"}, "Binary files a/p/f and b/p/f differ\n"},
		{"control characters are escaped", nil, krm.Files{"\x1bf": "\x1b[2J\n"}, "--- /dev/null\n+++ b/p/\\x1bf\n@@ -0,0 +1 @@\n+\\x1b[2J\n"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			var out strings.Builder
			Write(&out, terminal.Palette{}, "p", Compare(c.before, c.after)...)
			assert.Equal(t, c.want, out.String())
		})
	}
}

func TestWriteColoursARemovedLineThatLooksLikeAHeader(t *testing.T) {
	var out strings.Builder
	palette := terminal.Palette{Enabled: true}
	Write(&out, palette, "", Compare(krm.Files{"f": "-- x\n"}, krm.Files{"f": "y\n"})...)
	assert.Contains(t, out.String(), palette.Bold("--- a/f"))
	assert.Contains(t, out.String(), palette.Red("--- x"))
	assert.Contains(t, out.String(), palette.Green("+y"))
}

func TestGrouper(t *testing.T) {
	pod := func(site, app, sidecar string) krm.Files {
		return krm.Files{"pod.yaml": "kind: Pod\nmetadata:\n  namespace: " + site + "\nspec:\n  containers:\n" +
			"  - name: app\n    image: " + app + "\n  - name: sidecar\n    image: " + sidecar + "\n"}
	}
	var grouper Grouper
	grouper.Add("b", Compare(pod("b", "v1", "v1"), pod("b", "v2", "v1")))
	grouper.Add("a", Compare(pod("a", "v1", "v1"), pod("a", "v2", "v1")))
	grouper.Add("other-container", Compare(pod("a", "v1", "v1"), pod("a", "v1", "v2")))
	grouper.Add("other-value", Compare(pod("a", "v1", "v1"), pod("a", "v3", "v1")))

	groups := grouper.Groups()
	require.Len(t, groups, 3)
	assert.Equal(t, []string{"a", "b"}, groups[0].Targets, "unchanged lines do not split a group")
	assert.Equal(t, 2, groups[0].Count)
	assert.Equal(t, Compare(pod("a", "v1", "v1"), pod("a", "v2", "v1"))[0], groups[0].Change, "the first target is shown")
}

func TestMarkdownKeepsTextInside(t *testing.T) {
	assert.Equal(t, "`<b>@all`", MarkdownCode("<b>@all"))
	assert.Equal(t, "``` a``b\\n# c ```", MarkdownCode("a``b\n# c"))
	assert.Equal(t, "`````diff\n ````\n<script>\n`````\n", MarkdownBlock("diff", " ````\n<script>\n"))
}
