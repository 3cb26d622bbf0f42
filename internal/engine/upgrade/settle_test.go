package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const sizeConflict = "a.yaml: ConfigMap a: data.size: upstream has m, local had xl"

func sized(size, zone string) krm.Files {
	return pkg("a.yaml", configMap("a", "size: "+size, "zone: "+zone))
}

// gated returns a package in which sizeConflict is open.
func gated(t *testing.T) krm.Files {
	t.Helper()
	return merged(t, sized("s", "a"), sized("m", "a"), clone(t, sized("xl", "a"))).Files
}

func settle(t *testing.T, files krm.Files) (krm.Files, []string, bool) {
	t.Helper()
	settled, open, changed, err := upgrade.Settle(files)
	require.NoError(t, err)
	require.Equal(t, changed, settled["Kptfile"] != files["Kptfile"])
	return settled, open, changed
}

func cleared(t *testing.T, files krm.Files) map[string]krm.Files {
	t.Helper()
	noGate, err := kptfile.RemoveGate(files["Kptfile"], v1alpha1.MergeConflictGate)
	require.NoError(t, err)
	return map[string]krm.Files{
		"the condition is True": edited(t, files, "Kptfile", `status: "False"`, `status: "True"`),
		"the gate is removed":   with(files, "Kptfile", noGate),
	}
}

func TestAConflictGatesThePackage(t *testing.T) {
	files := gated(t)
	parsed := parsedKptfile(t, files)
	assert.Equal(t, []string{v1alpha1.MergeConflictGate}, parsed.Gates)
	require.Len(t, parsed.Conditions, 1)
	assert.Equal(t, "False", parsed.Conditions[0].Status)
	assert.Contains(t, parsed.Conditions[0].Message, sizeConflict)

	_, open, changed := settle(t, rendered(t, files))
	assert.Equal(t, []string{sizeConflict}, open)
	assert.False(t, changed)
}

func TestAPersonClearsAConflict(t *testing.T) {
	for how, files := range cleared(t, gated(t)) {
		t.Run(how, func(t *testing.T) {
			_, open, changed := settle(t, files)
			assert.Empty(t, open)
			assert.False(t, changed)

			quiet := merged(t, sized("m", "a"), sized("m", "b"), files)
			assert.NotContains(t, quiet.Files["Kptfile"], "merge-conflict")

			again := merged(t, sized("m", "a"), sized("m", "b"), edited(t, files, "a.yaml", "zone: a", "zone: c"))
			_, open, _ = settle(t, again.Files)
			assert.Equal(t, []string{"a.yaml: ConfigMap a: data.zone: upstream has b, local had c"}, open)
		})
	}
}

func TestAnOpenConflictSurvives(t *testing.T) {
	draft := gated(t)
	rebased, err := upgrade.Rebase(clone(t, sized("xl", "a")), clone(t, sized("xl", "b")), draft)
	require.NoError(t, err)
	for reason, result := range map[string]upgrade.Result{
		"an upgrade":                  merged(t, sized("m", "a"), sized("m", "b"), draft),
		"an upgrade that has no gate": run(t, request(t, sized("m", "a"), sized("m", "b"), draft, "upgrade: {onConflict: upstream, strategy: copy-merge}")),
		"a rebase":                    rebased,
	} {
		_, open, _ := settle(t, result.Files)
		assert.Equal(t, []string{sizeConflict}, open, reason)
		assert.True(t, result.Gated, reason)
		assert.Contains(t, result.Files["a.yaml"], "zone: b", reason)
	}
}

