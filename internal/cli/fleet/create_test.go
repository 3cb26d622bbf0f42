package fleet

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestCreateThenUpdate(t *testing.T) {
	w := newWorkspace(t)
	w.expect(map[string]Action{"east/team/app": Created}, variant("v", "catalog/app", "east/team/app", inNamespace("one")))
	assert.Contains(t, w.files()["east/team/app/app.yaml"], "namespace: one")

	w.expect(map[string]Action{"east/team/app": Updated}, variant("v", "catalog/app", "east/team/app", inNamespace("two")))
	assert.Contains(t, w.files()["east/team/app/app.yaml"], "namespace: two")
}

func TestARepositoryObjectSaysWhereAndWhetherDeployed(t *testing.T) {
	w := newWorkspace(t)
	repository := "apiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: new}\nspec: {git: {directory: /blueprints}}\n"
	w.expect(map[string]Action{"new/blueprints/app": Created, "east/app": Created}, set("{name: new}, {name: east}"), repository)
	assert.Contains(t, w.files(), "east/app/package-context.yaml")
	assert.NotContains(t, w.files(), "new/blueprints/app/package-context.yaml")
}

func TestPipelinesThatAreNotIdempotentRunOnlyOnAChange(t *testing.T) {
	const grow = "[r['data'].update(size=r['data'].get('size', '') + '+') for r in ctx.resource_list['items'] if r['kind'] == 'ConfigMap']"
	w := newWorkspace(t)
	got := w.expect(map[string]Action{"east/app": Created, "west/app": Created},
		variant("plain", "catalog/app", "east/app", script(grow)),
		variant("overruled", "catalog/app", "west/app", script(grow), "packageContext: {data: {size: big}}"))
	assert.Contains(t, w.files()["east/app/app.yaml"], "size: small+\n")
	assert.Contains(t, strings.Join(got["west/app"].Notes, ""), "the package's pipeline reverts this")

	w.expect(map[string]Action{"west/app": Updated}, variant("overruled", "catalog/app", "west/app", script(grow), "packageContext: {data: {size: huge}}"))
	assert.Contains(t, w.files()["west/app/package-context.yaml"], "size: huge+\n")
}

func TestAResourceLeavesAPackageWhosePipelineRevertsAnotherChange(t *testing.T) {
	const revert = "[r['data'].update(size='fixed') for r in ctx.resource_list['items'] if r['kind'] == 'ConfigMap']"
	const account = "resources: [{name: extra, template: '{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}'}]"
	w := newWorkspace(t)
	fields := []string{script(revert), "packageContext: {data: {size: big}}"}
	w.build(variant("v", "catalog/app", "east/app", append(fields, account)...))
	require.Contains(t, w.files(), "east/app/templated/extra/serviceaccount-runner.yaml")

	w.expect(map[string]Action{"east/app": Updated}, variant("v", "catalog/app", "east/app", fields...))
	assert.NotContains(t, w.files(), "east/app/templated/extra/serviceaccount-runner.yaml")
}

func TestTheFirstBuildAfterNoRenderRenders(t *testing.T) {
	w := newWorkspace(t)
	input, renderer := variant("v", "catalog/app", "east/app", inNamespace("one")), w.options.Renderer
	w.options.Renderer = nil
	w.expect(map[string]Action{"east/app": Created}, input)
	assert.Contains(t, w.files()["east/app/app.yaml"], "namespace: base")

	w.options.Renderer = renderer
	w.expect(map[string]Action{"east/app": Updated}, input)
	assert.Contains(t, w.files()["east/app/app.yaml"], "namespace: one")
}

