package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func (w *workspace) bases(repository string) []string {
	names, err := filepath.Glob(w.path(repository + "/.pkgvar/bases/*"))
	require.NoError(w, err)
	return names
}

func TestFilesAsTheyStandAreFollowedFromOneKeptBase(t *testing.T) {
	w := newWorkspace(t)
	input := set("{name: east, packageNames: [a, b]}")
	w.build(input)
	first := w.bases("east")
	require.Len(t, first, 1)

	w.edit("east/a/app.yaml", "size: small", "size: large")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.expect(map[string]Action{"east/a": Upgraded, "east/b": Upgraded}, input)
	assert.Contains(t, w.files()["east/a/app.yaml"], "version: two\n  size: large\n")
	assert.Len(t, w.bases("east"), 1)
	assert.NotEqual(t, first, w.bases("east"))
}

func TestTagsAreRevisions(t *testing.T) {
	w := newWorkspace(t)
	testfiles.Commit(t, w.path("catalog"), "one", "app/v1")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	testfiles.Commit(t, w.path("catalog"), `kpt:{"package":"app","workspaceName":"2.0.0"}`, "app/v2")
	w.edit("catalog/app/app.yaml", "version: two", "version: unreleased")

	for _, step := range [][2]string{{"revision: 1", "one"}, {"track: ^2", "two"}, {"workspaceName: v1", "one"}, {"revision: -1", "unreleased"}, {"track: latest", "two"}} {
		w.build(variant("v", "catalog/app, "+step[0], "east/app", inNamespace("one"), "upgrade: {strategy: resource-merge}"))
		assert.Contains(t, w.files()["east/app/app.yaml"], "version: "+step[1], step[0])
	}
	assert.Empty(t, w.bases("east"), "git has the base of a tag")
}

func TestAConflictWaitsUntilAPersonClearsIt(t *testing.T) {
	w := newWorkspace(t)
	input := variant("v", "catalog/app", "east/app")
	w.build(input)
	w.edit("east/app/app.yaml", "size: small", "size: local")
	w.edit("catalog/app/app.yaml", "size: small", "size: upstream")

	for range 2 {
		conflicts := w.build(input)["east/app"].Conflicts
		require.Len(t, conflicts, 1)
		assert.Regexp(t, "data.size.*upstream.*local", conflicts[0])
	}
	w.edit("east/app/Kptfile", `status: "False"`, `status: "True"`)
	assert.Empty(t, w.build(input)["east/app"].Conflicts)
}

func TestAFunctionsEditIsNoConflict(t *testing.T) {
	w := newWorkspace(t)
	input := variant("v", "catalog/app", "east/app", script("[r['data'].update(size='set') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]"))
	w.build(input)
	w.edit("catalog/app/app.yaml", "size: small", "size: upstream")
	assert.Empty(t, w.expect(map[string]Action{"east/app": Upgraded}, input)["east/app"].Conflicts)
	assert.NotContains(t, w.files()["east/app/Kptfile"], "conflict")
}

func TestOurRecordIsNoLocalChange(t *testing.T) {
	w := newWorkspace(t)
	input := variant("v", "catalog/app", "east/app", "upgrade: {strategy: fast-forward}")
	w.build(input)
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.expect(map[string]Action{"east/app": Upgraded}, input)
}

func TestALostBaseIsNeverGuessed(t *testing.T) {
	w := newWorkspace(t)
	testfiles.Commit(t, w.path("catalog"), "one", "app/v1")
	w.write(krm.Files{"catalog/app/README": "never committed"})
	w.build(variant("v", "catalog/app", "east/app"))
	w.edit("east/app/app.yaml", "size: small", "size: large")
	require.NoError(t, os.RemoveAll(w.path("east/.pkgvar")))
	w.edit("catalog/app/app.yaml", "version: one", "version: two")

	assert.Contains(t, w.build(variant("v", "catalog/app", "east/app"))["east/app"].Error, "spec.upgrade.base")
	w.expect(map[string]Action{"east/app": Upgraded}, variant("v", "catalog/app", "east/app", "upgrade: {base: 1}"))
}

func TestChainsBuildInOrder(t *testing.T) {
	w := newWorkspace(t)
	input := []string{
		variant("third", "west/b, workspaceName: packagevariant-1", "east/a"),
		variant("second", "west/c", "west/b"),
		variant("first", "catalog/app", "west/c", inNamespace("one")),
	}
	w.expect(map[string]Action{"east/a": Created, "west/b": Created, "west/c": Created}, input...)
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	got := w.expect(map[string]Action{"east/a": Upgraded, "west/b": Upgraded, "west/c": Upgraded}, input...)
	assert.Empty(t, got["east/a"].Conflicts)
	assert.Regexp(t, "(?s)namespace: one.*version: two", w.files()["east/a/app.yaml"])

	w.write(krm.Files{"catalog/app/app.yaml": appYAML + "broken: [\n"})
	got = w.expect(map[string]Action{"east/a": Failed, "west/b": Failed, "west/c": Failed}, input...)
	assert.Contains(t, got["west/b"].Error, "variant first has not built it")
}

func TestACycleIsNamed(t *testing.T) {
	w := newWorkspace(t)
	got := w.expect(map[string]Action{"east/a": Failed, "east/b": Failed, "east/c": Failed},
		variant("tail", "east/a", "east/c"), variant("a", "east/b", "east/a"), variant("b", "east/a", "east/b"))
	assert.Equal(t, "the upstreams form a cycle: a derives from b derives from a", got["east/b"].Error)
}

func TestIgnoredFilesAreCopiedAsTheyAre(t *testing.T) {
	w := newWorkspace(t)
	const sample = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\n  annotations: {kpt.dev/config-injection: required}\ndata: {a: one}\n"
	ignored := krm.Files{"samples/context.yaml": sample, "samples/template.yaml": sample + "${MORE}\n"}
	w.write(krm.Files{"catalog/app/.krmignore": "samples/\n"})
	for _, version := range []string{"one", "two"} {
		for name, text := range ignored {
			w.write(krm.Files{"catalog/app/" + name: strings.Replace(text, "one", version, 1)})
		}
		w.build(variant("v", "catalog/app", "east/app", inNamespace("one")))
		for name := range ignored {
			assert.Equal(t, w.files()["catalog/app/"+name], w.files()["east/app/"+name], version)
		}
		w.edit("east/app/app.yaml", "size: ", "size: x") // so that the upgrade is a merge
	}
}
