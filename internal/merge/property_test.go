package merge_test

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const propertySeeds = 120

// diverged returns a package and two edited versions of it, with the tokens of their edits.
func diverged(t *testing.T, seed int) (base, upstream, local krm.Files, theirs, ours []string) {
	t.Helper()
	base = with(testfiles.Read(t, "testdata/shop/v1"),
		"proxy.yaml", configMap("proxy", "proxy.conf: |\n    listen 80\n    workers 2\n    timeout 5\n    log off"),
		"pool.json", `{"kind": "Pool", "apiVersion": "v1", "metadata": {"name": "pool"}, "spec": {"size": 1, "zones": [{"name": "a", "weight": 1}]}}`)
	author, operator := newEditor(t, "upstream", seed), newEditor(t, "local", seed)
	author.addsFunctions, operator.addsFunctions = true, true
	operator.addsComments = true
	upstream, theirs = author.edit(base, 8)
	local, ours = operator.edit(clone(t, base), 8)
	return base, upstream, local, theirs, ours
}

// reported says whether a token is in the result, in a value that a conflict reports, or in a comment that is reported.
func reported(result merge.Result, token string) bool {
	return holds(result.Files, token) || droppedWithComment(result, token) || slices.ContainsFunc(result.Conflicts, func(c merge.Conflict) bool {
		return slices.ContainsFunc([]*yaml.Node{c.Local, c.Upstream}, func(value *yaml.Node) bool {
			return value != nil && strings.Contains(yamlnode.OneLine(value), token)
		})
	})
}

func droppedWithComment(result merge.Result, token string) bool {
	return slices.ContainsFunc(result.Kept, func(note string) bool { return strings.HasSuffix(note, "# "+token+`"`) })
}

// requireSameMeaning compares packages, apart from the lock.
func requireSameMeaning(t *testing.T, want, got krm.Files, seed int) {
	t.Helper()
	require.Equal(t, want.Paths(), got.Paths(), "seed %d", seed)
	require.Equal(t, decoded(t, want["Kptfile"])["pipeline"], decoded(t, got["Kptfile"])["pipeline"], "seed %d", seed)
	for name := range without(want, "Kptfile") {
		if strings.HasSuffix(name, ".json") {
			require.JSONEq(t, want[name], got[name], "seed %d: %s", seed, name)
		} else if !krm.Equal(krm.Files{name: want[name]}, krm.Files{name: got[name]}) {
			require.Equal(t, want[name], got[name], "seed %d: %s", seed, name)
		}
	}
}

func TestNoEditIsLostWithoutAReport(t *testing.T) {
	conflicting := 0
	for seed := range propertySeeds {
		base, upstream, local, theirs, ours := diverged(t, seed)
		result := run(t, request(t, base, upstream, local, "upgrade: {onConflict: upstream}"))
		for _, token := range ours {
			require.True(t, reported(result, token), "seed %d: %s is lost", seed, token)
		}
		for _, token := range theirs {
			inDeletedFile := slices.ContainsFunc(result.Kept, func(note string) bool {
				name, rest, _ := strings.Cut(note, ": ")
				return strings.Contains(rest, "stays deleted") && strings.Contains(upstream[name], token)
			})
			require.True(t, holds(result.Files, token) || inDeletedFile, "seed %d: %s did not come down", seed, token)
		}
		preferred := run(t, request(t, base, upstream, local, "upgrade: {onConflict: local}"))
		for _, token := range ours {
			require.True(t, holds(preferred.Files, token) || droppedWithComment(preferred, token), "seed %d: %s is lost although local wins", seed, token)
		}
		conflicting += min(1, len(result.Conflicts))
	}
	assert.Greater(t, conflicting, propertySeeds/10, "too few seeds reach a conflict")
}

func TestOneSidedMergesAndRepeats(t *testing.T) {
	for seed := range propertySeeds / 2 {
		base, upstream, local, _, _ := diverged(t, seed)

		unchanged := merged(t, base, base, local)
		require.Equal(t, without(local, "Kptfile"), without(unchanged.Files, "Kptfile"), "seed %d", seed)
		requireSameMeaning(t, local, unchanged.Files, seed)

		forwarded := run(t, request(t, base, upstream, clone(t, base), fastForward))
		requireSameMeaning(t, clone(t, upstream), forwarded.Files, seed)
		require.Empty(t, slices.Concat(conflicts(unchanged), conflicts(forwarded), unchanged.Kept, forwarded.Kept), "seed %d", seed)

		once := merged(t, base, upstream, local)
		require.Equal(t, once.Files, merged(t, base, upstream, local).Files, "seed %d: the result varies", seed)
		require.Equal(t, once.Files, merged(t, upstream, upstream, once.Files).Files, "seed %d: a second upgrade changes it", seed)
	}
}

func TestRebaseKeepsEveryPublishedEdit(t *testing.T) {
	for seed := range propertySeeds {
		base, published, draft, hotfixes, ours := diverged(t, seed)
		result, err := merge.Rebase(clone(t, base), clone(t, published), draft)
		require.NoError(t, err)
		for _, token := range hotfixes {
			require.True(t, holds(without(result.Files, "Kptfile"), token) || strings.Contains(valueAt(t, result.Files["Kptfile"], "pipeline"), token),
				"seed %d: %s is reverted", seed, token)
		}
		for _, token := range ours {
			require.True(t, reported(result, token), "seed %d: %s is lost", seed, token)
		}
	}
}

func BenchmarkUpgrade(b *testing.B) {
	base := testfiles.Read(b, "testdata/shop/v1")
	local, _ := newEditor(b, "local", 1).edit(clone(b, base), 8)
	r := request(b, base, testfiles.Read(b, "testdata/shop/v2"), local, "")
	for b.Loop() {
		_, err := merge.Upgrade(r)
		require.NoError(b, err)
	}
}
