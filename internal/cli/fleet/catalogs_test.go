package fleet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const catalogAddress = "https://example.com/catalog.git"

func registered(name, branch, directory string) string {
	return fmt.Sprintf("apiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: %s}\nspec: {git: {repo: %q, branch: %s, directory: %s}}\n",
		name, catalogAddress, branch, directory)
}

// commit commits the catalog, and returns the commit.
func (w *workspace) commit(tags ...string) string {
	testfiles.Commit(w, w.path("catalog"), "change", tags...)
	return w.git("rev-parse", "HEAD")
}

func (w *workspace) git(args ...string) string { return testfiles.Git(w, w.path("catalog"), args...) }

func (w *workspace) lock(pkg string) kptfile.Lock {
	parsed, err := kptfile.Parse(w.files()[pkg+"/Kptfile"])
	require.NoError(w, err)
	return *parsed.Lock
}

var created, upgraded, unchanged = map[string]Action{"east/app": Created}, map[string]Action{"east/app": Upgraded}, map[string]Action{"east/app": Unchanged}

func TestMovesToTheNextReleaseBranchOfASharedClone(t *testing.T) {
	w := newWorkspace(t)
	w.write(krm.Files{"catalog/infra/app/Kptfile": plainKptfile, "catalog/infra/app/app.yaml": appYAML})
	for _, release := range [][3]string{{"v5", "one", "five"}, {"v6", "five", "six"}, {"later", "six", "seven"}} {
		w.edit("catalog/infra/app/app.yaml", "version: "+release[1], "version: "+release[2])
		w.commit()
		w.git("branch", release[0])
	}
	w.git("remote", "add", "origin", catalogAddress)
	on := func(branch string, fields ...string) []string {
		return []string{registered("infra", branch, "/infra"), variant("v", "infra/app, workspaceName: "+branch, "east/app", fields...)}
	}
	w.expect(created, on("v5")...)
	assert.Contains(t, w.files()["east/app/app.yaml"], "version: five")
	w.edit("east/app/app.yaml", "size: small", "size: site")

	mixed := w.build(registered("infra", "v5", "/infra"), on("v6")[1])
	assert.Contains(t, mixed["east/app"].Error, "the Repository infra is on the branch v5")

	// As after a rewrite of the branch's history.
	w.edit("east/app/Kptfile", w.lock("east/app").Commit, strings.Repeat("a", 40))
	for base, want := range map[string]string{"v6": "has the same content as the target", "v4": "has no git tag for v4"} {
		assert.Contains(t, w.build(on("v6", "upgrade: {base: "+base+"}")...)["east/app"].Error, want)
	}
	assert.Contains(t, w.build(on("v5", "upgrade: {base: v6}")...)["east/app"].Error, "is newer than the target")

	w.expect(upgraded, on("v6", "upgrade: {base: v5}")...)
	assert.Contains(t, w.files()["east/app/app.yaml"], "version: six\n  size: site\n")
	assert.Equal(t, kptfile.Lock{Repo: catalogAddress, Directory: "infra/app", Ref: "v6", Commit: w.git("rev-parse", "v6")}, w.lock("east/app"))

	w.git("switch", "--quiet", "v6")
	w.expect(unchanged, on("v6")...)
}

func TestACommitThatLeavesThePackageAloneChangesNothing(t *testing.T) {
	w := newWorkspace(t)
	pinned := func(commit string) string { return variant("v", "catalog/app, commit: '"+commit+"'", "east/app") }
	w.expect(created, pinned(w.commit()))
	w.write(krm.Files{"catalog/README": "news"})
	w.expect(unchanged, pinned(w.commit()))

	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	second := w.commit()
	w.edit("catalog/app/app.yaml", "version: two", "version: three")
	w.commit()
	w.expect(upgraded, pinned(second))
	assert.Contains(t, w.files()["east/app/app.yaml"], "version: two")
	assert.Contains(t, w.build(pinned(strings.Repeat("b", 40)))["east/app"].Error, "run pkgvar fetch")
}

func TestRangesMatchVersionTags(t *testing.T) {
	w := newWorkspace(t)
	w.commit("app/v1", "app/v1.2.0")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.commit("app/v2.0.0")
	assert.Equal(t, "catalog/app@v1.2.0", w.build(variant("v", "catalog/app, track: ^1", "east/app"))["east/app"].Upstream)
	notes := w.build(variant("v", "catalog/app, track: latest", "east/app"))["east/app"].Notes
	assert.Contains(t, strings.Join(notes, "\n"), "the tag v2.0.0 is newer")
}

func TestAnAdoptedPackageKeepsARealCommit(t *testing.T) {
	w := newWorkspace(t)
	byKpt := kptfile.Lock{Repo: catalogAddress, Directory: "app", Ref: "main", Commit: w.commit()}
	locked, err := kptfile.SetLock(plainKptfile, byKpt)
	require.NoError(t, err)
	w.write(krm.Files{"east/app/Kptfile": locked, "east/app/app.yaml": appYAML})
	adopting := variant("v", "catalog/app", "east/app", "adoptionPolicy: adoptExisting")
	w.commit()
	w.build(adopting)
	assert.Equal(t, byKpt, w.lock("east/app"))

	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.expect(upgraded, adopting)
	assert.Contains(t, w.lock("east/app").Commit, "sha256-", "no commit has these files")
	byKpt.Commit = w.commit()
	w.expect(upgraded, adopting)
	assert.Equal(t, byKpt, w.lock("east/app"))
}

func TestIgnoredFilesStayOutOfAChain(t *testing.T) {
	w := newWorkspace(t)
	chain := []string{variant("a", "catalog/app", "catalog/copy"), variant("b", "catalog/copy", "east/app")}
	w.write(krm.Files{"catalog/.gitignore": ".env\n", "catalog/app/.env": "secret"})
	w.commit()
	w.build(chain...)
	w.write(krm.Files{"catalog/copy/.env": "mine"})
	w.build(chain...)
	assert.Equal(t, "mine", w.files()["catalog/copy/.env"])
	assert.NotContains(t, w.files(), "east/app/.env")
}
