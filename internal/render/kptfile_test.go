package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	namespaceConfig = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetNamespace\nmetadata:\n  name: ns\nnamespace: new\n"
	newerStatus     = "status:\n  renderStatus:\n    mutationSteps: []\n  conditions:\n  - {type: Rendered, status: \"True\", lastTransitionTime: noon}\n"
)

func TestNewerKptfileFields(t *testing.T) {
	cases := []struct{ reason, kptfile string }{
		{"tag completes the image", kptfile(`{image: set-namespace, tag: v0.4.1, configPath: ns.yaml}`)},
		{"tag replaces the image's own", kptfile(`{image: "set-namespace:v0.1", tag: v0.4.1, configPath: ns.yaml}`)},
		{"a range takes the highest built-in release", kptfile(`{image: set-namespace, tag: "0.3.9 - 0.4.3", configPath: ns.yaml}`)},
		{"a condition that holds", kptfile(`{image: "set-namespace:v0.4.1", configPath: ns.yaml, when: "resources.exists(r, r.metadata.namespace == 'old' && r.data.level == 'info')"}`)},
		{"a skipped function need not be able to run", kptfile(setNamespace, `{image: absent, when: "resources.exists(r, r.metadata.namespace == 'old')"}`)},
		{"configRef finds the config", kptfile(`{image: "set-namespace:v0.4.1", configRef: {kind: SetNamespace, name: ns}}`)},
		{"the status of a newer kpt is carried along", kptfile(setNamespace) + newerStatus},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			rendered := mustRender(t, render.Options{}, krm.Files{"Kptfile": c.kptfile, "ns.yaml": namespaceConfig, "cm.yaml": configMap})
			assert.Equal(t, krm.Files{"Kptfile": c.kptfile, "ns.yaml": namespaceConfig, "cm.yaml": movedConfigMap}, rendered)
		})
	}
}

func TestNewerKptfileFieldsThatCannotBeHonoured(t *testing.T) {
	cases := []struct{ reason, mutator, want string }{
		{"a condition must compile", `{image: a, when: "resources.exists("}`, "when: column"},
		{"a condition must be a boolean", `{image: a, when: "resources.size()"}`, "when: must be true or false, not a int"},
		{"an executable has no tag", `{exec: a, tag: v1}`, "tag: needs an image"},
		{"the config must exist", `{image: a, configRef: {kind: ConfigMap, name: gone}}`, `configRef: the package has no ConfigMap named "gone"`},
		{"the config must be one resource", `{image: a, configRef: {kind: ConfigMap, name: settings}}`, `configRef: ConfigMap "settings" matches several`},
		{"one source of config", `{image: a, configPath: cm.yaml, configRef: {name: a}}`, "configRef: excludes"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			files := withMutator(c.mutator)
			files["two.yaml"] = namespaceConfig + "---\n" + configMap
			assert.ErrorContains(t, renderError(t, render.Options{}, files), "Kptfile:9: pipeline.mutators[0]: "+c.want)
		})
	}
}

func TestChangesToTheKptfileAreSpliced(t *testing.T) {
	text := windows(kptfile(`{image: set-annotations,   tag: v0.1.4, configMap: {team: blue}}`) + "\n# kept\n" + newerStatus)

	rendered := mustRender(t, render.Options{}, krm.Files{"Kptfile": text})

	assert.Equal(t, strings.Replace(text, "pipeline:", "    team: blue\r\npipeline:", 1), rendered["Kptfile"])
}

func TestEditedKptfileListsKeepNewerFields(t *testing.T) {
	files := withScript(onKind("Kptfile", `r["status"]["conditions"].append({"type": "Extra", "status": "False"}); r["pipeline"]["mutators"][0]["name"] = "named"; r["metadata"].pop("labels")`))
	files["Kptfile"] = strings.Replace(kptfile(`{image: starlark, tag: v0.4.3, configPath: script.yaml}`), "  name: app\n", "  name: app\n  labels: {a: b}\n", 1) + newerStatus

	want := kptfile(`{image: starlark, tag: v0.4.3, configPath: script.yaml, name: named}`) + newerStatus + "  - {type: Extra, status: \"False\"}\n"
	assert.YAMLEq(t, want, mustRender(t, render.Options{}, files)["Kptfile"])
}

func TestRangeWithNoBuiltInVersionCannotRun(t *testing.T) {
	err := renderError(t, render.Options{}, withMutator(`{image: set-namespace, tag: "~0.9"}`))
	require.ErrorContains(t, err, `no built-in version is in the range "~0.9"`)
	assert.ErrorIs(t, err, render.ErrCannotRun)
}

func TestConfigRefFindsAResourceThatSharesItsFile(t *testing.T) {
	files := withMutator(`{image: "set-namespace:v0.4.1", configRef: {kind: SetNamespace, name: ns}}`)
	files["cm.yaml"] += "---\n" + namespaceConfig
	assert.Equal(t, movedConfigMap+"---\n"+namespaceConfig, mustRender(t, render.Options{}, files)["cm.yaml"])
}
