package manifests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const selectingSites = "apiVersion: config.porch.kpt.dev/v1alpha2\nkind: PackageVariantSet\nmetadata: {name: s}\n" +
	"spec: {upstream: {repo: a, package: app}, targets: [{objectSelector: {apiVersion: example.com/v1, kind: Site}}]}\n"

func site(name, zone, localConfig string) string {
	if localConfig != "" {
		name += ", annotations: {config.kubernetes.io/local-config: '" + localConfig + "'}"
	}
	return "---\napiVersion: example.com/v1\nkind: Site\nmetadata: {name: " + name + "}\nzone: " + zone + "\n"
}

func selectedZones(t *testing.T, inputs *Inputs, names ...string) (selected, zones []string) {
	t.Helper()
	variants, mistakes := inputs.Expand(Folders(nil))
	require.Empty(t, mistakes)
	for _, variant := range variants {
		selected = append(selected, variant.Spec.Downstream.Repo)
	}
	for _, name := range names {
		object, err := inputs.Sources("").Get(v1alpha1.ObjectReference{APIVersion: "example.com/v1", Kind: "Site", Name: name})
		require.NoError(t, err)
		zone, err := object.GetString("zone")
		require.NoError(t, err)
		zones = append(zones, zone)
	}
	return selected, zones
}

func TestLocalConfigIsNeverSelectedAndGivesWay(t *testing.T) {
	const repository = "---\napiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: r, annotations: {config.kubernetes.io/local-config: 'true'}}\n"
	inputs, err := Load([]string{"-"}, strings.NewReader(selectingSites+repository+repository+
		site("east", "copy", "true")+site("east", "real", "")+site("east", "other", "true")+site("west", "real", "false")+site("only", "local", "true")))
	require.NoError(t, err)
	selected, zones := selectedZones(t, inputs, "east", "only")
	assert.Equal(t, []string{"east", "west"}, selected)
	assert.Equal(t, []string{"real", "local"}, zones)
}

func TestDeployedObjectsJoinTheInput(t *testing.T) {
	given := Read([]string{"-"}, strings.NewReader(selectingSites+site("east", "given", "")))
	inputs := given.WithDeployed(map[string]krm.Files{"mgmt/p": {
		"sites.yaml":   site("east, namespace: default", "built", "") + site("west", "built", "") + site("example", "built", "true"),
		"set.yaml":     selectingSites,
		"chart/t.yaml": "{{ if .x }}\na: [\n",
	}})
	require.Empty(t, inputs.Unreadable)
	selected, zones := selectedZones(t, inputs, "east", "west")
	assert.Equal(t, []string{"east", "west"}, selected)
	assert.Equal(t, []string{"given", "built"}, zones)

	broken := given.WithDeployed(map[string]krm.Files{"mgmt/p": {"set.yaml": selectingSites + "a: [\n"}})
	assert.ErrorContains(t, broken.Unreadable.Err(), "mgmt/p/set.yaml")
}
