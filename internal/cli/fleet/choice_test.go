package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	canaryEast  = "apiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: east, labels: {ring: canary}}\nspec: {deployment: true}\n"
	canaryFirst = "rollout: {waves: [{matchLabels: {ring: canary}}, {matchLabels: {ring: early}}]}"
)

func withLabels(set labels.Set) Choice { return Choice{Labels: set.AsSelector()} }

// notices returns those of a diff.
func (w *workspace) notices(input ...string) (notices []string) {
	w.options.Notify = func(notice string) { notices = append(notices, notice) }
	defer func() { w.options.Notify = nil }()
	_, err := w.try(folder.ReadOnly, input...)
	require.NoError(w, err)
	return notices
}

func TestOnlyTheChoiceIsBuiltOrPruned(t *testing.T) {
	input := []string{canaryEast, set("{name: east}, {name: west}", canaryFirst), variant("single", "catalog/app", "west/single", "labels: {team: a}")}
	for reason, c := range map[string]struct {
		choice Choice
		want   map[string]Action
	}{
		"the first wave":                {Choice{Wave: 1}, upgraded},
		"a wave that matches nothing":   {Choice{Wave: 2}, map[string]Action{}},
		"the rest form a last wave":     {Choice{Wave: 3}, map[string]Action{"west/app": Upgraded}},
		"a target's label":              {withLabels(labels.Set{"ring": "canary"}), upgraded},
		"a label of the spec":           {withLabels(labels.Set{"team": "a"}), map[string]Action{"west/single": Upgraded}},
		"names":                         {Choice{Variants: []string{"fleet-east-app", "default/single"}}, map[string]Action{"east/app": Upgraded, "west/single": Upgraded}},
		"every field must match":        {Choice{Wave: 1, Variants: []string{"fleet-east-app", "single"}}, upgraded},
		"a set":                         {Choice{Set: new("fleet")}, map[string]Action{"east/app": Upgraded, "west/app": Upgraded}},
		"a set's wave":                  {Choice{Set: new("default/fleet"), Wave: 1}, upgraded},
		"no set":                        {Choice{Set: new("")}, map[string]Action{"west/single": Upgraded, "east/gone": Removed}},
		"a variant that is gone, named": {Choice{Variants: []string{"gone"}}, map[string]Action{"east/gone": Removed}},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.build(append([]string{variant("gone", "catalog/app", "east/gone")}, input...)...)
			w.edit("catalog/app/app.yaml", "version: one", "version: two")
			before := w.files()
			w.options.Prune, w.options.Choice = true, c.choice
			got, err := w.try(folder.ReadWrite, input...)
			require.NoError(t, err)
			assert.Equal(t, c.want, got.actions())
			after := w.files()
			for name, text := range before {
				if parts := strings.Split(name, "/"); len(parts) > 2 && c.want[parts[0]+"/"+parts[1]] == "" {
					assert.Equal(t, text, after[name], name)
				}
			}

			w.options.Choice = Choice{}
			for target, result := range w.build(input...) {
				assert.Equal(t, c.want[target] == "", result.Action.Changes(), "the rest follows: %+v", result)
			}
		})
	}
}

func TestAChoiceThatCannotBeMetWritesNothing(t *testing.T) {
	for want, c := range map[string]struct {
		choice Choice
		input  string
	}{
		"there is no wave 4; the last is 3": {Choice{Wave: 4}, set("{name: east}", canaryFirst)},
		"no chosen set has":                 {Choice{Wave: 1}, set("{name: east}")},
		`no variant "east-app"`:             {Choice{Variants: []string{"fleet-east-app", "east-app"}}, set("{name: east}")},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorkspace(t)
			before := w.files()
			w.options.Choice = c.choice
			_, err := w.try(folder.ReadWrite, c.input)
			require.ErrorContains(t, err, want)
			assert.Equal(t, before, w.files())
		})
	}
}

func TestNoticesSayWhatTheChoiceLeavesOpen(t *testing.T) {
	w := newWorkspace(t)
	input := []string{canaryEast, set("{name: east}, {name: west}", canaryFirst)}
	assert.Empty(t, w.notices(set("{name: east}")))
	assert.Equal(t, []string{"spec.rollout of default/fleet is not followed; --wave N takes one wave at a time"}, w.notices(input...))
	w.build(variant("gone", "catalog/app", "east/gone"))
	w.options.Choice.Wave = 1
	assert.Empty(t, w.notices(input...))
	w.options.Choice.Wave, w.options.Prune = 2, true
	assert.Regexp(t, "^no variant .*\npackages that nothing wants stay, .*: 1;", strings.Join(w.notices(input...), "\n"))
}

func TestAChosenVariantDerivesFromAnotherAsItStands(t *testing.T) {
	w := newWorkspace(t)
	chain := []string{variant("a", "catalog/app", "east/app"), variant("b", "east/app", "west/app")}
	w.build(chain...)
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.edit("east/app/app.yaml", "size: small", "size: large")
	w.options.Choice.Variants = []string{"b"}
	w.expect(map[string]Action{"west/app": Upgraded}, append(chain, variant("broken", "catalog/absent", "west/other"))...)
	assert.Contains(t, w.files()["west/app/app.yaml"], "version: one\n  size: large\n")
}

func TestAVariantInAPackageGoesWithItsHolder(t *testing.T) {
	w := newRecursiveWorkspace(t)
	w.write(krm.Files{"catalog/outer/Kptfile": plainKptfile, "catalog/outer/inner.yaml": variant("inner", "catalog/app", "west/inner")})
	input := []string{canaryEast, strings.Replace(set("{name: east}", canaryFirst), "package: app", "package: outer", 1), variant("single", "catalog/app", "west/app")}
	w.options.Choice.Wave = 1
	w.expect(map[string]Action{"east/outer": Created, "west/inner": Created}, input...)

	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.options.Choice.Wave, w.options.Prune = 3, true
	w.expect(map[string]Action{}, input...)
	w.options.Choice = Choice{Variants: []string{"inner"}}
	w.expect(map[string]Action{"west/inner": Upgraded}, input...)
}

func TestASiteMovesFromOneSetToAnother(t *testing.T) {
	named := func(name, repositories string, fields ...string) string {
		text := strings.Replace(set(repositories, fields...), "name: fleet", "name: "+name, 1)
		return strings.Replace(text, "]}]\n", "], template: {"+inNamespace(name)+"}}]\n", 1)
	}
	w := newWorkspace(t)
	w.build(named("old", "{name: east}, {name: west}"))
	w.edit("east/app/app.yaml", "size: small", "size: site")
	before := testfiles.Read(t, w.path("east"))
	for reason, old := range map[string]string{
		"the old set still wants it": named("old", "{name: east}"),
		"it is suspended":            named("old", "{name: west}", "suspend: true"),
		"it has a mistake":           named("old", "{name: west}", "target: []"),
	} {
		assert.Equal(t, Failed, w.build(old, named("new", "{name: east}"))["east/app"].Action, reason)
		require.Equal(t, before, testfiles.Read(t, w.path("east")), reason)
	}

	w.options.Prune = true
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	got := w.expect(map[string]Action{"east/app": Upgraded, "west/app": Upgraded}, named("old", "{name: west}"), named("new", "{name: east}"))
	assert.Equal(t, []string{"moved here from the set default/old"}, got["east/app"].Notes)
	assert.Regexp(t, `(?s)namespace: new\n.*version: two\n  size: site\n`, w.files()["east/app/app.yaml"])
	assert.NotContains(t, w.files()["east/app/Kptfile"], "old")
}
