package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	fastForward  = "upgrade: {strategy: fast-forward}\n"
	setNamespace = "{image: set-namespace:v0.4.1, configMap: {namespace: edge}}"
)

func rendered(t *testing.T, files krm.Files) krm.Files {
	t.Helper()
	files, err := render.New(render.Options{}).Render(t.Context(), files)
	require.NoError(t, err)
	return files
}

func TestFastForwardRefusesEdits(t *testing.T) {
	base := with(withMutators(setNamespace), "a.yaml", configMap("a", "size: s"), "README.md", "text\n")
	local := rendered(t, clone(t, base))
	for want, local := range map[string]krm.Files{
		"a.yaml: ConfigMap edge/a: data.size was changed":            edited(t, local, "a.yaml", "size: s", "size: xl"),
		"a.yaml: ConfigMap other/a: metadata.namespace was changed":  edited(t, local, "a.yaml", "namespace: edge", "namespace: other"),
		"a.yaml: ConfigMap a was deleted":                            without(local, "a.yaml"),
		"b.yaml: ConfigMap b was added":                              with(local, "b.yaml", configMap("b", "a: b")),
		"README.md: the file was changed":                            with(local, "README.md", "mine\n"),
		"Kptfile: Kptfile site: pipeline.mutators[mine] was changed": edited(t, local, "Kptfile", "  mutators:\n", "  mutators:\n  - {image: mine}\n"),
		"cannot tell edits by mine from a person's":                  edited(t, local, "Kptfile", "  mutators:\n", "  mutators:\n  - {image: mine}\n"),
	} {
		_, err := upgrade.Upgrade(request(t, base, base, local, fastForward))
		require.ErrorIs(t, err, upgrade.ErrLocalChanges, want)
		assert.ErrorContains(t, err, want)
	}
}

// Each case renders a package with the real function, so a guess about what it writes cannot pass.
func TestWhatAKnownFunctionWroteIsNoEdit(t *testing.T) {
	app := func(version string) string {
		return resource("ConfigMap", "a", "  namespace: base\ndata:\n  v: "+version+"\n  host: example.com # kpt-set: ${site}.com\n  owner: nobody\n")
	}
	binding := "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: b, namespace: base}\nsubjects:\n- {kind: ServiceAccount, name: s, namespace: base}\n"
	const replacements = `apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata: {name: r, annotations: {config.kubernetes.io/local-config: "true"}}
replacements:
- source: {kind: ConfigMap, name: kptfile.kpt.dev, fieldPath: data.name}
  targets: [{select: {kind: ConfigMap, name: a}, fieldPaths: [data.owner]}]
`
	for _, function := range []string{
		setNamespace,
		"{image: set-namespace:v0.4.1, configPath: package-context.yaml}",
		"{image: apply-setters:v0.2.2, configMap: {site: edge}, selectors: [{kind: ConfigMap}]}",
		"{image: apply-replacements:v0.1.1, configPath: r.yaml}",
	} {
		t.Run(function, func(t *testing.T) {
			spec := fastForward + "pipeline: {mutators: [" + function + "]}"
			base := pkg("a.yaml", app("v1"), "r.yaml", replacements, "rest.yaml", documents(resource("Namespace", "base", ""), resource("ServiceAccount", "s", "  namespace: base\n"), binding))
			unrendered := mutated(t, cloneInto(t, base, true), spec, nil)
			local := rendered(t, unrendered)
			require.NotEqual(t, decoded(t, unrendered["a.yaml"]), decoded(t, local["a.yaml"]))

			result := run(t, request(t, base, with(without(base, "rest.yaml"), "a.yaml", app("v2")), local, spec))
			assert.Equal(t, edited(t, local, "a.yaml", "v: v1", "v: v2")["a.yaml"], result.Files["a.yaml"])
			assert.NotContains(t, result.Files, "rest.yaml")
			assert.Empty(t, append(conflicts(result), result.Kept...))
		})
	}
}

