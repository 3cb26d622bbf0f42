package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// exampleFleet is a built copy of the bundled example.
type exampleFleet struct {
	*testing.T
	dir string
}

func buildExample(t *testing.T) exampleFleet {
	e := exampleFleet{t, t.TempDir()}
	require.NoError(t, os.CopyFS(e.dir, os.DirFS("../../examples")))
	require.NoError(t, os.Remove(filepath.Join(e.dir, "variant.yaml")))
	require.Equal(t, result{ExitOK, "created   berlin/web from catalog/web@main\ncreated   lima/web from catalog/web@main\n" +
		"created   osaka/web from catalog/web@main\n3 packages: 3 created\n", ""}, e.run("build"))
	return e
}

// run gives -f the folder that also holds the repositories.
func (e exampleFleet) run(args ...string) result {
	return run(e.T, "", append(args, "-f", e.dir, "--repos", filepath.Join(e.dir, "repos"))...)
}

func (e exampleFleet) edit(name, old, replacement string) {
	text := testfiles.Read(e, e.dir)[name]
	require.Contains(e, text, old)
	testfiles.Write(e, e.dir, krm.Files{name: strings.Replace(text, old, replacement, 1)})
}

func TestBuildExitCodes(t *testing.T) {
	e := buildExample(t)
	assert.Equal(t, result{ExitOK, "3 packages: 3 unchanged\n", ""}, e.run("build"))

	e.edit("repos/lima/web/deployment.yaml", "replicas: 2", "replicas: 5")
	e.edit("repos/catalog/web/deployment.yaml", "replicas: 2", "replicas: 3")
	got := e.run("build")
	assert.Equal(t, ExitDifference, got.code)
	assert.Regexp(t, `upgraded  lima/web .*\n  conflict: deployment.yaml: .*spec.replicas`, got.out)

	e.edit("repos/osaka/web/deployment.yaml", "replicas: 3", "replicas: [")
	got = e.run("build")
	assert.Equal(t, ExitError, got.code)
	assert.Regexp(t, `^failed    osaka/web \(variant default/web-osaka-web\)\n  deployment.yaml:\d+: `, got.err)
	assert.Contains(t, got.out, "3 packages: 2 unchanged, 1 failed; 1 with merge conflicts\n")
}

func TestDiffShowsASharedChangeOnce(t *testing.T) {
	e := buildExample(t)
	assert.Equal(t, result{ExitOK, "3 packages: 3 unchanged\n", ""}, e.run("diff"))
	e.edit("repos/catalog/web/deployment.yaml", "nginx:1.27.0", "nginx:1.28.0")

	text := e.run("diff")
	assert.Equal(t, ExitDifference, text.code)
	assert.Contains(t, text.out, "# The same change in 3 packages: berlin/web, lima/web, osaka/web\n--- a/berlin/web/deployment.yaml\n")
	assert.Equal(t, 1, strings.Count(text.out, "nginx:1.28.0"))

	var report diffReport
	require.NoError(t, json.Unmarshal([]byte(e.run("diff", "-o", "json").out), &report))
	assert.Equal(t, map[fleet.Action]int{fleet.Upgraded: 3}, report.Summary)
	require.Len(t, report.Changes, 2)
	assert.Equal(t, []string{"berlin/web", "lima/web", "osaka/web"}, report.Changes[1].Targets)
	assert.Contains(t, report.Changes[1].Hunks, "+          image: nginx:1.28.0\n")
}

func TestDiffKeepsUsersTextAsText(t *testing.T) {
	e := buildExample(t)
	testfiles.Write(t, e.dir, krm.Files{"repos/catalog/web/<b>`\x1b.md": "```\n@all \x1b[2J\n"})
	e.edit("fleet/osaka.yaml", "tier: edge", "tier: gone")
	for _, format := range []string{"text", "json", "markdown"} {
		assert.NotContains(t, e.run("diff", "-o", format).out, "\x1b", format)
	}
	markdown := e.run("diff", "--prune", "-o", "markdown").out
	assert.Contains(t, markdown, "### 3 packages: 2 upgraded, 1 removed\n\n**Removes** 1 package: `osaka/web`\n")
	assert.Contains(t, markdown, "`` <b>`\\x1b.md `` is added in 2 packages: `berlin/web`, `lima/web`\n\n````diff\n")
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var changes textdiff.Grouper
	changes.Add("a", textdiff.Compare(nil, krm.Files{"large": strings.Repeat("line\n", 20_000), "small": "shown\n"}))
	var out strings.Builder
	require.NoError(t, (&diffReport{Changes: changes.Groups()}).writeMarkdown(&out))
	assert.Contains(t, out.String(), "+shown\n```\n\n**Left out for length: 1 more section.**")
}

func TestDiffNeedsOnePlaceToCompareWith(t *testing.T) {
	for _, args := range []string{"diff -f -", "diff -f - --cluster --repos ."} {
		assert.Equal(t, result{ExitError, "", "error: give either --repos DIR or --cluster\n"}, run(t, "", strings.Fields(args)...))
	}
}

func TestProgressOnATerminalLeavesNoTrace(t *testing.T) {
	var screen strings.Builder
	p := newProgress(Streams{Out: &screen, Err: &screen})
	p.interactive = true
	p.advance(fleet.Result{Action: fleet.Unchanged}, 2)
	p.print(fleet.Result{Action: fleet.Removed, Target: "a/b"})
	assert.Regexp(t, "^\r1/2 packages\r +\rremoved   a/b\n$", screen.String())
}

func TestFunctionsWarnInTextAndJSON(t *testing.T) {
	e := buildExample(t)
	e.edit("fleet/set.yaml", "          mutators:\n", "          mutators:\n            - {image: example.com/advice, configMap: {source: \"ctx.resource_list['results'] = [{'severity': 'warning', 'message': 'no limits'}]\"}}\n")
	const standIn, warning = "--fn=example.com/advice=builtin:starlark:v0.5.0", "(example.com/advice): [warning]: no limits"

	assert.Contains(t, e.run("diff", standIn).out, warning)
	var report struct{ Packages []fleet.Result }
	require.NoError(t, json.Unmarshal([]byte(e.run("diff", standIn, "-o", "json").out), &report))
	require.Len(t, report.Packages[0].Warnings, 1)
	assert.Contains(t, report.Packages[0].Warnings[0], warning)
	got := e.run("build", standIn)
	assert.Equal(t, ExitOK, got.code)
	assert.Equal(t, 3, strings.Count(got.out, warning), got.out)

	assert.Contains(t, e.run("build", "--fn=a=builtin:starlark:v9").err, "--fn a: starlark:v9 is not built in")
}