func TestBinaryFilesAndModesSurvive(t *testing.T) {
	w := newWorkspace(t)
	w.options.Diff = true
	mode := func(name string) fs.FileMode {
		info, err := os.Stat(w.path(name))
		require.NoError(t, err)
		return info.Mode().Perm()
	}
	w.write(krm.Files{"catalog/app/logo.png": "\x89\x00\xff\r\n", "catalog/app/run.sh": "true\n"})
	require.NoError(t, os.Chmod(w.path("catalog/app/run.sh"), 0o755))
	input := variant("v", "catalog/app", "east/app", inNamespace("one"))
	w.build(input)
	assert.Equal(t, fs.FileMode(0o755), mode("east/app/run.sh"))

	require.NoError(t, os.Chmod(w.path("east/app/app.yaml"), 0o600))
	require.NoError(t, os.Chmod(w.path("catalog/app/run.sh"), 0o644))
	diff := w.build(input)["east/app"].Diff
	assert.Equal(t, "100644", diff[len(diff)-1].Mode)
	assert.Equal(t, fs.FileMode(0o644), mode("east/app/run.sh"), "upstream's change arrives")
	assert.Equal(t, fs.FileMode(0o600), mode("east/app/app.yaml"), "the local one stays")
	assert.Equal(t, "\x89\x00\xff\r\n", w.files()["east/app/logo.png"])
}

func TestAFailureLeavesItsPackageAndSparesTheRest(t *testing.T) {
	cases := []struct{ reason, input, want string }{
		{"a function fails", variant("v", "catalog/app", "east/app", script("fail('no way')")), "no way"},
		{"the variant has a mistake", variant("v", "catalog/app", "east/app", "pipline: {}"), `did you mean "pipeline"`},
		{"the upstream is missing", variant("v", "catalog/absent", "east/app"), "there is no package at catalog/absent"},
		{"the upstream has no tags", variant("v", "catalog/app, revision: 2", "east/app"), "has no git tag app/v2"},
		{"a repository is misspelt", variant("v", "catalgo/app", "east/app"), `repository "catalgo" has no folder`},
		{"two variants write it", variant("v", "catalog/app", "east/app") + "---\n" + variant("w", "catalog/app", "east/app"), "a package has one variant"},
		{"another is inside it", variant("v", "catalog/app", "east/app") + "---\n" + variant("w", "catalog/app", "east/app/x"), "cannot be nested"},
		{"it derives from itself", variant("v", "east/app", "east/app"), "is the same package as spec.upstream"},
		{"another variant built it", variant("w", "catalog/app", "east/app"), "belongs to the variant default/v"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.build(variant("v", "catalog/app", "east/app"))
			before := testfiles.Read(t, w.path("east"))
			got := w.build(c.input, variant("good", "catalog/app", "west/app"))
			assert.Contains(t, got["east/app"].Error, c.want)
			assert.Equal(t, before, testfiles.Read(t, w.path("east")))
			assert.Equal(t, Created, got["west/app"].Action)
		})
	}
}

func TestNothingIsWrittenOutside(t *testing.T) {
	w, outside := newWorkspace(t), t.TempDir()
	require.NoError(t, os.Symlink(outside, w.path("east/link")))
	require.NoError(t, os.Symlink(outside, w.path("west/.pkgvar")))
	before := w.files()
	got, err := w.try(folder.ReadWrite, variant("a", "catalog/app", "east/link/app"), variant("b", "catalog/app", "east/../../app"),
		variant("c", "catalog/app", "../app"), variant("d", "catalog/app", "east/.git/app"), variant("e", "catalog/app", "west/app"))
	require.NoError(t, err)
	require.Len(t, got, 5)
	for target, result := range got {
		assert.Equal(t, Failed, result.Action, target)
	}
	assert.Empty(t, testfiles.Read(t, outside))
	assert.Equal(t, before, w.files())
}

func TestAnInterruptStopsBetweenPackages(t *testing.T) {
	w := newWorkspace(t)
	var input []string
	for i := range 500 {
		input = append(input, variant(fmt.Sprint("v", i), "catalog/app", fmt.Sprint("east/app", i), inNamespace("one")))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reported := 0
	w.options.Report = func(Result, int) { reported++; interrupt() }
	inputs := manifests.Read([]string{"-"}, strings.NewReader(strings.Join(input, "---\n")))
	require.ErrorIs(t, Build(ctx, inputs, w.dir, folder.ReadWrite, w.options), context.Canceled)

	written := 0
	for name, text := range testfiles.Read(t, w.path("east")) {
		if strings.HasSuffix(name, "app.yaml") {
			written++
			assert.Contains(t, text, "namespace: one", name)
		}
	}
	assert.Equal(t, reported, written)
	assert.Less(t, written, len(input))
}
