package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const generate = "kustomizationPolicy: generate"

func TestBuildWarnsOfAPackagesOwnKustomization(t *testing.T) {
	const (
		pod      = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, image: 'nginx:1'}]}\n"
		listsAll = "resources: [app.yaml, pod.yaml]\n"
	)
	for _, c := range []struct{ reason, kustomization, field, want string }{
		{"nothing is wrong", listsAll + "namespace: theirs\nimages: [{name: nginx, newTag: '3'}]\n", generate, ""},
		{"the namespace", listsAll + "namespace: theirs\n", inNamespace("ours"), "kustomization.yaml sets the namespace theirs, which undoes the variant's ours"},
		{"the same namespace", listsAll + "namespace: ours\n", inNamespace("ours"), ""},
		{"a tag", listsAll + "images: [{name: nginx, newTag: '3'}]\n", "images: [{name: nginx, newTag: '2'}]", "changes the image nginx, which undoes spec.images"},
		{"another part of the image", listsAll + "images: [{name: nginx, newName: mirror/nginx}]\n", "images: [{name: nginx, newTag: '2'}]", ""},
		{"a pin of a renamed image", listsAll + "images: [{name: nginx, newTag: '3'}]\n", "images: [{name: nginx, newName: mirror/nginx}]", "pins the image nginx to 3, which is lost"},
		{"a pin that the variant replaces", listsAll + "images: [{name: nginx, newTag: '3'}]\n", "images: [{name: nginx, newName: mirror/nginx, newTag: '3'}]", ""},
		{"a resource with no name", "resources: [job.yaml]\n", "", "would not deploy: job.yaml has a resource with only a generateName"},
		{"what upstream leaves out", "resources: [app.yaml, ../shared, 'https://example.com/a.yaml']\n", "", ""},
		{"what a function adds", listsAll, script("i = ctx.resource_list['items']\n[] if [r for r in i if r['kind'] == 'Secret'] else i.append({'apiVersion': 'v1', 'kind': 'Secret', 'metadata': {'name': 's'}})"),
			"kustomization.yaml does not list secret_s.yaml"},
		{"a file that is not there", "resources: [gone.yaml]\n", "", "would not deploy: kustomization.yaml lists gone.yaml"},
		{"a field that kustomize lacks", "resource: [app.yaml]\n", "", `would not deploy: kustomization.yaml: invalid Kustomization: json: unknown field "resource"`},
		{"a cycle", "resources: [.]\n", "", "includes itself"},
		{"a resource twice", "resources: [app.yaml, ./app.yaml]\n", "", `ConfigMap "base/app" is in both`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(krm.Files{
				"catalog/app/pod.yaml": pod, "catalog/app/kustomization.yaml": c.kustomization,
				"catalog/app/job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: job-}\n",
			})
			got := w.expect(map[string]Action{"east/app": Created}, variant("v", "catalog/app", "east/app", c.field))["east/app"].Warnings
			if c.want == "" {
				assert.Empty(t, got)
			} else if assert.Len(t, got, 1) {
				assert.Contains(t, got[0], c.want)
			}
		})
	}
}

func TestBuildSaysWhenASitesFolderWouldNotDeploy(t *testing.T) {
	two := func(first, second string) []string {
		return []string{variant("a", "catalog/app", "east/a", first, inNamespace("a")), variant("b", "catalog/app", "east/b", second, inNamespace("b"))}
	}
	for _, c := range []struct {
		reason string
		files  krm.Files
		input  []string
		want   string
	}{
		{"two contexts", nil, two("", ""), `Flux refuses ConfigMap "kptfile.kpt.dev", which is in both a/package-context.yaml and b/package-context.yaml; set kustomizationPolicy: generate`},
		{"two kustomizations", nil, two(generate, generate), ""},
		{"one resource in both", nil, []string{variant("a", "catalog/app", "east/a", generate), variant("b", "catalog/app", "east/b", generate)}, `ConfigMap "base/app", which is in both a/app.yaml and b/app.yaml`},
		{"YAML that is no resource", krm.Files{"catalog/app/values.yaml": "a: b\n"}, two(generate, ""), "Flux refuses b/values.yaml"},
		{"the site lists both", krm.Files{"east/kustomization.yaml": "resources: [a, ./b/]\n"}, two(generate, generate), ""},
		{"the site lists one", krm.Files{"east/kustomization.yaml": "resources: [a]\n"}, two(generate, generate), "kustomization.yaml does not list b"},
		{"the site lists a plain folder", krm.Files{"east/kustomization.yaml": "resources: [a, b]\n"}, two(generate, ""), "lists b, which has no kustomization"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(c.files)
			got := w.notices(c.input...)
			if c.want == "" {
				assert.Empty(t, got)
				return
			}
			require.Len(t, got, 1)
			assert.Contains(t, got[0], "the folder east would not deploy as a whole: ")
			assert.Contains(t, got[0], c.want)

			w.build(c.input...)
			assert.Empty(t, w.notices(c.input...), "nothing has changed")
			w.edit("catalog/app/app.yaml", "version: one", "version: two")
			w.options.Choice = Choice{Variants: []string{"a"}}
			assert.Equal(t, got, w.notices(c.input...), "a package outside the choice counts too")
		})
	}
}

