package upgrade_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

const fullSpec = `
upgrade: {strategy: fast-forward}
packageContext: {data: {zone: ours}, removeKeys: [tier]}
pipeline: {mutators: [{image: ours:v1}]}
injectors: [{name: source}]
namespaceLabels: [{labels: {team: ours, old: ""}, overwrite: true}]
resources:
- {name: extra, template: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: '{{ name }}'}}"}
`

var fullSources = cluster{"source": configMap("source", "url: injected")}

// release is an upstream in which everything that fullSpec writes to has the given value.
func release(value string) krm.Files {
	return pkg(
		"package-context.yaml", configMap("kptfile.kpt.dev", "name: "+value, "zone: "+value, "tier: "+value),
		"point.yaml", resource("ConfigMap", "point", "  annotations: {kpt.dev/config-injection: required}\ndata: {url: "+value+"}\n"),
		"namespace.yaml", resource("Namespace", "shop", "  labels: {team: "+value+", old: "+value+", version: "+value+"}\n"))
}

func TestWhatTheVariantWroteIsNoEdit(t *testing.T) {
	for _, deployment := range []bool{true, false} {
		for _, strategy := range []v1alpha1.UpgradeStrategy{v1alpha1.ResourceMerge, v1alpha1.FastForward, v1alpha1.CopyMerge, v1alpha1.ForceDeleteReplace} {
			local := mutated(t, cloneInto(t, release("one"), deployment), fullSpec, fullSources)
			r := request(t, release("one"), release("two"), local, fullSpec)
			r.Sources, r.Variant.Spec.Upgrade.Strategy = fullSources, strategy
			result := run(t, r)

			want := edited(t, local, "namespace.yaml", "version: one", "version: two")
			want = edited(t, want, "Kptfile", "app/v1", "app/v2", "app/v1", "app/v2", "commit-v1", "commit-v2")
			for name, text := range want {
				assert.YAMLEq(t, text, result.Files[name], "%s: %s", strategy, name)
			}
			assert.Equal(t, want.Paths(), result.Files.Paths(), strategy)
			assert.Empty(t, append(append(conflicts(result), result.Kept...), result.Discarded...), strategy)
		}
	}
}

func TestASpecThatChangesWithTheUpgrade(t *testing.T) {
	local := mutated(t, cloneInto(t, release("one"), true), fullSpec, fullSources)
	r := request(t, release("one"), release("two"), local, fullSpec)
	r.Sources = cluster{"source": configMap("source", "url: newer")}
	r.Variant.Spec.PackageContext.Data["zone"] = "newer"
	r.Variant.Spec.NamespaceLabels[0].Labels["team"] = "newer"
	r.Variant.Spec.Pipeline.Mutators[0].Image = "newer"
	result := run(t, r)
	assert.Empty(t, result.Conflicts)
	for _, name := range []string{"Kptfile", "point.yaml", "namespace.yaml", "package-context.yaml"} {
		assert.Contains(t, result.Files[name], "newer", name)
	}
}

func TestInjectedDataOutlivesItsSource(t *testing.T) {
	local := mutated(t, clone(t, release("one")), fullSpec, fullSources)
	result := run(t, request(t, release("one"), release("two"), local, fullSpec))
	assert.Empty(t, result.Conflicts)
	assert.Equal(t, local["point.yaml"], result.Files["point.yaml"])
}

func TestANewInjectionPointIsFilledAndGated(t *testing.T) {
	base := without(release("one"), "point.yaml")
	r := request(t, base, release("two"), mutated(t, clone(t, base), fullSpec, fullSources), fullSpec)
	r.Sources = fullSources
	result := run(t, r)
	assert.Equal(t, "injected", valueAt(t, result.Files["point.yaml"], "data", "url"))
	assert.Equal(t, []string{"config.injection.ConfigMap.point"}, parsedKptfile(t, result.Files).Gates)
}

func TestUpstreamAddsWhatATemplateMakes(t *testing.T) {
	local := mutated(t, cloneInto(t, release("one"), true), fullSpec, nil)
	_, err := upgrade.Upgrade(request(t, release("one"), with(release("one"), "account.yaml", resource("ServiceAccount", "site", "")), local, fullSpec))
	require.ErrorContains(t, err, "account.yaml")
	require.ErrorContains(t, err, "extra")
}