func TestLabelsOfAFunctionAreToldFromAPersons(t *testing.T) {
	labelled := func(function, labels string) error {
		base := with(withMutators(function), "a.yaml", resource("Service", "a", ""))
		_, err := upgrade.Upgrade(request(t, base, base, with(base, "a.yaml", resource("Service", "a", labels)), fastForward))
		return err
	}
	const setLabels = "{image: set-labels:v0.2, configMap: {team: a}"
	require.NoError(t, labelled(setLabels+"}", "  labels: {team: a}\nspec: {selector: {team: a}}\n"))
	require.NoError(t, labelled("{image: set-annotations:v0.1, configMap: {team: a}}", "  annotations: {team: a}\n"))
	require.ErrorIs(t, labelled(setLabels+"}", "  labels: {team: a, mine: b}\n"), upgrade.ErrLocalChanges)
	require.ErrorIs(t, labelled(setLabels+"}", "  labels: {team: b}\n"), upgrade.ErrLocalChanges)
	require.ErrorIs(t, labelled(setLabels+", exclude: [{kind: Service}]}", "  labels: {team: a}\n"), upgrade.ErrLocalChanges)
}

func TestStrategiesThatOverwrite(t *testing.T) {
	base := with(withMutators("{image: a:v1}"),
		"a.yaml", configMap("a", "v: v1", "size: s"), "b.yaml", configMap("b", "v: v1"), "old.yaml", configMap("old", "v: v1"), "README.md", "one\n")
	upstream := with(without(edited(t, edited(t, base, "a.yaml", "v: v1", "v: v2"), "Kptfile", "a:v1", "a:v2"), "old.yaml"), "new.yaml", configMap("new", "v: v2"))
	local := edited(t, edited(t, clone(t, base), "a.yaml", "size: s", "size: xl"), "old.yaml", "v: v1", "v: mine")
	local = edited(t, local, "Kptfile", "  mutators:\n", "  mutators:\n  - {image: mine}\n")
	local = with(without(local, "b.yaml"), "README.md", "mine\n", "mine.yaml", configMap("mine", "v: v0"), "notes.txt", "mine\n",
		"lib/Kptfile", plainKptfile+"upstream: {type: git}\n", "lib/notes.txt", "lib\n")
	overwritten := []string{
		"a.yaml: ConfigMap a: data.size was changed", "b.yaml: ConfigMap b was deleted",
		"old.yaml: ConfigMap old: data.v was changed", "README.md: the file was changed",
	}
	for strategy, c := range map[string]struct {
		kept, discarded []string
		functions       int
	}{
		"copy-merge": {[]string{"mine.yaml", "notes.txt", "lib/Kptfile", "lib/notes.txt"}, overwritten, 2},
		"force-delete-replace": {[]string{"lib/Kptfile", "lib/notes.txt"}, append([]string{
			"Kptfile: Kptfile site: pipeline.mutators[mine] was changed", "mine.yaml: ConfigMap mine was added", "notes.txt: the file was added",
		}, overwritten...), 1},
	} {
		t.Run(strategy, func(t *testing.T) {
			result := run(t, request(t, base, upstream, local, "upgrade: {strategy: "+strategy+"}"))
			want := without(clone(t, upstream), "Kptfile")
			for _, name := range c.kept {
				want[name] = local[name]
			}
			assert.Equal(t, want, without(result.Files, "Kptfile"))
			assert.ElementsMatch(t, c.discarded, result.Discarded)
			assert.False(t, result.Gated)

			parsed := parsedKptfile(t, result.Files)
			require.Len(t, parsed.Mutators, c.functions)
			assert.Equal(t, "a:v2", parsed.Mutators[c.functions-1].Image)
			assert.Equal(t, lock("v2"), *parsed.Lock)
			assert.Equal(t, "site", parsed.Name)
		})
	}
	t.Run("force-delete-replace needs no base", func(t *testing.T) {
		const spec = "upgrade: {strategy: force-delete-replace}"
		gated := with(upstream, "Kptfile", upstream["Kptfile"]+"info: {readinessGates: [{conditionType: Approved}]}\n")
		assert.Equal(t, run(t, request(t, base, gated, local, spec)).Files, run(t, request(t, nil, gated, local, spec)).Files)
	})
}
