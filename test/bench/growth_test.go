//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const growthVariant = `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: v}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: site, package: app}
  injectors: [{name: east}]
  pipeline:
    mutators:
    - %s
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: east}, data: {site: east}}
`

const selectiveMutator = `{image: "set-namespace:v0.4.1", configMap: {namespace: site}, selectors: [{kind: ConfigMap}, {kind: CustomResourceDefinition}]}`

const replacementsConfig = `apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata: {name: replacements}
replacements: [{source: {kind: Kptfile}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.b, data.absent]}]}]
`

// shape is one file that grows by parts. %[1]d is the part's number, and OLD changes upstream.
type shape struct {
	name       string
	usual      int
	head, part string
	// mutator is selectiveMutator if empty.
	mutator string
	// edit, if set, is what the site makes of the file before the upgrade, which is then a merge.
	edit func(text string) krm.Files
}

func addFile(string) krm.Files {
	return krm.Files{"own.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: own\n"}
}

// editValues changes the first count parts, or all with -1.
func editValues(count int) func(string) krm.Files {
	return func(text string) krm.Files {
		return krm.Files{"all.yaml": strings.Replace(text, "b: x", "b: mine", count)}
	}
}

const configMapPart = "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%[1]d\ndata:\n  a: OLD\n  b: x\n"

var shapes = []shape{
	{name: "edited-resources", usual: 100, part: configMapPart, edit: editValues(-1)},
	{name: "one-edit-in-a-large-file", usual: 300, part: configMapPart, edit: editValues(1)},
	{name: "selected-resources", usual: 300, part: "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%[1]d\ndata:\n  a: OLD\n"},
	{
		name: "injection-points", usual: 300,
		part: "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%[1]d\n  labels: {a: OLD}\n  annotations:\n    kpt.dev/config-injection: required\ndata:\n  a: b\n",
	},
	{
		// Ten times the usual is 12 MiB.
		name: "crd-fields", usual: 7500,
		head: "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: things.example.com\nspec:\n  group: OLD\n  properties:\n",
		part: "    p%[1]d:\n      description: |-\n        This field does a thing that is described here at some length,\n        and then at some more length.\n      type: string\n",
	},
	{
		name: "replacement-targets", usual: 300, mutator: `{image: "apply-replacements:v0.1.1", configPath: replacements.yaml}`,
		part: configMapPart,
	},
	{
		name: "setters-in-an-edited-package", usual: 1000, mutator: `{image: "apply-setters:v0.2.0", configMap: {b: site}}`, edit: addFile,
		head: "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: t\nspec:\n  a: OLD\n  items:\n",
		part: "  - id: i%[1]d\n    b: x # kpt-set: ${b}\n",
	},
}

// BenchmarkGrowth creates and upgrades one package of the usual size, and one of ten times that.
func BenchmarkGrowth(b *testing.B) {
	binary := buildBinary(b)
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			reportGrowth(b, s.measure(b, binary, s.usual), s.measure(b, binary, 10*s.usual))
		})
	}
}

func reportGrowth(b *testing.B, usual, large usage) {
	b.ReportMetric(float64(large.wall), "ns/op")
	b.ReportMetric(usual.cpu.Seconds(), "cpu-s-usual")
	b.ReportMetric(large.cpu.Seconds(), "cpu-s-tenfold")
	b.ReportMetric(large.peakMiB, "peak-MiB")
	assert.LessOrEqual(b, large.cpuEach()/usual.cpuEach(), maxCostGrowth, "growth of the cost of a part")
}

func (s shape) measure(b *testing.B, binary string, parts int) usage {
	var text strings.Builder
	text.WriteString(s.head)
	for i := range parts {
		fmt.Fprintf(&text, s.part, i)
	}
	dir := testfiles.Dir(b, krm.Files{
		"set.yaml":                            fmt.Sprintf(growthVariant, cmp.Or(s.mutator, selectiveMutator)),
		"repos/catalog/app/Kptfile":           "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n",
		"repos/catalog/app/replacements.yaml": replacementsConfig,
	})
	require.NoError(b, os.Mkdir(filepath.Join(dir, "repos/site"), 0o755))
	used := usage{variants: parts}
	for _, value := range []string{"first", "second"} {
		testfiles.Write(b, dir, krm.Files{"repos/catalog/app/all.yaml": strings.ReplaceAll(text.String(), "OLD", value)})
		used.add(b, buildCommand(binary, dir))
		site := filepath.Join(dir, "repos/site/app")
		built := testfiles.Read(b, site)["all.yaml"]
		require.Contains(b, built, value)
		if s.edit != nil {
			testfiles.Write(b, site, s.edit(built))
		}
	}
	return used
}

const setAndSite = `---
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: set-%[1]d}
spec:
  upstream: {repo: catalog, package: app}
  targets: [{repositorySelector: {matchLabels: {site: s%[1]d}}, template: {labelExprs: [{key: site, valueExpr: repository.name}]}}]
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata: {name: site-%[1]d, labels: {site: s%[1]d}}
`

// BenchmarkValidateGrowth validates 100 sets and 1,000, with as many repositories.
func BenchmarkValidateGrowth(b *testing.B) {
	binary := buildBinary(b)
	measure := func(sets int) usage {
		var text strings.Builder
		for i := range sets {
			fmt.Fprintf(&text, setAndSite, i)
		}
		used := usage{variants: sets}
		out := used.add(b, exec.Command(binary, "validate", "-f", testfiles.Dir(b, krm.Files{"sets.yaml": text.String()})))
		require.Equal(b, fmt.Sprintf("0 mistakes in %d sets and %[1]d variants\n", sets), out)
		return used
	}
	reportGrowth(b, measure(100), measure(1000))
}
