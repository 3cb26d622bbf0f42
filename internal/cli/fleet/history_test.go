package fleet

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

var eastApp = variant("v", "catalog/app", "east/app")

func (w *workspace) gitAtTop(args ...string) string { return testfiles.Git(w, w.dir, args...) }

func (w *workspace) commitAll() { testfiles.Commit(w, w.dir, "work") }

func (w *workspace) clone(options ...string) *workspace {
	dir := w.TempDir()
	w.gitAtTop(append([]string{"clone", "file://" + w.dir, dir}, options...)...)
	return &workspace{w.T, dir, w.options}
}

// upgradesWithItsEdit needs the base.
func (w *workspace) upgradesWithItsEdit() {
	w.Helper()
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	w.edit("catalog/app/app.yaml", "version: ", "version: after-")
	assert.Empty(w, w.expect(map[string]Action{"east/app": Upgraded}, eastApp)["east/app"].Conflicts)
	assert.Regexp(w, "version: after-.*\n  size: mine", w.files()["east/app/app.yaml"])
}

func TestABaseThatGitHasIsNotKeptAgain(t *testing.T) {
	w := newWorkspace(t)
	w.commitAll()
	w.build(eastApp)
	assert.Empty(t, append(w.bases("."), w.bases("east")...))
	w.commitAll()

	review := w.clone("--depth=1")
	review.expect(map[string]Action{"east/app": Unchanged}, eastApp)
	assert.Empty(t, review.gitAtTop("status", "--porcelain"))

	for _, text := range []string{"later", "and later"} {
		w.write(krm.Files{"catalog/app/README": text})
		w.commitAll()
	}
	w.clone().upgradesWithItsEdit()

	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	w.commitAll()
	w.gitAtTop("config", "uploadpack.allowFilter", "true")
	for _, option := range []string{"--depth=1", "--filter=blob:none"} {
		assert.Contains(t, w.clone(option).build(eastApp)["east/app"].Error, "get its whole history", option)
	}
}

func TestABaseIsKeptIfItsCommitMayGo(t *testing.T) {
	t.Parallel()
	for reason, prepare := range map[string]func(*workspace) *workspace{
		"on another branch": func(w *workspace) *workspace { w.gitAtTop("switch", "-c", "topic"); return w },
		"not pushed":        func(w *workspace) *workspace { return w.clone() },
		"in a shallow clone": func(w *workspace) *workspace {
			w.edit("catalog/app/app.yaml", "version: one", "version: two")
			w.commitAll()
			return w.clone("--depth=1")
		},
		"in another checkout": func(w *workspace) *workspace {
			w.edit("catalog/app/app.yaml", "version: one", "version: two")
			testfiles.Commit(w, w.path("catalog"), "two")
			return w
		},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.commitAll()
			w = prepare(w)
			w.write(krm.Files{"catalog/app/app.yaml": strings.Replace(appYAML, "one", "two", 1)})
			w.commitAll()
			w.build(eastApp)
			assert.Len(t, w.bases("."), 1)
		})
	}
}

func TestALostBaseIsFoundInTheCatalogsHistory(t *testing.T) {
	w := newWorkspace(t)
	testfiles.Commit(t, w.path("catalog"), "one")
	w.build(eastApp)
	require.Len(t, w.bases("east"), 1)
	require.NoError(t, os.RemoveAll(w.path("east/.pkgvar")))
	w.upgradesWithItsEdit()
}

func TestABaseThatAMergeRemovedIsFoundInHistory(t *testing.T) {
	w := newWorkspace(t)
	west := variant("w", "catalog/app", "west/app")
	w.commitAll()
	w.write(krm.Files{"catalog/app/README": "never committed"})
	w.build(west)
	require.NoError(t, os.Remove(w.path("catalog/app/README")))
	w.commitAll()

	w.gitAtTop("switch", "-c", "site")
	w.write(krm.Files{"catalog/app/README": "never committed"})
	w.build(eastApp, west)
	require.NoError(t, os.Remove(w.path("catalog/app/README")))
	w.commitAll()
	w.gitAtTop("switch", "main")
	w.expect(map[string]Action{"west/app": Upgraded}, west)
	w.commitAll()
	w.gitAtTop("merge", "--no-edit", "site")
	require.Empty(t, w.bases("."))
	w.clone().upgradesWithItsEdit()
}

