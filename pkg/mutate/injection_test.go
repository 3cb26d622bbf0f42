package mutate_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const (
	siteCondition = "config.injection.ConfigMap.site"
	injectEast    = "injectors: [{name: east}]"
)

var east, west = configMap("east", "url", "east"), configMap("west", "url", "west")

func point(name, mode string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  annotations:\n    kpt.dev/config-injection: %s\ndata:\n  url: default\n", name, mode)
}

// readiness returns the Kptfile's gates, and the status and reason of each condition.
func readiness(t *testing.T, files krm.Files) ([]string, map[string]string) {
	t.Helper()
	k, err := kptfile.Parse(files[krm.KptfileName])
	require.NoError(t, err)
	conditions := map[string]string{}
	for _, c := range k.Conditions {
		conditions[c.Type] = c.Status + " " + c.Reason
	}
	return k.Gates, conditions
}

func TestInjectorChoice(t *testing.T) {
	for _, c := range []struct{ reason, injectors, want string }{
		{"the first injector wins", "[{name: east}, {name: west}]", "east"},
		{"an absent object is passed over", "[{name: missing}, {name: west}]", "west"},
		{"another kind is passed over", "[{name: east, kind: Site}, {name: west, kind: ConfigMap}]", "west"},
		{"the empty group is the core group", `[{name: east, group: apps}, {name: west, group: ""}]`, "west"},
		{"another version is passed over", "[{name: east, version: v2}, {name: west, version: v1}]", "west"},
		{"a target serves one point", "[{name: east, target: other}, {name: west, target: site}]", "west"},
		{"a first match with no data ends the search", "[{name: bare}, {name: west}]", "default"},
		{"no injector leaves the default", "[]", "default"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			files := apply(t, pkg("site.yaml", point("site", "required")), variant(t, "injectors: "+c.injectors),
				east, west, "{apiVersion: v1, kind: ConfigMap, metadata: {name: bare}}").Files

			assert.Equal(t, map[string]any{"url": c.want}, decode(t, files, "site.yaml").Data)
		})
	}
}

func TestInjectionGatesOnlyRequiredPoints(t *testing.T) {
	files := apply(t, pkg("site.yaml", point("site", "required"), "other.yaml", point("other", "optional")),
		variant(t, "injectors: [{name: east, target: site}]"), east).Files

	gates, conditions := readiness(t, files)
	assert.Equal(t, []string{siteCondition}, gates)
	assert.Equal(t, map[string]string{siteCondition: "True ConfigInjected", "config.injection.ConfigMap.other": "False NoResourceSelected"}, conditions)
	assert.Equal(t, "east", decode(t, files, "site.yaml").Metadata.Annotations[v1alpha1.InjectedAnnotation])
	assert.Equal(t, point("other", "optional"), files["other.yaml"])
}

func TestInjectionReplacesTheSpecAndKeepsOtherBytes(t *testing.T) {
	const head = "# A site.\n" + emptyKptfile + "---\napiVersion: example.com/v1\nkind:   Site   # kept\n"
	const helm = "{{- if .Values.on }}\nkind: {{ .Values.kind }}\n{{- end }}\n"
	files := pkg("chart/templates/a.yaml", helm, "site.yaml", head+"spec:\n  old: 1\nmetadata:\n  name: site\n  annotations:\n    kpt.dev/config-injection: optional\n")
	source := "apiVersion: example.com/v1\nkind: Site\nmetadata: {name: east, labels: &l {zone: \"on\"}}\nspec: {size: 3, selector: {<<: *l, id: \"007\"}}\n"

	files = apply(t, files, variant(t, injectEast), source).Files

	assert.Contains(t, files["site.yaml"], head+"spec:\n  size: 3\n  selector:\n    id: \"007\"\n    zone: \"on\"\nmetadata:\n")
	assert.Equal(t, helm, files["chart/templates/a.yaml"])
}

func TestInjectionFollowsItsSource(t *testing.T) {
	pv := variant(t, injectEast)
	files := pkg("site.yaml", point("site", "required"))
	for _, step := range []struct {
		reason, url, condition string
		sources                []string
	}{
		{"not there yet", "default", "False NoResourceSelected", nil},
		{"arrived", "east", "True ConfigInjected", []string{east}},
		{"changed", "two", "True ConfigInjected", []string{configMap("east", "url", "two")}},
		{"gone", "two", "False NoResourceSelected", nil},
		{"back", "east", "True ConfigInjected", []string{east}},
	} {
		files = apply(t, files, pv, step.sources...).Files
		_, conditions := readiness(t, files)
		assert.Equal(t, step.url, decode(t, files, "site.yaml").Data["url"], step.reason)
		assert.Equal(t, step.condition, conditions[siteCondition], step.reason)
	}
}

func TestPipelineEditsOfAnInjectedPointAreNotDrift(t *testing.T) {
	pv := variant(t, "injectors: [{name: east, target: site}]")
	injected := apply(t, pkg("site.yaml", point("site", "required")), pv, east).Files
	for _, c := range []struct{ reason, from, to string }{
		{"edited data", "url: east", "url: https://east"},
		{"a namespace", "name: site", "name: site\n  namespace: edge"},
		{"a new name", "name: site", "name: edge-site"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			rendered := edited(t, injected, "site.yaml", c.from, c.to)
			assert.Empty(t, apply(t, rendered, pv, east).Changes)

			followed := apply(t, rendered, pv, configMap("east", "url", "two")).Files
			assert.Equal(t, "two", decode(t, followed, "site.yaml").Data["url"])
			assert.Equal(t, injected[krm.KptfileName], followed[krm.KptfileName])
		})
	}
}

