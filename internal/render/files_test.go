package render_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func windows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestUnchangedFilesKeepTheirBytes(t *testing.T) {
	files := krm.Files{
		"Kptfile":               windows("# mine\n" + kptfile(setNamespace)),
		"cm.yaml":               configMap,
		"role.yaml":             windows("---\nkind:   ClusterRole\n\napiVersion: rbac.authorization.k8s.io/v1\nmetadata:\n        name: 'r'   # spaced\n---\n"),
		"class.json":            `{"apiVersion":"storage.k8s.io/v1","kind":"StorageClass","metadata":{"name":"fast"}}`,
		"chart/Chart.yaml":      "apiVersion: v2\nname: chart\n",
		"chart/values.yaml":     "replicas:   3\n",
		"chart/templates/a.yml": "{{- if .Values.on }}\nkind: Service\n{{- end }}\n",
		"dashboard.json":        "[1, 2",
		"notes.yaml":            "# only a comment\n",
		"empty.yaml":            "",
		"logo (1).png":          "\x89PNG\r\n\x00\xff",
	}
	want := files.Clone()
	want["cm.yaml"] = movedConfigMap

	assert.Equal(t, want, mustRender(t, render.Options{}, files))
	assert.Equal(t, want, mustRender(t, render.Options{}, want), "a second render changes nothing")
}

func TestChangedFilesKeepTheirForm(t *testing.T) {
	cases := []struct{ reason, name, text string }{
		{"line endings and a BOM stay", "cm.yaml", windows(configMap)},
		{"comments stay", "cm.yaml", "# head\n" + configMap + "  other: x # why\n"},
		{"any file name works", "my dir/größe@1+.yml", configMap},
		{"documents keep their order", "cm.yaml", strings.Replace(configMap, "settings", "z", 1) + "---\n" + configMap},
		{"JSON stays JSON", "cm.json", "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"ConfigMap\",\n  \"metadata\": {\n    \"name\": \"a\",\n    \"namespace\": \"old\"\n  }\n}\n"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			rendered := mustRender(t, render.Options{}, krm.Files{"Kptfile": kptfile(setNamespace), c.name: c.text})
			assert.Equal(t, strings.ReplaceAll(c.text, "old", "new"), rendered[c.name])
		})
	}
}

func TestDocumentsOfCommentsStay(t *testing.T) {
	other := strings.Replace(configMap, "settings", "other", 1)
	for _, text := range []string{
		"# Licence\n---\n" + configMap,
		configMap + "---\n# apiVersion: v1\n\n# kind: Service\n",
		windows(configMap + "---\n# one\n---\n  # two\n---\n" + other),
	} {
		rendered := mustRender(t, render.Options{}, krm.Files{"Kptfile": kptfile(setNamespace), "cm.yaml": text})
		assert.Equal(t, strings.ReplaceAll(text, "old", "new"), rendered["cm.yaml"])
	}
}

func TestFunctionsAddAndRemoveFiles(t *testing.T) {
	files := withScript(`
items = [r for r in ctx.resource_list["items"] if r["kind"] != "ConfigMap"]
ctx.resource_list["items"] = items + [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "made"}}]`)

	rendered := mustRender(t, render.Options{}, files)

	assert.Equal(t, []string{"Kptfile", "namespace_made.yaml", "script.yaml"}, rendered.Paths())
	assert.Equal(t, "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: made\n", rendered["namespace_made.yaml"])
}

func TestFunctionsWriteOnlyResourceFilesOfThePackage(t *testing.T) {
	cases := []struct{ reason, annotation, value, want string }{
		{"a parent folder", "path", "../x.yaml", "outside of package"},
		{"a parent folder by a detour", "path", "a/../../x.yaml", "outside of package"},
		{"another package", "package-path", "/elsewhere", "not a descendant"},
		{"git's own folder", "path", ".git/config", "may not write"},
		{"a file that is not KRM", "path", "README.md", `would overwrite "README.md"`},
		{"below a file", "path", "README.md/x.yaml", `"README.md" is a file`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			files := withScript(onKind("ConfigMap", fmt.Sprintf("r['metadata']['annotations']['internal.config.kubernetes.io/%s'] = %q", c.annotation, c.value)))
			files["README.md"] = "mine"
			assert.ErrorContains(t, renderError(t, render.Options{}, files), c.want)
		})
	}
}

func TestAbsolutePathLandsInsideThePackage(t *testing.T) {
	files := withScript(onKind("ConfigMap", "r['metadata']['annotations']['internal.config.kubernetes.io/path'] = '/etc/x.yaml'"))
	assert.Equal(t, []string{"Kptfile", "etc/x.yaml", "script.yaml"}, mustRender(t, render.Options{}, files).Paths())
}

