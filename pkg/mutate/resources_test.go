package mutate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const runnerFile = "templated/base/serviceaccount-runner.yaml"

func account(name string) string {
	return "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: " + name + "\n"
}

// templated returns a variant whose entries are named base and extra.
func templated(t testing.TB, templates ...string) *v1alpha1.PackageVariant {
	pv := variant(t, "")
	for i, text := range templates {
		pv.Spec.Resources = append(pv.Spec.Resources, v1alpha1.ResourceTemplate{Name: []string{"base", "extra"}[i], Template: text})
	}
	return pv
}

func TestTemplatesSeeTheContextAndBuiltIns(t *testing.T) {
	pv := templated(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {
  all: "{{ name }} {{ tier }} {{ team }} {{ variant }} {{ namespace }} {{ repository }} {{ package }}"}}`)
	pv.Spec.PackageContext = &v1alpha1.PackageContext{Data: map[string]string{"team": "red"}}
	const file = "templated/base/configmap-c.yaml"

	files := apply(t, pkg(contextFile, contextText), pv).Files
	assert.Equal(t, "app small red pv fleet edge team/app", decode(t, files, file).Data["all"])
	assert.Equal(t, "pv/base", decode(t, files, file).Metadata.Annotations[v1alpha1.TemplateAnnotation])

	pv.Spec.PackageContext.Data["namespace"] = "mine"
	result := apply(t, files, pv)
	assert.Equal(t, "app small red pv mine edge team/app", decode(t, result.Files, file).Data["all"], "a context key wins over a built-in")
	assert.Contains(t, result.Changes, file+`: updated ConfigMap "c" from the template "base"`)
}

func TestEntriesAddUpAndArePruned(t *testing.T) {
	original := pkg("own.yaml", account("own"))
	both := apply(t, original, templated(t, account("runner"), account("extra"))).Files
	assert.Equal(t, []string{"Kptfile", "own.yaml", runnerFile, "templated/extra/serviceaccount-extra.yaml"}, both.Paths())

	one := apply(t, both, templated(t, account("runner"), "# nothing yet\n")).Files
	assert.Equal(t, []string{"Kptfile", "own.yaml", runnerFile}, one.Paths())

	moved := apply(t, one, templated(t, "", account("runner"))).Files
	assert.Equal(t, []string{"Kptfile", "own.yaml", "templated/extra/serviceaccount-runner.yaml"}, moved.Paths())

	assert.Equal(t, original, apply(t, moved, variant(t, "")).Files)
}

func TestPruningLeavesWhatAPersonPutInTheSameFile(t *testing.T) {
	files := apply(t, pkg(), templated(t, account("runner")+"---\n"+account("second"))).Files
	const secondFile = "templated/base/serviceaccount-second.yaml"
	files[runnerFile] += "---\n# mine\n" + account("mine") + "---\n" + files[secondFile]
	delete(files, secondFile)

	files = apply(t, files, variant(t, "")).Files

	assert.Equal(t, "# mine\n"+account("mine"), strings.TrimPrefix(files[runnerFile], "---\n"))
}

func TestAVariantLeavesItsParentsResources(t *testing.T) {
	parent := templated(t, account("runner"))
	parent.Name = "pv.parent"
	inherited := apply(t, pkg(), parent).Files

	files := apply(t, inherited, templated(t, account("child"))).Files

	assert.Equal(t, inherited, apply(t, files, variant(t, "")).Files)
}

func TestPipelineEditsOfATemplatedResourceAreNotDrift(t *testing.T) {
	pv := templated(t, account("runner"))
	files := apply(t, pkg(), pv).Files
	files = edited(t, files, runnerFile, "name: runner", "name: edge-runner\n  namespace: edge\n  labels: {a: b}")
	files["moved.yaml"] = files[runnerFile]
	delete(files, runnerFile)

	assert.Empty(t, apply(t, files, pv).Changes)
	assert.Equal(t, pkg(), apply(t, files, variant(t, "")).Files, "it is still pruned")
}

func TestResourceCountsDescribeTheInput(t *testing.T) {
	pv := templated(t, account("runner")+"---\n"+account("second"), configMap("c"))
	files := apply(t, pkg("own.yaml", account("own")), pv).Files
	delete(files, runnerFile)

	assert.Equal(t, []v1alpha1.ResourceCount{{Kind: "ConfigMap", Wanted: 1, Present: 1}, {Kind: "ServiceAccount", Wanted: 2, Present: 1}},
		apply(t, files, pv).Resources)
}

func TestResourceNamesCannotChooseAPath(t *testing.T) {
	pv := templated(t, account("../../Kptfile")+"---\n"+account("system:a")+"---\n"+account("system.a")+"---\n"+account(strings.Repeat("x", 253)))

	assert.Equal(t, []string{
		"Kptfile", "templated/base/serviceaccount-_kptfile.yaml", "templated/base/serviceaccount-system_a-2.yaml",
		"templated/base/serviceaccount-system_a.yaml", "templated/base/serviceaccount-" + strings.Repeat("x", 85) + ".yaml",
	}, apply(t, pkg(), pv).Files.Paths())
}

func TestOneNameInTwoNamespacesIsNoClash(t *testing.T) {
	files := apply(t, pkg("own.yaml", account("runner")+"  namespace: a\n"), templated(t, account("runner")+"  namespace: b\n  annotations:\n")).Files

	assert.Equal(t, "runner", decode(t, files, runnerFile).Metadata.Name)
}

func TestTemplateErrors(t *testing.T) {
	renamed := edited(t, apply(t, pkg("own.yaml", account("own")), templated(t, account("runner"))).Files, runnerFile, "name: runner", "name: own")
	for _, c := range []struct {
		reason, want string
		files        krm.Files
		templates    []string
	}{
		{"a clash with the package", `spec.resources[0] ("base"), line 1: ServiceAccount "a" clashes with ServiceAccount "edge/a" in own.yaml`,
			pkg("own.yaml", account("a")+"  namespace: edge\n"), []string{account("a")}},
		{"a clash between entries", `("extra"), line 1: ServiceAccount "a" clashes with ServiceAccount "a" in spec.resources[0] ("base"), line 1`,
			pkg(), []string{account("a"), account("a")}},
		{"a clash that the pipeline made", `as the pipeline left it in ` + runnerFile + `: ServiceAccount "own" clashes`, renamed, []string{account("runner")}},
		{"an unknown variable", `spec.resources[0] ("base"): line 4: unknown variable "team"; the known ones are ["namespace" "package" "repository" "variant"]`,
			pkg(), []string{account("{{ team }}")}},
		{"a Kptfile", "cannot produce a Kptfile", pkg(), []string{emptyKptfile}},
		{"the context", "or the package context", pkg(), []string{contextText}},
		{"an injection point", "cannot set the annotation kpt.dev/config-injection", pkg(), []string{point("a", "required")}},
		{"annotations of another shape", "metadata.annotations must be a map", pkg(), []string{account("a") + "  annotations: [a]\n"}},
		{"a file where the folder goes", "the package has a file named templated", pkg("templated", "notes"), []string{account("a")}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := mutate.Apply(c.files, templated(t, c.templates...), nil)
			require.ErrorContains(t, err, c.want)
			assert.NotErrorIs(t, err, mutate.ErrMissingSource)
		})
	}
}

func TestConfigMapReferences(t *testing.T) {
	sources := objects{configMap("tenant", "base.yaml", account("runner")), "{apiVersion: v1, kind: ConfigMap, metadata: {name: binary}, binaryData: {k: /w==}}"}
	fromConfigMap := func(field, ref string) (mutate.Result, error) {
		return mutate.Apply(pkg(), variant(t, fmt.Sprintf(field, ref)), sources)
	}
	const resources, labels = "resources: [{name: base, configMapRef: {%s}}]", "namespaceLabels: [{configMapRef: {%s}}]"

	result, err := fromConfigMap(resources, "name: tenant, key: base.yaml")
	require.NoError(t, err)
	assert.Contains(t, result.Files, runnerFile)

	for _, field := range []string{resources, labels} {
		for _, ref := range []string{"name: absent, key: k", "name: tenant, key: absent"} {
			_, err = fromConfigMap(field, ref)
			require.ErrorIs(t, err, mutate.ErrMissingSource)
			require.ErrorContains(t, err, `"absent"`)

			result, err = fromConfigMap(field, ref+", optional: true")
			require.NoError(t, err)
			assert.Empty(t, result.Changes)
		}
		_, err = fromConfigMap(field, "name: binary, key: k, optional: true")
		require.ErrorContains(t, err, "is not UTF-8 text")
	}
}
