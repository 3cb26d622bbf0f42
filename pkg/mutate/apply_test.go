package mutate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func TestApplyRefusesABrokenPackage(t *testing.T) {
	for _, c := range []struct {
		reason, spec, want string
		files              krm.Files
	}{
		{"no Kptfile", "", "no Kptfile", krm.Files{"a.yaml": account("a")}},
		{"broken YAML", "", "a.yaml:", pkg("a.yaml", account("a")+"data: [\n")},
		{"a file past the limit", "", "16 MiB", pkg("big.txt", strings.Repeat("x", krm.MaxFileBytes+1))},
		{"a context of another shape", "packageContext: {data: {a: b}}", "c.yaml:5: data of ConfigMap", pkg("c.yaml", contextHead+"data: [a]\n")},
		{"a configPath with no file", "pipeline: {validators: [{image: a, configPath: fn.yaml}]}",
			`spec.pipeline.validators[0].configPath: the package has no file "fn.yaml"`, pkg()},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := mutate.Apply(c.files, variant(t, c.spec), nil)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestAFailedReadIsNeverNoMatch(t *testing.T) {
	unreachable := errors.New("connection refused")
	for _, spec := range []string{
		injectEast,
		"resources: [{name: a, configMapRef: {name: a, key: k, optional: true}}]",
		"namespaceLabels: [{configMapRef: {name: a, key: k, optional: true}}]",
	} {
		_, err := mutate.Apply(pkg("site.yaml", point("site", "optional")), variant(t, spec), failingSources{unreachable})
		require.ErrorIs(t, err, unreachable, spec)
	}
}

func TestAFunctionMayBeConfiguredByATemplatedOrNewFile(t *testing.T) {
	pv := variant(t, "packageContext: {data: {a: b}}\npipeline: {mutators: [{image: a, configPath: ./package-context.yaml}, {image: b, configPath: "+runnerFile+"}]}")
	pv.Spec.Resources = templated(t, account("runner")).Spec.Resources

	result := apply(t, pkg(), pv)

	assert.Contains(t, result.Changes, "Kptfile: set the variant's functions (mutators: 2, validators: 0)")
	assert.Contains(t, result.Files[krm.KptfileName], "PackageVariant.pv..1")
}

// tenResources is a ten-resource package with something for every mutation.
func tenResources() krm.Files {
	files := pkg(contextFile, contextText, "ns.yaml", namespace, "site.yaml", point("site", "required"))
	for i := range 7 {
		files[fmt.Sprintf("account-%d.yaml", i)] = account(fmt.Sprint("own-", i))
	}
	return files
}

const everyMutation = `{pipeline: {mutators: [{image: a}]}, packageContext: {data: {a: b}}, injectors: [{name: east}], namespaceLabels: [{labels: {a: b}}],
  resources: [{name: base, template: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ a }} }}"}]}`

var awkwardValues = []string{"on", "007", "", "~", "a: b", "- a", "two\nlines\n", " padded ", `"'\`, "{{ v }}", "# no", "*a", "<<", "1e3", "2001-01-01", "é\u2028\t", "---\nkind: X"}

// randomVariant uses only mutations that leave nothing behind when the next variant drops them.
func randomVariant(t *testing.T, rng *rand.Rand) *v1alpha1.PackageVariant {
	value := func() string { return awkwardValues[rng.IntN(len(awkwardValues))] }
	templates := []string{"", account("a"), account("b") + "note: {{ v }}\n", "{apiVersion: v1, kind: Namespace, metadata: {name: made}, note: '{{ v }}'}"}
	order := rng.Perm(len(templates))
	pv := templated(t, templates[order[0]], templates[order[1]])
	pv.Spec.PackageContext = &v1alpha1.PackageContext{Data: map[string]string{"v": value()}}
	pv.Spec.Injectors = []v1alpha1.Injector{{Name: []string{"east", "west"}[rng.IntN(2)]}}
	pv.Spec.Pipeline = &v1alpha1.Pipeline{}
	for range rng.IntN(3) {
		pv.Spec.Pipeline.Mutators = append(pv.Spec.Pipeline.Mutators, v1alpha1.Function{Image: "fn", ConfigMap: map[string]string{"k": value()}})
		pv.Spec.NamespaceLabels = append(pv.Spec.NamespaceLabels, v1alpha1.LabelLayer{
			Labels: map[string]string{fmt.Sprint("l", rng.IntN(3)): []string{"", "on", "1"}[rng.IntN(3)]}, Overwrite: rng.IntN(2) == 0})
	}
	return pv
}

func TestHistoryLeavesNoTrace(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		a, b := randomVariant(t, rng), randomVariant(t, rng)

		afterBoth := apply(t, apply(t, tenResources(), a, east, west).Files, b, east, west).Files
		alone := apply(t, tenResources(), b, east, west).Files

		require.True(t, krm.Equal(alone, afterBoth), "seed %d: B alone gives\n%v\nA then B gives\n%v", seed, alone, afterBoth)
		require.Equal(t, b.Spec.PackageContext.Data["v"], decode(t, afterBoth, contextFile).Data["v"], "seed %d", seed)
	}
}

func BenchmarkApply(b *testing.B) {
	for name, spec := range map[string]string{
		"one function":   "pipeline: {mutators: [{image: 'set-namespace:v0.4.1', configMap: {namespace: edge}}]}",
		"every mutation": everyMutation,
	} {
		pv := variant(b, spec)
		for state, files := range map[string]krm.Files{"fresh": tenResources(), "settled": apply(b, tenResources(), pv, east).Files} {
			b.Run(name+"/"+state, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, err := mutate.Apply(files, pv, objects{east})
					require.NoError(b, err)
				}
			})
		}
	}
}