func TestPruningWarnsOfASiteThatStillListsThePackage(t *testing.T) {
	w := newWorkspace(t)
	w.write(krm.Files{"east/kustomization.yaml": "resources: [./a, bb]\n"})
	kept := variant("bb", "catalog/app", "east/bb")
	w.build(kept, variant("a", "catalog/app", "east/a"), variant("b", "catalog/app", "east/b"))
	w.options.Prune = true
	got := w.expect(map[string]Action{"east/a": Removed, "east/b": Removed, "east/bb": Unchanged}, kept)
	assert.Equal(t, []string{"warning: would not deploy: the site's kustomization.yaml still lists a; remove that entry"}, got["east/a"].Warnings)
	assert.Empty(t, got["east/b"].Warnings)
}

func TestAWaveBuildsWhatItDerivesFrom(t *testing.T) {
	sites := strings.Replace(set("{name: east}, {name: west}", canaryFirst), "repo: catalog", "repo: city", 1)
	regions := strings.Replace(set("{name: region}", canaryFirst), "name: fleet", "name: regions", 1)
	chain := map[string]Action{"region/app": Upgraded, "city/app": Upgraded, "east/app": Upgraded}
	for reason, c := range map[string]struct {
		region string
		choice Choice
		want   map[string]Action
	}{
		"single variants":             {variant("region", "catalog/app", "region/app"), Choice{Wave: 1, Set: new("fleet")}, chain},
		"a later wave of the run":     {regions, Choice{Wave: 1}, chain},
		"not the wave of another set": {regions, Choice{Wave: 1, Set: new("fleet")}, map[string]Action{"city/app": Unchanged, "east/app": Unchanged}},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(krm.Files{"region/README": "", "city/README": ""})
			input := []string{canaryEast, sites, c.region, variant("city", "region/app", "city/app"), variant("other", "region/app", "west/other", generate)}
			w.build(input...)
			w.edit("catalog/app/app.yaml", "version: one", "version: two")
			w.options.Choice = c.choice
			if c.want["region/app"] == "" {
				assert.Equal(t, []string{"region/app is taken as it stands, because it waits for a wave of its own set"}, w.notices(input...))
			}
			w.expect(c.want, input...)
		})
	}
}

func TestASetPrunesItsOwnPackagesAndMustExist(t *testing.T) {
	w := newWorkspace(t)
	other := strings.Replace(set("{name: west, packageNames: [other]}"), "name: fleet", "name: other", 1)
	w.build(set("{name: east}, {name: west}"), other)
	w.options.Prune, w.options.Choice = true, Choice{Set: new("fleet")}
	w.expect(map[string]Action{"east/app": Unchanged, "west/app": Removed}, set("{name: east}"))

	w.options.Choice = Choice{Set: new("other")}
	_, err := w.try(folder.ReadWrite, set("{name: east}"))
	require.EqualError(t, err, `--set: the input has no set "other"`)
	w.options.Choice = Choice{Set: new("")}
	w.expect(map[string]Action{"west/other": Removed}, set("{name: east}"))
}

func TestAMissingUpstreamIsToldInTagsAndFolders(t *testing.T) {
	w := newWorkspace(t)
	testfiles.Commit(t, w.path("catalog"), "first")
	for upstream, want := range map[string]string{
		"app, revision: 3":                        "the folder catalog has no git tag app/v3",
		"app, revision: v1.2.0":                   "the folder catalog has no git tag app/v1.2.0",
		"app, workspaceName: one":                 "the folder catalog has no git tag app/one",
		"app, track: latest":                      "the folder catalog has no git tag app/vN",
		"app, track: ^1":                          `the folder catalog has no git tag app/VERSION in the range "^1"`,
		"none":                                    "none",
		"app, commit: " + strings.Repeat("a", 40): "at commit aaaaaaaaaaaa of catalog",
	} {
		got, err := w.try(folder.ReadOnly, variant("v", "catalog/"+upstream, "east/app"))
		require.NoError(t, err)
		assert.Contains(t, got["east/app"].Error, want)
		assert.NotRegexp(t, "workspace|published", got["east/app"].Error)
	}
}
