package render_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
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
			reason: "set-labels fills an empty map", mutator: `image: "set-labels:v0.2.1", configMap: {k: "no"}`,
			in: object("v1", "ConfigMap", "labels: ", ""), want: object("v1", "ConfigMap", `labels: {k: "no"}`, ""),
		},
		{
			reason: "set-namespace invents no webhook", mutator: setNamespace[1 : len(setNamespace)-1],
			in: object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {group: g}"), want: object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {group: g}"),
		},
		{
			reason: "set-namespace moves a webhook's service", mutator: setNamespace[1 : len(setNamespace)-1],
			in:   object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {conversion: {webhook: {clientConfig: {service: {namespace: old}}}}}"),
			want: object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "spec: {conversion: {webhook: {clientConfig: {service: {namespace: new}}}}}"),
		},
		{
			reason: "set-namespace matches the upstream's namespace, whatever the name", mutator: `image: "set-namespace:v0.4.1", configMap: {namespace: new, namespaceMatcher: first}`,
			in:   object("v1", "ConfigMap", "namespace: old, annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|first|NAME'}", ""),
			want: object("v1", "ConfigMap", "namespace: new, annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|first|NAME'}", ""),
		},
		{
			reason: "set-namespace v0.1 takes an unknown kind for namespaced", mutator: `image: "set-namespace:v0.1", configMap: {namespace: new}`,
			in: object("example.com/v1", "Thing", "", ""), want: object("example.com/v1", "Thing", "namespace: new", ""),
		},
		{
			reason: "set-namespace v0.2 moves the package's service accounts in bindings", mutator: `image: "set-namespace:v0.2.0", configMap: {namespace: new}`,
			config: object("v1", "ServiceAccount", "", ""),
			in:     object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", "subjects: [{kind: ServiceAccount, name: a}, {kind: ServiceAccount, name: b}]"),
			want:   object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", "subjects: [{kind: ServiceAccount, name: a, namespace: new}, {kind: ServiceAccount, name: b}]"),
		},
		{
			reason: "set-namespace v0.3 moves only the package's Namespace", mutator: `image: "set-namespace:v0.3.4", configMap: {namespace: new}`,
			config: object("v1", "Namespace", "", ""),
			in:     object("rbac.authorization.k8s.io/v1", "RoleBinding", "namespace: a", "subjects: [{namespace: a}, {namespace: b}]"),
			want:   object("rbac.authorization.k8s.io/v1", "RoleBinding", "namespace: new", "subjects: [{namespace: new}, {namespace: b}]"),
		},
		{
			reason: "search-replace by path and groups", mutator: `image: "search-replace:v0.2.0", configMap: {by-path: "**.list[*].*", by-value-regex: "(.*):v1", put-value: "${1}:v2", by-file-path: "**/r.yaml"}`,
			in:   object("example.com/v1", "Thing", "", "spec: {list: [{image: 'a:v1'}], image: 'a:v1'}"),
			want: object("example.com/v1", "Thing", "", "spec: {list: [{image: 'a:v2'}], image: 'a:v1'}"),
		},
		{
			reason: "search-replace creates a plain path", mutator: `image: "search-replace:v0.1", configMap: {by-path: spec.replicas, put-value: "3"}, selectors: [{kind: Deployment}]`,
			in: object("apps/v1", "Deployment", "", ""), want: object("apps/v1", "Deployment", "", "spec: {replicas: 3}"),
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
		{"apply-setters v0.1 needs a match", `{image: "apply-setters:v0.1", configMap: {a: b}}`, "no field has any of the setters"},
		{"search-replace knows its keys", `{image: "search-replace:v0.1.1", configMap: {by-file-path: a}}`, `the key "by-file-path"`},
		{"an error names the resource and its file", `{image: "search-replace:v0.2", configMap: {by-value-regex: "^info", put-value: "${1}"}}`, `cm.yaml: ConfigMap "settings": by-value-regex has no group`},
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

func TestValuesGetTheTypeOfTheirField(t *testing.T) {
	const crd = `spec: {group: example.com, names: {kind: Known}, versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {additionalProperties: {type: string}}}}}}]}`
	cases := []struct{ reason, apiVersion, kind, field, old, value, want string }{
		{"a ConfigMap holds text", "v1", "ConfigMap", "data.x", "a", "10", `"10"`},
		{"so does a label", "example.com/v1", "Thing", "spec.metadata.labels.x", "a", "true", `"true"`},
		{"and a field that a CRD of the package calls a string", "example.com/v1", "Known", "spec.x", "a", "10", `"10"`},
		{"a count is a number, whatever its placeholder", "apps/v1", "Deployment", "spec.replicas", "'COUNT'", "3", "3"},
		{"a switch is a boolean", "apps/v1", "Deployment", "spec.paused", "false", "yes", "yes"},
		{"an unknown field takes a plain number, as in kpt", "example.com/v1", "Thing", "spec.x", "", "10", "10"},
		{"but keeps its quotes", "example.com/v1", "Thing", "spec.x", "'a'", "10", "'10'"},
		{"and leading zeros", "example.com/v1", "Thing", "spec.x", "a", "0042117", `"0042117"`},
		{"and Norway", "example.com/v1", "Thing", "spec.x", "de", "no", `"no"`},
		{"unless it held a number", "example.com/v1", "Thing", "spec.x", "0600", "0644", "0644"},
	}
	for _, c := range cases {
		steps := strings.Split(c.field, ".")
		var lines []string
		for depth, step := range steps {
			lines = append(lines, strings.Repeat("  ", depth)+step+":")
		}
		with := func(value string) string {
			return object(c.apiVersion, c.kind, "", strings.Join(lines, "\n")+" "+cmp.Or(value, "null")+" # kpt-set: ${x}")
		}
		for _, mutator := range []string{
			fmt.Sprintf(`{image: "apply-setters:v0.2.0", configMap: {x: %q}}`, c.value),
			fmt.Sprintf(`{image: "search-replace:v0.2.0", configMap: {by-path: %s, put-value: %q, by-file-path: r.yaml}}`, c.field, c.value),
			`{image: "apply-replacements:v0.1.1", configPath: copy.yaml}`,
		} {
			rendered := mustRender(t, render.Options{}, krm.Files{
				"Kptfile": kptfile(mutator), "r.yaml": with(c.old), "crd.yaml": object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", crd),
				"copy.yaml": object("fn.kpt.dev/v1alpha1", "ApplyReplacements", "", fmt.Sprintf(
					"value: %q\nreplacements: [{source: {kind: ApplyReplacements, fieldPath: value}, targets: [{select: {kind: %s}, fieldPaths: [%s]}]}]", c.value, c.kind, c.field)),
			})
			assert.Equal(t, with(c.want), rendered["r.yaml"], "%s: %s", c.reason, mutator)
		}
	}
}

func TestTextInAFieldOfAnotherTypeGetsAWarning(t *testing.T) {
	files := withMutator(`{image: "apply-setters:v0.2.0", configMap: {word: ten, count: "10"}}`)
	files["app.yaml"] = object("apps/v1", "Deployment", "", "spec:\n  replicas: 1 # kpt-set: ${word}\n  paused: true # kpt-set: ${count}\n"+
		"  minReadySeconds: 1 # kpt-set: ${count}\n  strategy:\n    rollingUpdate:\n      maxSurge: 1 # kpt-set: ${word}")

	rendered, warnings, err := render.New(render.Options{}).RenderWithWarnings(t.Context(), files)

	require.NoError(t, err)
	assert.Contains(t, rendered["app.yaml"], "replicas: ten #")
	require.Len(t, warnings, 2)
	assert.Regexp(t, "app.yaml: Deployment .*: spec.replicas is now text, but Kubernetes takes only a number there", warnings[0])
	assert.Contains(t, warnings[1], "spec.paused is now text, but Kubernetes takes only true or false there")
}