func TestSettleDropsWhatTheRenderRestored(t *testing.T) {
	const script = `{image: starlark:v0.4.3, configMap: {source: "[r['data'].update(zone='fn') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'a']"}}`
	spec := "pipeline: {mutators: [" + script + "]}"
	local := rendered(t, mutated(t, clone(t, sized("xl", "a")), spec, nil))
	result := run(t, request(t, sized("s", "a"), sized("m", "b"), local, spec))
	require.Len(t, result.Conflicts, 2)

	files, open, changed := settle(t, rendered(t, result.Files))
	assert.Equal(t, []string{sizeConflict}, open)
	assert.True(t, changed)
	assert.NotContains(t, parsedKptfile(t, files).Conditions[0].Message, "zone")
	_, _, changed = settle(t, files)
	assert.False(t, changed, "a second pass has nothing to write")

	files, open, changed = settle(t, edited(t, files, "a.yaml", "size: m", "size: xl"))
	assert.Empty(t, open)
	assert.True(t, changed)
	assert.NotContains(t, files["Kptfile"], "merge-conflict")
}

func TestSettleNeedsToFindTheLocalValue(t *testing.T) {
	thing := func(items string) krm.Files { return pkg("t.yaml", resource("Thing", "t", "items: ["+items+"]\n")) }
	files := merged(t, thing("{name: a, k: s}"), thing("{name: a, k: m}"), thing("{name: a}")).Files
	for reason, c := range map[string]struct {
		files krm.Files
		open  int
	}{
		"the field is deleted again":   {edited(t, files, "t.yaml", ", k: m", ""), 0},
		"a null is not a deletion":     {edited(t, files, "t.yaml", "k: m", "k: null"), 1},
		"its item has been renamed":    {edited(t, files, "t.yaml", "name: a", "name: b"), 1},
		"its item is there twice":      {edited(t, files, "t.yaml", "[", "[{name: a}, "), 1},
		"its file has gone":            {without(files, "t.yaml"), 1},
		"the record has been mistyped": {edited(t, edited(t, files, "t.yaml", ", k: m", ""), "Kptfile", "[{", "[[{"), 1},
	} {
		_, open, _ := settle(t, c.files)
		assert.Len(t, open, c.open, reason)
	}
}

func TestSettleReadsNothingWithoutAConflict(t *testing.T) {
	_, open, changed := settle(t, pkg("broken.yaml", configMap("a", "a: [b")))
	assert.Empty(t, open)
	assert.False(t, changed)
}

func TestConflictReportsAreBounded(t *testing.T) {
	many := func(value string) krm.Files {
		var entries []string
		for i := range 600 {
			entries = append(entries, fmt.Sprintf("key%d: %s%s", i, strings.Repeat("x", 300), value))
		}
		return pkg("a.yaml", configMap("a", entries...))
	}
	result := merged(t, many("base"), many("theirs"), many("mine"))
	require.Len(t, result.Conflicts, 600)
	assert.Regexp(t, `upstream has …x+theirs, local had …x+mine$`, result.Conflicts[0].String())

	parsed := parsedKptfile(t, result.Files)
	assert.Less(t, len(parsed.Conditions[0].Message), 4096)
	assert.Contains(t, parsed.Conditions[0].Message, "and 590 more")
	assert.Less(t, len(parsed.Annotations[v1alpha1.ConflictsAnnotation]), 130<<10)
	assert.Contains(t, parsed.Annotations[v1alpha1.ConflictsAnnotation], strings.Repeat("x", 300)+"mine", "the value is saved in full")

	_, open, _ := settle(t, with(result.Files, "a.yaml", many("mine")["a.yaml"]))
	require.Len(t, open, 1, "what was not recorded cannot be found restored")
	assert.Contains(t, open[0], "more conflicts are not recorded")
}

func TestConflictReportsAreSafeToShow(t *testing.T) {
	secret := func(value string) krm.Files {
		return pkg("s\x1b.yaml", resource("Secret", "s", "stringData: {password: "+value+"}\n"))
	}
	result := merged(t, secret("first"), secret("second"), secret("third"))
	assert.Equal(t, []string{`s\x1b.yaml: Secret s: stringData.password: upstream has (hidden), local had (hidden)`}, conflicts(result))
	assert.NotContains(t, result.Files["Kptfile"], "third")
}
