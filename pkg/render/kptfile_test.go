package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/render"
)

const (
	namespaceConfig = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetNamespace\nmetadata:\n  name: ns\nnamespace: new\n"
	newerStatus     = "status:\n  renderStatus:\n    mutationSteps: []\n  conditions:\n  - {type: Rendered, status: \"True\", lastTransitionTime: noon}\n"
)

func TestNewerKptfileFields(t *testing.T) {
	cases := []struct{ reason, kptfile string }{
		{"tag completes the image", kptfile(`{image: set-namespace, tag: v0.4.1, configPath: ns.yaml}`)},
		{"tag replaces the image's own", kptfile(`{image: "set-namespace:v0.1", tag: v0.4.1, configPath: ns.yaml}`)},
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
		{"ignoring a condition would run the function anyway", `{image: a, when: "false"}`, "when: conditions cannot be evaluated"},
		{"a range needs a registry", `{image: a, tag: "~0.4"}`, `tag: the range "~0.4"`},
		{"an executable has no tag", `{exec: a, tag: v1}`, "tag: needs an image"},
		{"the config must exist", `{image: a, configRef: {kind: ConfigMap, name: gone}}`, `configRef: the package has no ConfigMap named "gone"`},
		{"kpt takes a whole file as config", `{image: a, configRef: {kind: SetNamespace, name: ns}}`, `configRef: SetNamespace "ns" shares two.yaml`},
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