func TestAConflictNeedsNoArchiveOfACommittedPackage(t *testing.T) {
	w := newWorkspace(t)
	w.commitAll()
	w.build(eastApp)
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	before := testfiles.Read(t, w.path("east/app"))
	for _, sizes := range [][2]string{{"small", "large"}, {"large", "huge"}} {
		w.edit("catalog/app/app.yaml", sizes[0], sizes[1])
		w.commitAll()
		got := w.build(eastApp)["east/app"]
		require.Len(t, got.Conflicts, 1)
		assert.Contains(t, got.Conflicts[0], "mine")
		assert.Empty(t, append(w.bases("."), w.bases("east")...))
	}
	w.commitAll()
	w = w.clone()
	w.edit("catalog/app/app.yaml", "huge", "small")
	assert.Empty(t, w.build(eastApp)["east/app"].Conflicts)
	assert.Equal(t, before, testfiles.Read(t, w.path("east/app")), "taking the change back gives the package as it was")
}

func TestNoArchiveHasAToken(t *testing.T) {
	const lock = "upstream:\n  type: git\n  git: {repo: 'https://ci:TOKEN@example.com/a', directory: app, ref: main}\n"
	w := newWorkspace(t)
	w.write(krm.Files{"catalog/app/Kptfile": plainKptfile + lock})
	w.build(eastApp)
	w.write(krm.Files{"east/app/Kptfile": strings.ReplaceAll(w.files()["east/app/Kptfile"], "catalog.git", "https://ci:TOKEN@example.com/catalog.git")})
	require.Contains(t, w.files()["east/app/Kptfile"], "TOKEN")
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	w.edit("catalog/app/app.yaml", "size: small", "size: large")
	require.Len(t, w.build(eastApp)["east/app"].Conflicts, 1)
	require.Len(t, w.bases("east"), 3)
	w.requireNoToken()
}

func (w *workspace) requireNoToken() {
	w.Helper()
	require.NotContains(w, w.files()["east/app/Kptfile"], "TOKEN")
	for _, name := range w.bases("east") {
		text, err := exec.Command("tar", "-xOf", name, "Kptfile").Output()
		require.NoError(w, err)
		require.NotContains(w, string(text), "TOKEN")
	}
}

func TestATokenLeavesTheArchiveOfAnOpenConflict(t *testing.T) {
	w := newWorkspace(t)
	w.build(eastApp)
	w.edit("east/app/app.yaml", "size: small", "size: mine")
	withToken := func(text string) string {
		return strings.ReplaceAll(text, "catalog.git", "https://ci:TOKEN@example.com/catalog.git")
	}
	earlier := &folder.Package{Files: testfiles.Read(t, w.path("east/app"))}
	named := earlier.Digest()
	earlier.Files[krm.KptfileName] = withToken(earlier.Files[krm.KptfileName])
	w.edit("catalog/app/app.yaml", "size: small", "size: large")
	w.build(eastApp)

	// As an earlier release left it.
	repos, err := folder.Open(w.dir, folder.ReadWrite)
	require.NoError(t, err)
	require.NoError(t, repos.KeepBase("east", earlier.Digest(), earlier))
	repos.Close()
	w.write(krm.Files{"east/app/Kptfile": strings.ReplaceAll(withToken(w.files()["east/app/Kptfile"]), named, earlier.Digest())})
	require.Contains(t, w.files()["east/app/Kptfile"], earlier.Digest())

	require.Len(t, w.build(eastApp)["east/app"].Conflicts, 1)
	w.requireNoToken()
	w.edit("catalog/app/app.yaml", "size: large", "size: small")
	assert.Empty(t, w.build(eastApp)["east/app"].Conflicts)
	assert.Contains(t, w.files()["east/app/app.yaml"], "size: mine")
}
