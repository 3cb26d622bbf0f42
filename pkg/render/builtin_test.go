package render_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/render"
)

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a, %s}\n%s\n", apiVersion, kind, metadata, rest)
}

func TestBuiltInFunctions(t *testing.T) {
	programs(t, nil)
	const localConfig = `annotations: {config.kubernetes.io/local-config: "true"}`
	cases := []struct{ reason, mutator, config, in, want string }{
		{
			reason: "set-namespace under the catalog's name", mutator: `image: "ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1", configMap: {namespace: new}`,
			in: configMap, want: movedConfigMap,
		},
		{
			reason: "selectors limit a function", mutator: `image: "set-namespace:v0.4", configMap: {namespace: new}, selectors: [{kind: Service}]`,
			in: configMap, want: configMap,
		},
		{
			reason: "apply-replacements under the catalog's former name", mutator: `image: "gcr.io/kpt-fn/apply-replacements:v0.1.1", configPath: config.yaml`,
			config: object("fn.kpt.dev/v1alpha1", "ApplyReplacements", "", "replacements:\n- {source: {kind: Kptfile, fieldPath: metadata.name}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.x]}]}"),
			in:     object("v1", "ConfigMap", "", "data: {x: old}"), want: object("v1", "ConfigMap", "", "data: {x: app}"),
		},
		{
			reason: "apply-setters", mutator: `image: "apply-setters:v0.2.0", configMap: {tag: v2}`,
			in:   object("v1", "ConfigMap", "", "data:\n  image: app:v1 # kpt-set: app:${tag}"),
			want: object("v1", "ConfigMap", "", "data: {image: 'app:v2'}"),
		},
		{
			reason: "set-annotations reaches templates, and text stays text", mutator: `image: "set-annotations:v0.1.4", configMap: {ready: "true"}`,
			in:   object("apps/v1", "Deployment", "", "spec: {template: {}}"),
			want: object("apps/v1", "Deployment", `annotations: {ready: "true"}`, `spec: {template: {metadata: {annotations: {ready: "true"}}}}`),
		},
		{
			reason: "set-annotations takes more fields", mutator: `image: "set-annotations:v0.1.4", configPath: config.yaml`,
			config: object("fn.kpt.dev/v1alpha1", "SetAnnotations", "", "annotations: {k: v}\nadditionalAnnotationFields: [{kind: Thing, path: spec/notes, create: true}]"),
			in:     object("example.com/v1", "Thing", "", ""), want: object("example.com/v1", "Thing", "annotations: {k: v}", "spec: {notes: {k: v}}"),
		},
		{
			reason: "set-labels reaches selectors and claims", mutator: `image: "set-labels:v0.2.0", configMap: {k: v}`,
			in:   object("apps/v1", "StatefulSet", "", "spec: {template: {}, volumeClaimTemplates: [{}]}"),
			want: object("apps/v1", "StatefulSet", "labels: {k: v}", "spec: {selector: {matchLabels: {k: v}}, template: {metadata: {labels: {k: v}}}, volumeClaimTemplates: [{metadata: {labels: {k: v}}}]}"),
		},
		{
			reason: "set-labels v0.1 adds to optional selectors, in local config too", mutator: `image: "set-labels:v0.1.5", configMap: {k: v}`,
			in:   object("policy/v1", "PodDisruptionBudget", localConfig, "spec: {selector: {matchLabels: {x: z}}}"),
			want: object("policy/v1", "PodDisruptionBudget", localConfig+", labels: {k: v}", "spec: {selector: {matchLabels: {x: z, k: v}}}"),
		},
		{
			reason: "set-labels v0.2 only updates optional selectors, and makes no template", mutator: `image: "set-labels:v0.2.0", configMap: {k: v, x: "1"}`,
			in:   object("batch/v1", "Job", "", "spec: {selector: {matchLabels: {x: z}}}"),
			want: object("batch/v1", "Job", `labels: {k: v, x: "1"}`, `spec: {selector: {matchLabels: {x: "1"}}}`),
		},
		{
			reason: "set-labels v0.2 skips local config", mutator: `image: "set-labels:v0.2.0", configMap: {k: v}`,
			in: object("v1", "ConfigMap", localConfig, ""), want: object("v1", "ConfigMap", localConfig, ""),
		},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			files := krm.Files{"Kptfile": kptfile("{" + c.mutator + "}"), "config.yaml": c.config, "r.yaml": c.in}
			assert.YAMLEq(t, c.want, mustRender(t, render.Options{}, files)["r.yaml"])
		})
	}
}

func TestBuiltInFunctionsRefuseBadConfig(t *testing.T) {
	cases := []struct{ reason, mutator, want string }{
		{"set-namespace must not pass having done nothing", `{image: "set-namespace:v0.4.1", configMap: {namspace: a}}`, "`data.namespace` should not be empty"},
		{"apply-replacements needs its own kind", `{image: "apply-replacements:v0.1.1", configMap: {a: b}}`, "only functionConfig of kind ApplyReplacements"},
		{"set-labels needs a config", `{image: "set-labels:v0.1.5"}`, "must be a ConfigMap or a SetLabels"},
		{"starlark needs a script", `{image: "starlark:v0.5.0", configMap: {a: b}}`, "`source` must not be empty"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			assert.ErrorContains(t, renderError(t, render.Options{}, withMutator(c.mutator)), c.want)
		})
	}
}

func TestReplacementOfAFieldThatATargetLacks(t *testing.T) {
	files := withMutator(`{image: "apply-replacements:v0.1.1", configPath: config.yaml}`)
	files["bare.yaml"] = object("v1", "ConfigMap", "", "data: {other: x}")
	files["config.yaml"] = object("fn.kpt.dev/v1alpha1", "ApplyReplacements", "",
		"replacements:\n- {source: {kind: Kptfile}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.level, 'data.list.[name=a].b']}]}")

	rendered := mustRender(t, render.Options{}, files)
	assert.Contains(t, rendered["cm.yaml"], "level: app\n")
	assert.Equal(t, files["bare.yaml"], rendered["bare.yaml"])

	files["Kptfile"] = kptfile(`{image: "apply-replacements:v0.1.5", configPath: config.yaml}`)
	assert.ErrorContains(t, renderError(t, render.Options{}, files), `unable to find field "data.level"`)
}

func TestKptsOwnPackageContextFunctionRuns(t *testing.T) {
	rendered := mustRender(t, render.Options{}, withMutator("{image: builtins/gen-pkg-context}"))
	assert.Contains(t, rendered["package-context.yaml"], "name: kptfile.kpt.dev")
}