func TestContextKeys(t *testing.T) {
	context := func(entries ...string) krm.Files {
		return pkg("package-context.yaml", configMap("kptfile.kpt.dev", entries...))
	}
	base := context("name: example", "same: a", "changed: a", "dropped: a")
	upstream := context("name: other", "package-path: up", "same: a", "changed: b", "added: b")
	erased := cloneInto(t, base, true)
	restored, _, err := mutate.RestoreContext(erased, base)
	require.NoError(t, err)
	for reason, c := range map[string]struct {
		local     krm.Files
		want      string
		conflicts int
	}{
		"keys that Porch erased raise no conflict": {erased, "{name: site, package-path: site, changed: b, added: b}", 0},
		"restored keys merge like any other":       {restored, "{name: site, package-path: site, same: a, changed: b, added: b}", 0},
		"a key that a person removed is an edit": {
			edited(t, restored, "package-context.yaml", "  changed: a\n", ""), "{name: site, package-path: site, same: a, changed: b, added: b}", 1},
		"a blueprint keeps its name too": {clone(t, base), "{name: example, same: a, changed: b, added: b}", 0},
	} {
		result := merged(t, base, upstream, c.local)
		assert.YAMLEq(t, c.want, valueAt(t, result.Files["package-context.yaml"], "data"), reason)
		assert.Len(t, result.Conflicts, c.conflicts, reason)
	}
}

func TestBookkeepingNeverComesDown(t *testing.T) {
	kept := func(who string) krm.Files {
		return pkg("Kptfile", plainKptfile+`  annotations:
    config.porch.kpt.dev/variant: `+who+`
    config.porch.kpt.dev/rebased-on: `+who+`
upstreamLock: {type: git, git: {repo: `+who+`, commit: `+who+`}}
status:
  renderStatus: {errorSummary: `+who+`}
  conditions:
  - {type: Rendered, status: "True", message: `+who+`}
`)
	}
	gates := func(names string) string { return "info:\n  readinessGates: [" + names + "]\n" }
	upstream := kept("theirs")
	upstream = with(upstream, "Kptfile", upstream["Kptfile"]+`  - {type: config.porch.kpt.dev/merge-conflict, status: "False", message: theirs}`+"\n"+
		gates("{conditionType: config.porch.kpt.dev/merge-conflict}, {conditionType: Approved}"))
	local := kept("ours")
	local = with(local, "Kptfile", local["Kptfile"]+gates("{conditionType: config.porch.kpt.dev/variant-pending}"))

	result := run(t, request(t, kept("old"), upstream, local, "upgrade: {strategy: fast-forward}"))
	assert.NotContains(t, result.Files["Kptfile"], "theirs")
	parsed := parsedKptfile(t, result.Files)
	assert.ElementsMatch(t, []string{v1alpha1.PendingGate, "Approved"}, parsed.Gates)
	assert.Equal(t, map[string]string{v1alpha1.MarkerAnnotation: "ours", v1alpha1.RebasedAnnotation: "ours"}, parsed.Annotations)
	assert.Equal(t, decoded(t, local["Kptfile"])["status"], decoded(t, result.Files["Kptfile"])["status"])

	bare := merged(t, pkg(), upstream, clone(t, pkg()))
	assert.NotContains(t, bare.Files["Kptfile"], "theirs")
	assert.False(t, bare.Gated)
}

type failingSources struct{ err error }

func (s failingSources) Get(v1alpha1.ObjectReference) (*yaml.RNode, error) { return nil, s.err }

func TestUpgradeErrors(t *testing.T) {
	broken := pkg("a.yaml", configMap("a", "a: [b"))
	for want, change := range map[string]func(*upgrade.Request){
		"the base package has no Kptfile": func(r *upgrade.Request) { r.Base = nil },
		"the upstream package: a.yaml:":   func(r *upgrade.Request) { r.Upstream = broken },
		"the local package: a.yaml:":      func(r *upgrade.Request) { r.Local = broken },
		"needs a variant":                 func(r *upgrade.Request) { r.Variant = nil },
		`spec.upgrade.strategy: "ours"`:   func(r *upgrade.Request) { r.Variant.Spec.Upgrade.Strategy = "ours" },
		`spec.upgrade.onConflict: "mine"`: func(r *upgrade.Request) { r.Variant.Spec.Upgrade.OnConflict = "mine" },
	} {
		r := request(t, pkg(), pkg(), pkg(), "upgrade: {}")
		change(&r)
		_, err := upgrade.Upgrade(r)
		require.ErrorContains(t, err, want)
	}

	t.Run("an error of the sources is not mistaken for a local change", func(t *testing.T) {
		outage := errors.New("outage")
		r := request(t, release("one"), release("two"), mutated(t, clone(t, release("one")), fullSpec, fullSources), fullSpec)
		r.Sources = failingSources{outage}
		_, err := upgrade.Upgrade(r)
		require.ErrorIs(t, err, outage)
	})
	t.Run("broken YAML in the base does not block its mend", func(t *testing.T) {
		mended := pkg("a.yaml", configMap("a", "a: b"))
		assert.Empty(t, merged(t, broken, mended, mended).Conflicts)
	})
}
