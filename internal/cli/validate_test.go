package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestValidateListsEveryMistakeInOneRun(t *testing.T) {
	t.Chdir(testfiles.Dir(t, krm.Files{
		"fleet/a.yaml": siteVariant + "  pipelin: {}\n  deletionPolicy: orphen\n",
		"fleet/b.yaml": "a: 1\nb: c: d\n",
		"fleet/c.yaml": listedSites + "    template: {downstream: {repoExpr: '1 +'}}\n",
	}))

	got := run(t, "", "validate", "-f", "fleet")

	assert.Equal(t, ExitError, got.code)
	lines := strings.Split(strings.TrimSpace(got.out), "\n")
	require.Len(t, lines, 5, got.out)
	assert.Regexp(t, `^fleet/a.yaml:10: spec.pipelin: .*"pipeline"`, lines[0])
	assert.Regexp(t, `^fleet/a.yaml:11: spec.deletionPolicy: .*"orphan"`, lines[1])
	assert.Regexp(t, `^fleet/b.yaml:2: `, lines[2])
	assert.Regexp(t, `^fleet/c.yaml:9: spec.targets\[0\].template.downstream.repoExpr: `, lines[3])
	assert.Equal(t, "4 mistakes in 1 set and 1 variant", lines[4])

	var report validation
	require.NoError(t, json.Unmarshal([]byte(run(t, "", "validate", "-f", "fleet/a.yaml", "fleet/b.yaml", "fleet/c.yaml", "-o", "json").out), &report))
	require.Len(t, report.Mistakes, 4)
	assert.Equal(t, lines[0], report.Mistakes[0].Error())
}

func TestValidateFindsAMalformedPatchInAConfigMap(t *testing.T) {
	const patches = "patches: [{target: {name: web}, configMapRef: {name: p, key: bad}}, {configMapRef: {name: p, key: absent, optional: true}}]"
	for _, input := range []string{siteVariant + "  " + patches + "\n", listedSites + "    template: {" + patches + "}\n"} {
		t.Chdir(testfiles.Dir(t, krm.Files{
			"fleet/a.yaml": input,
			"fleet/p.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: p}\ndata:\n  bad: |\n    - {op: remove, path: /a}\n    - {op: add, path: /b}\n",
		}))
		got := run(t, "", "validate", "-f", "fleet")
		assert.Equal(t, ExitError, got.code)
		assert.Regexp(t, `^fleet/p.yaml:5: data\[bad\]: line 2: add needs value\n1 mistake in`, got.out)
	}
}

func TestValidateFindsAMalformedTemplateInAConfigMap(t *testing.T) {
	t.Chdir(testfiles.Dir(t, krm.Files{
		"fleet/a.yaml": siteVariant + "  resources: [{name: a, configMapRef: {name: p, key: bad}}, {name: b, configMapRef: {name: p, key: good}}]\n",
		"fleet/p.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: p}\ndata:\n  bad: 'kind: Pod'\n" +
			"  good: '{apiVersion: v1, kind: Pod, metadata: {name: \"{{ team }}\"}}'\n",
	}))
	got := run(t, "", "validate", "-f", "fleet")
	assert.Equal(t, ExitError, got.code)
	assert.Regexp(t, `^fleet/p.yaml:5: data\[bad\]: line 1: .*\n1 mistake in`, got.out)
}

func TestValidateAcceptsAGoodFleet(t *testing.T) {
	got := run(t, listedSites+"---\n"+siteVariant, "validate", "-f", "-", "-o", "json")

	assert.Equal(t, ExitOK, got.code)
	assert.JSONEq(t, `{"sets": 1, "variants": 3, "mistakes": []}`, got.out)
}

func TestValidateJudgesTheInputAsAWhole(t *testing.T) {
	renamed := strings.Replace(siteVariant, "name: site\n", "name: other\n", 1)
	cases := []struct{ reason, input, want string }{
		{"checking nothing is no success", siteValues, "no PackageVariant or PackageVariantSet"},
		{"two variants of one package", siteVariant + "---\n" + renamed, "a package has one variant"},
		{"variants that derive from each other", siteVariant + "---\n" + strings.NewReplacer("blueprints", "edge", "edge", "blueprints").Replace(renamed), "cycle"},
		{"a field's name is users' text", siteVariant + "  \"\\e[2J\": 1\n", `\x1b[2J`},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			got := run(t, c.input, "validate", "-f", "-")
			assert.Equal(t, ExitError, got.code)
			assert.Contains(t, got.out+got.err, c.want)
		})
	}
}
