package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	setHead = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: all
spec:
  upstream: {repo: blueprints, package: app}
  targets:
`
	listedSites = setHead + "  - repositories: [{name: north}, {name: south}]\n"
)

func TestExpandPrintsOnlyTheVariantsOfSets(t *testing.T) {
	got := run(t, listedSites+"---\n"+siteVariant, "expand", "-f", "-")

	require.Equal(t, ExitOK, got.code, got.err)
	assert.True(t, strings.HasPrefix(got.out, "---\napiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata:\n  name: all-north-app\n"), got.out)
	assert.Contains(t, got.out, "name: all-south-app")
	assert.NotContains(t, got.out, "name: site")
	assert.NotContains(t, got.out, "status")
	assert.Equal(t, result{out: "0 mistakes in 0 sets and 2 variants\n"}, run(t, got.out, "validate", "-f", "-"))
}

func TestExpandSelectsFromRepos(t *testing.T) {
	repos := testfiles.Dir(t, krm.Files{"blueprints/app/Kptfile": siteKptfile, "west/README.md": ""})
	const set = setHead + "  - repositorySelector: {}\n    template: {downstream: {package: copy}}\n"

	var list v1alpha1.PackageVariantList
	require.NoError(t, json.Unmarshal([]byte(run(t, set, "expand", "-f", "-", "--repos", repos, "-o", "json").out), &list))
	require.Len(t, list.Items, 2)
	assert.Equal(t, &v1alpha1.Downstream{Repo: "west", Package: "copy"}, list.Items[1].Spec.Downstream)

	assert.Contains(t, run(t, set, "expand", "-f", "-").err, "default/all selects nothing")
}

func TestExpandKeepsTextAsText(t *testing.T) {
	const data = `{a: "on", b: "007", c: "\e[2J\u009b\u202e", d: "two\nlines\t\r", e: ""}`
	var want map[string]string
	require.NoError(t, yaml.Unmarshal([]byte(data), &want))
	set := setHead + "  - repositories: [{name: north}]\n    template: {packageContext: {data: " + data + "}}\n"

	var variant v1alpha1.PackageVariant
	asYAML := run(t, set, "expand", "-f", "-").out
	require.NoError(t, yaml.UnmarshalStrict([]byte(asYAML), &variant))
	assert.Equal(t, want, variant.Spec.PackageContext.Data)

	var list v1alpha1.PackageVariantList
	asJSON := run(t, set, "expand", "-f", "-", "-o", "json").out
	require.NoError(t, json.Unmarshal([]byte(asJSON), &list))
	assert.Equal(t, want, list.Items[0].Spec.PackageContext.Data)

	assert.False(t, strings.ContainsAny(asYAML+asJSON, "\x1b\u009b\u202e\r"))
}

func TestExpandPrintsNoPartOfABrokenFleet(t *testing.T) {
	got := run(t, listedSites+"  - repositories: [{name: east}]\n    template: {downstream: {packageExpr: \"repository.labels['gone']\"}}\n", "expand", "-f", "-")

	assert.Equal(t, ExitError, got.code)
	assert.Empty(t, got.out)
	assert.Contains(t, got.err, "packageExpr")
}

func TestExpressionsReadTheSpecAndDataOfTheFiles(t *testing.T) {
	selecting := func(selector, expression string) string {
		return "  - " + selector + "\n    template: {downstream: {packageExpr: \"" + expression + "\"}}\n"
	}
	input := setHead +
		selecting("objectSelector: {apiVersion: example.com/v1, kind: Site, matchLabels: {ring: '1'}}", "target.spec.zone + '-' + string(target.spec.racks + 1)") +
		selecting("objectSelector: {apiVersion: v1, kind: ConfigMap}", "target.data.since") +
		selecting("repositorySelector: {}", "has(repository.spec.git) ? repository.spec.git.branch : 'folder'") +
		"---\n{apiVersion: example.com/v1, kind: Site, metadata: {name: a, labels: {ring: 1}}, spec: {zone: north, racks: 2}}\n" +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {since: 2024-01-31}}\n" +
		"---\n{apiVersion: config.porch.kpt.dev/v1alpha1, kind: Repository, metadata: {name: c}, spec: {git: {branch: stable}}}\n"
	repos := testfiles.Dir(t, krm.Files{"blueprints/app/Kptfile": siteKptfile, "a/README": "", "b/README": ""})
	got := run(t, input, "expand", "-f", "-", "-o", "json", "--repos", repos)
	var list v1alpha1.PackageVariantList
	require.NoError(t, json.Unmarshal([]byte(got.out), &list), got.err)
	var packages []string
	for _, variant := range list.Items {
		packages = append(packages, variant.Spec.Downstream.Repo+"/"+variant.Spec.Downstream.Package)
	}
	assert.Equal(t, []string{"a/folder", "a/north-3", "b/2024-01-31", "b/folder", "blueprints/folder", "c/stable"}, packages)
}
