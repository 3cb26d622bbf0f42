package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	fastForward  = "upgrade: {strategy: fast-forward}\n"
	setNamespace = "{image: set-namespace:v0.4.1, configMap: {namespace: edge}}"
)

func TestFastForwardRefusesEdits(t *testing.T) {
	base := with(withMutators(setNamespace), "a.yaml", resource("ConfigMap", "a", "  namespace: edge\ndata:\n  size: s\n"), "README.md", "text\n")
	local := clone(t, base)
	for want, local := range map[string]krm.Files{
		"a.yaml: ConfigMap edge/a: data.size was changed":            edited(t, local, "a.yaml", "size: s", "size: xl"),
		"a.yaml: ConfigMap other/a: metadata.namespace was changed":  edited(t, local, "a.yaml", "namespace: edge", "namespace: other"),
		"a.yaml: ConfigMap edge/a was deleted":                       without(local, "a.yaml"),
		"b.yaml: ConfigMap b was added":                              with(local, "b.yaml", configMap("b", "a: b")),
		"README.md: the file was changed":                            with(local, "README.md", "mine\n"),
		"Kptfile: Kptfile site: pipeline.mutators[mine] was changed": edited(t, local, "Kptfile", "  mutators:\n", "  mutators:\n  - {image: mine}\n"),
	} {
		_, err := merge.Upgrade(request(t, base, base, local, fastForward))
		require.ErrorIs(t, err, merge.ErrLocalChanges, want)
		assert.ErrorContains(t, err, want)
	}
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

func TestBadInputIsNamed(t *testing.T) {
	broken := pkg("a.yaml", configMap("a", "a: [b"))
	for want, r := range map[string]merge.Request{
		"the base package has no Kptfile": {Upstream: pkg(), Local: pkg()},
		"the upstream package: a.yaml:":   {Base: pkg(), Upstream: broken, Local: pkg()},
		"the local package: a.yaml:":      {Base: pkg(), Upstream: pkg(), Local: broken},
		`spec.upgrade.strategy: "ours"`:   {Base: pkg(), Upstream: pkg(), Local: pkg(), Strategy: "ours"},
	} {
		_, err := merge.Upgrade(r)
		require.ErrorContains(t, err, want)
	}
	mended := pkg("a.yaml", configMap("a", "a: b"))
	assert.Empty(t, merged(t, broken, mended, clone(t, mended)).Conflicts, "broken YAML in the base does not block its mend")
}