func TestSubpackagesRenderBeforeTheirParent(t *testing.T) {
	label := func(key, value string) string {
		return fmt.Sprintf(`{image: "set-labels:v0.2.0", configMap: {last: %s, %s: seen}}`, value, key)
	}
	files := krm.Files{"Kptfile": kptfile(label("outer", "parent")), "cm.yaml": configMap,
		"db/Kptfile": kptfile(label("inner", "child")), "db/cm.yaml": configMap}

	rendered := mustRender(t, render.Options{}, files)

	assert.Contains(t, rendered["db/cm.yaml"], "    inner: seen\n    last: parent\n    outer: seen\n")
	assert.NotContains(t, rendered["cm.yaml"], "inner")
}

func TestKrmignoreHidesFilesFromFunctions(t *testing.T) {
	files := withMutator(setNamespace)
	files[".krmignore"] = windows("# not resources\ncm.yaml\nsamples/\n")
	files["samples/deep/broken.yaml"] = configMap + "${MORE}\n"
	assert.Equal(t, files, mustRender(t, render.Options{}, files))
}

func TestBadPackages(t *testing.T) {
	cases := []struct{ reason, name, text, want string }{
		{"broken YAML names its file", "bad.yaml", "apiVersion: v1\nkind: [\n", "bad.yaml:"},
		{"a file that is only partly KRM cannot be skipped", "mixed.yaml", configMap + "---\nplain: data\n", "mixed.yaml"},
		{"a misspelt field names its line", "Kptfile", kptfileHead + "pipeline:\n  mutators:\n  - imag: a\n", "Kptfile:9: pipeline.mutators[0].imag: unknown field; the fields here are configMap,"},
		{"a missing config is named", "Kptfile", kptfile(`{image: "starlark:v0.4.3", configPath: gone.yaml}`), "gone.yaml"},
		{"an empty config is none", "Kptfile", kptfile(`{image: "starlark:v0.4.3", configPath: empty.yaml}`), "empty.yaml"},
		{"an old Kptfile", "Kptfile", strings.Replace(kptfileHead, "/v1", "/v1alpha1", 1), "Kptfile:1: apiVersion kpt.dev/v1alpha1 is no longer supported"},
		{"a misspelt list would run nothing", "Kptfile", kptfileHead + "pipeline:\n  mutator:\n  - image: a\n", "Kptfile:8: pipeline.mutator: unknown field; the fields here are mutators, validators"},
		{"a resource with no name", "bad.yaml", "apiVersion: v1\nkind: Pod\n", "bad.yaml:1: a Pod must have metadata.name"},
		{"an image that an engine would take for a flag", "Kptfile", kptfile(`{image: "--rm/x"}`), "is not an image"},
		{"an empty Kptfile", "Kptfile", "", "Kptfile: must hold exactly one object"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			files := withMutator(setNamespace)
			files["empty.yaml"] = ""
			files[c.name] = c.text
			err := renderError(t, render.Options{}, files)
			require.ErrorContains(t, err, c.want)
			assert.NotContains(t, err.Error(), "/package")
		})
	}
}

func TestCancelledContextStopsRender(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := render.New(render.Options{}).Render(ctx, withMutator(setNamespace))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestConcurrentRendersDoNotMix(t *testing.T) {
	renderer := render.New(render.Options{})
	var group errgroup.Group
	for i := range 16 {
		group.Go(func() error {
			files := withScript("load('re.star', 're')\n" + onKind("ConfigMap", fmt.Sprintf("r['data']['level'] = 'l%d'", i)))
			files["Kptfile"] += fmt.Sprintf("  - {image: 'set-namespace:v0.4.1', configMap: {namespace: n%d}}\n", i)
			rendered, err := renderer.Render(t.Context(), files)
			assert.Equal(t, strings.NewReplacer("old", fmt.Sprint("n", i), "info", fmt.Sprint("l", i)).Replace(configMap), rendered["cm.yaml"])
			return err
		})
	}
	require.NoError(t, group.Wait())
}

func TestCommentsFollowWhatAFunctionChanges(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels:\n    tier: web # kpt-set: ${tier}\nspec:\n  containers:\n  - name: main # the server\n    args: ['-v']\n"
	cases := []struct {
		reason, from, to string
		files            krm.Files
	}{
		{"a replaced value", "tier: web", "tier: db", withMutator(`{image: "set-labels:v0.2.0", configMap: {tier: db}}`)},
		{"a list that grows at its head", "containers:\n", "containers:\n  - name: first\n", withScript(onKind("Pod", "r['spec']['containers'].insert(0, {'name': 'first'})"))},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			c.files["pod.yaml"] = pod
			assert.Equal(t, strings.Replace(pod, c.from, c.to, 1), mustRender(t, render.Options{}, c.files)["pod.yaml"])
		})
	}
}
