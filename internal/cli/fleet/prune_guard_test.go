package fleet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestPruneHoldsWhatASlipMayHaveDropped(t *testing.T) {
	const packages = "{name: east, packageNames: [a, b, c]}"
	selecting := strings.Replace(set("{name: east, packageNames: [a]}"), "targets: [", "targets: [{repositorySelector: {matchLabels: {tier: egde}}}, ", 1)
	for cause, input := range map[string]string{
		"more than maxDeletions (1)":      set("{name: east, packageNames: [a]}", "maxDeletions: 1"),
		"spec.targets[0] matches nothing": selecting,
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorkspace(t)
			w.build(set(packages), variant("single", "catalog/app", "west/app"))
			w.options.Prune = true
			got, err := w.try(folder.ReadWrite, input)
			require.ErrorContains(t, err, cause+":\n  east/b\n  east/c\n")
			assert.Equal(t, map[string]Action{"east/a": Unchanged, "west/app": Removed}, got.actions(), "only the set is held")
			w.options.ConfirmedDeletions = regexp.MustCompile(`--confirm-deletions=(\w+)`).FindStringSubmatch(err.Error())[1:]

			_, err = w.try(folder.ReadOnly, strings.Replace(input, "[a]", "[b]", 1))
			require.ErrorContains(t, err, cause, "the flag confirms no other list")
			w.expect(map[string]Action{"east/a": Unchanged, "east/b": Removed, "east/c": Removed}, input)
		})
	}
}

func TestPruneHasNoLimitThatTheSetDoesNotSpellOut(t *testing.T) {
	w := newWorkspace(t)
	w.build(set("{name: east, packageNames: [a, b, c, d, e, f, g]}"))
	w.options.Prune = true
	assert.Equal(t, Removed, w.build(set("{name: east, packageNames: [a]}"))["east/g"].Action)
}

func TestPruneHoldsForASlipInTheSetThatWasToTakeOver(t *testing.T) {
	renamed := func(text string) string { return strings.Replace(text, "name: fleet", "name: next", 1) }
	ofOther := func(text string) string { return strings.Replace(text, "package: app", "package: other", 1) }
	mistyped := renamed(strings.Replace(set(""), "repositories: []", "repositorySelector: {matchLabels: {tier: egde}}", 1))
	limited, narrowed := renamed(set("{name: west}", "maxDeletions: 1")), set("{name: east, packageNames: [a]}")
	for reason, c := range map[string]struct {
		input []string
		cause string
	}{
		"renamed with a mistyped selector":    {[]string{mistyped}, "matches nothing"},
		"renamed with a new upstream too":     {[]string{ofOther(mistyped)}, "matches nothing"},
		"renamed with a limit":                {[]string{limited}, `more than maxDeletions \(1\)`},
		"sites move to a mistyped selector":   {[]string{narrowed, mistyped}, "matches nothing"},
		"deleted beside an unrelated limit":   {[]string{ofOther(limited)}, ""},
		"narrowed beside an unrelated slip":   {[]string{narrowed, ofOther(mistyped)}, ""},
		"narrowed beside another set's limit": {[]string{narrowed, limited}, ""},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(krm.Files{"catalog/other/Kptfile": plainKptfile})
			w.build(set("{name: east, packageNames: [a, b, c]}"))
			w.options.Prune = true
			if c.cause != "" {
				var err error
				// The second run no longer sees that the other set is new.
				for range 2 {
					_, err = w.try(folder.ReadWrite, c.input...)
					require.Regexp(t, "in the set default/next, .*"+c.cause, err)
					require.Contains(t, w.files(), "east/b/Kptfile")
				}
				w.options.ConfirmedDeletions = regexp.MustCompile(`--confirm-deletions=(\w+)`).FindStringSubmatch(err.Error())[1:]
			}
			assert.Equal(t, Removed, w.build(c.input...)["east/b"].Action)
		})
	}
}
