package fleet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/localrepo"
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
			got, err := w.try(localrepo.ReadWrite, input)
			require.ErrorContains(t, err, cause+":\n  east/b\n  east/c\n")
			assert.Equal(t, map[string]Action{"east/a": Unchanged, "west/app": Removed}, got.actions(), "only the set is held")
			w.options.ConfirmedDeletions = regexp.MustCompile(`--confirm-deletions=(\w+)`).FindStringSubmatch(err.Error())[1:]

			_, err = w.try(localrepo.ReadOnly, strings.Replace(input, "[a]", "[b]", 1))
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
