package cli

import (
	"strings"
	"testing"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func resourceList(config string, items ...string) string {
	indent := func(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n" }
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nfunctionConfig:\n  " + indent(config) + "items:\n"
	for _, item := range items {
		list += "- " + indent(item)
	}
	return list
}

func runFn(t *testing.T, input string, args ...string) (*fn.ResourceList, result) {
	t.Helper()
	got := run(t, input, append([]string{"fn"}, args...)...)
	list, err := fn.ParseResourceList([]byte(got.out))
	require.NoError(t, err, got.err)
	return list, got
}

func TestFnMutatesItemsOnce(t *testing.T) {
	enterSite(t, nil)
	config := siteVariant + sitePipeline + "  packageContext: {data: {ring: \"on\"}}\n"
	point := strings.Replace(sitePoint, "  annotations:\n", "  annotations:\n    internal.config.kubernetes.io/path: dir/point.yaml\n    internal.config.kubernetes.io/id: '7'\n", 1)

	list, got := runFn(t, resourceList(config, point, siteKptfile), "-f", "values.yaml")

	require.Equal(t, ExitOK, got.code, got.err)
	require.Len(t, list.Items, 3)
	assert.Equal(t, "north", list.Items[0].GetMap("data").GetString("zone"))
	assert.Equal(t, "dir/point.yaml", list.Items[0].PathAnnotation())
	assert.Equal(t, 7, list.Items[0].IDAnnotation())
	assert.Contains(t, list.Items[1].String(), "PackageVariant.site..0")
	assert.Equal(t, "package-context.yaml", list.Items[2].PathAnnotation())
	assert.Equal(t, "on", list.Items[2].GetMap("data").GetString("ring"))
	assert.NotEmpty(t, list.Results)

	again, _ := runFn(t, resourceList(config, list.Items[0].String(), list.Items[1].String(), list.Items[2].String()), "-f", "values.yaml")
	assert.Equal(t, list.Items.String(), again.Items.String())
	assert.Empty(t, again.Results)
}

func TestFnInjectsFromItemsWithNoKptfile(t *testing.T) {
	list, got := runFn(t, resourceList(siteVariant, sitePoint, siteValues))

	require.Equal(t, ExitOK, got.code, got.err)
	require.Len(t, list.Items, 2)
	assert.Equal(t, "north", list.Items[0].GetMap("data").GetString("zone"))
	assert.Empty(t, list.Items[0].PathAnnotation())
	assert.YAMLEq(t, siteValues, list.Items[1].String())
}

func TestFnFailuresAreResultsAndChangeNoItem(t *testing.T) {
	cases := []struct{ reason, config, want string }{
		{"a misspelt field", siteVariant + "  pipelin: {}\n", "functionConfig: spec.pipelin"},
		{"another kind of config", siteValues, "must be a PackageVariant, not a ConfigMap"},
		{"functions would be lost with no Kptfile", siteVariant + sitePipeline, "no Kptfile to add functions to"},
		{"so would the gate of a required injection", siteVariant, "config.injection.ConfigMap.values is required"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			list, got := runFn(t, resourceList(c.config, sitePoint))

			assert.Equal(t, ExitError, got.code)
			assert.Contains(t, got.err, c.want)
			require.Len(t, list.Results, 1)
			assert.Equal(t, fn.Error, list.Results[0].Severity)
			assert.YAMLEq(t, sitePoint, list.Items[0].String())
		})
	}
}

func TestFnRefusesOtherInput(t *testing.T) {
	cases := []struct{ reason, input, want string }{
		{"nothing", "", "not a ResourceList"},
		{"a plain resource", siteValues, "not a ResourceList"},
		{"no config", "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\n", "no functionConfig"},
		{"bad YAML", "a: 1\nb: c: d\n", "standard input: line 2"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			got := run(t, c.input, "fn")
			assert.Equal(t, ExitError, got.code)
			assert.Contains(t, got.err, c.want)
		})
	}
}
