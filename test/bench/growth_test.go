//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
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
	// edited has the site add a file before the upgrade, which is then a merge.
	edited bool
}

var shapes = []shape{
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
		part: "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%[1]d\ndata:\n  a: OLD\n  b: x\n",
	},
	{
		name: "setters-in-an-edited-package", usual: 1000, mutator: `{image: "apply-setters:v0.2.0", configMap: {b: site}}`, edited: true,
		head: "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: t\nspec:\n  a: OLD\n  items:\n",
		part: "  - id: i%[1]d\n    b: x # kpt-set: ${b}\n",
	},
}

// BenchmarkGrowth creates and upgrades one package of the usual size, and one of ten times that.
func BenchmarkGrowth(b *testing.B) {
	binary := buildBinary(b)
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			usual, large := s.measure(b, binary, s.usual), s.measure(b, binary, 10*s.usual)
			b.ReportMetric(float64(large.wall), "ns/op")
			b.ReportMetric(usual.cpu.Seconds(), "cpu-s-usual")
			b.ReportMetric(large.cpu.Seconds(), "cpu-s-tenfold")
			b.ReportMetric(large.peakMiB, "peak-MiB")
			assert.LessOrEqual(b, large.cpuEach()/usual.cpuEach(), maxCostGrowth, "growth of the cost of a part")
		})
	}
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
		require.Contains(b, testfiles.Read(b, filepath.Join(dir, "repos/site/app"))["all.yaml"], value)
		if s.edited {
			testfiles.Write(b, dir, krm.Files{"repos/site/app/own.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: own\n"})
		}
	}
	return used
}