func TestACopyOfAPointIsAnotherPoint(t *testing.T) {
	pv := variant(t, "injectors: [{name: east, target: site}, {name: west}]")
	files := apply(t, pkg("site.yaml", point("site", "required")), pv, east, west).Files
	files["copy.yaml"] = edited(t, files, "site.yaml", "name: site", "name: copy")["site.yaml"]

	files = apply(t, files, pv, east, west).Files

	assert.Equal(t, "east", decode(t, files, "site.yaml").Data["url"])
	assert.Equal(t, "west", decode(t, files, "copy.yaml").Data["url"])
}

func TestASourceThatReturnsToItsOldValueIsFollowed(t *testing.T) {
	pv := variant(t, injectEast)
	files := apply(t, pkg("site.yaml", point("site", "required")), pv, east).Files
	files = edited(t, files, "site.yaml", "url: east", "url: two")

	files = apply(t, files, pv, configMap("east", "url", "two")).Files
	files = apply(t, files, pv, east).Files

	assert.Equal(t, "east", decode(t, files, "site.yaml").Data["url"])
}

func TestSecretsAreNeverRead(t *testing.T) {
	files := edited(t, pkg("site.yaml", point("site", "required")), "site.yaml", "ConfigMap", "Secret")

	result, err := mutate.Apply(files, variant(t, injectEast), failingSources{errors.New("a Secret was read")})

	require.NoError(t, err)
	assert.Equal(t, files["site.yaml"], result.Files["site.yaml"])
	assert.Contains(t, result.Files[krm.KptfileName], "Secrets are never injected")
}

func TestGatesOfVanishedPointsGo(t *testing.T) {
	pv := variant(t, injectEast)
	files := pkg("site.yaml", point("site", "required"), krm.KptfileName, emptyKptfile+"info:\n  readinessGates:\n  - conditionType: review\n")
	files = apply(t, files, pv).Files
	delete(files, "site.yaml")

	gates, conditions := readiness(t, apply(t, files, pv).Files)

	assert.Equal(t, []string{"review"}, gates)
	assert.Empty(t, conditions)
}

func TestAPackageThatPorchsControllerSettledNeedsNoWrite(t *testing.T) {
	files := pkg(
		"site.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n  annotations:\n    kpt.dev/config-injection: required\n    kpt.dev/injected-resource: east\ndata:\n  url: east\n",
		"a.yaml", "apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: a\n  annotations:\n    kpt.dev/config-injection: optional\n",
		krm.KptfileName, emptyKptfile+`info:
  readinessGates:
  - conditionType: config.injection.ConfigMap.removed
  - conditionType: config.injection.ConfigMap.site
pipeline:
  mutators:
  - name: PackageVariant.pv..0
    image: set-namespace:v0.4.1
    configMap:
      namespace: edge
status:
  conditions:
  - {type: config.injection.ConfigMap.removed, status: "True", reason: ConfigInjected}
  - {type: config.injection.ConfigMap.site, status: "True", reason: ConfigInjected, message: other words}
  - {type: config.injection.Site.a, status: "False", reason: NoResourceSelected, message: other words}
`)
	pv := variant(t, injectEast+"\npipeline: {mutators: [{image: 'set-namespace:v0.4.1', configMap: {namespace: edge}}]}")

	result := apply(t, files, pv, east)

	assert.Empty(t, result.Changes)
	assert.Contains(t, result.WithBookkeeping["site.yaml"], v1alpha1.DigestAnnotation)
	assert.NotContains(t, result.WithBookkeeping[krm.KptfileName], "removed")
}

func TestBadInjectionPointsAreRefused(t *testing.T) {
	for _, c := range []struct {
		reason, want string
		files        krm.Files
	}{
		{"an unknown mode", `a.yaml:6: ConfigMap "site": the annotation kpt.dev/config-injection must be required or optional, not "maybe"`,
			pkg("a.yaml", point("site", "maybe"))},
		{"one condition for two points", `in a.yaml and ConfigMap "site" in b.yaml would share`,
			pkg("a.yaml", point("site", "required"), "b.yaml", point("site", "optional"))},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := mutate.Apply(c.files, variant(t, ""), nil)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestInjectedConfigMapMustHoldStrings(t *testing.T) {
	source := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: east}\ndata:\n  day: 2025-03-01\n  debug: no\n"
	_, err := mutate.Apply(pkg("site.yaml", point("site", "required")), variant(t, injectEast), objects{source})
	assert.EqualError(t, err, `ConfigMap "east": line 6: data[debug] must be a string: write it with quotes`)
}

func TestIgnoredFileIsNoInjectionPoint(t *testing.T) {
	files := pkg(".krmignore", "samples\n", "samples/site.yaml", point("site", "required"))
	result, err := mutate.Apply(files, variant(t, injectEast), objects{east})
	require.NoError(t, err)
	assert.Equal(t, files, result.WithBookkeeping)
}
