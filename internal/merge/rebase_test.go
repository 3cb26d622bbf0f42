package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestRebaseNeverRevertsAHotfix(t *testing.T) {
	base := clone(t, pkg("a.yaml", configMap("a", "v: v1", "size: s")))
	hotfix, draft := edited(t, base, "a.yaml", "size: s", "size: xl"), edited(t, base, "a.yaml", "v: v1", "v: v2")
	for _, c := range []struct {
		reason                 string
		base, published, draft krm.Files
		want                   []string
		conflict               string
	}{
		{"both changes are kept", base, with(hotfix, "fix.yaml", configMap("fix", "v: v0")), draft, []string{"a.yaml a v2xl", "fix.yaml fix v0"}, ""},
		{"the published value wins", base, hotfix, edited(t, draft, "a.yaml", "size: s", "size: m"), []string{"a.yaml a v2xl"}, "data.size: published has xl, draft had m"},
		{"a published deletion holds", base, without(base, "a.yaml"), draft, nil, "ConfigMap a: published has (deleted), draft had {"},
		{"a published edit holds against a deletion", base, hotfix, without(base, "a.yaml"), []string{"a.yaml a v1xl"}, "draft had (deleted)"},
		{"with no base every difference conflicts", nil, hotfix, with(base, "b.yaml", configMap("b", "v: v2")), []string{"a.yaml a v1xl", "b.yaml b v2"}, "published has xl, draft had s"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			result, err := merge.Rebase(c.base, c.published, c.draft)
			require.NoError(t, err)
			assert.Equal(t, c.want, outline(t, result.Files))
			open := conflicts(result)
			if c.conflict == "" {
				assert.Empty(t, open)
			} else if assert.Len(t, open, 1) {
				assert.Contains(t, open[0], c.conflict)
			}
		})
	}
}

func TestRebaseTreatsTheLockAsOneValue(t *testing.T) {
	fork := kptfile.Lock{Repo: "https://example.com/fork.git", Directory: "app", Ref: "app/v1", Commit: "commit-v1"}
	at := func(l kptfile.Lock) krm.Files {
		text, err := kptfile.SetLock(plainKptfile, l)
		require.NoError(t, err)
		return pkg("Kptfile", text)
	}
	for reason, c := range map[string]struct{ published, draft, want kptfile.Lock }{
		"only the published one moved": {fork, lock("v1"), fork},
		"only the draft's moved":       {lock("v1"), lock("v2"), lock("v2")},
		"both moved":                   {fork, lock("v2"), lock("v2")},
	} {
		result, err := merge.Rebase(at(lock("v1")), at(c.published), at(c.draft))
		require.NoError(t, err)
		assert.YAMLEq(t, at(c.want)["Kptfile"], result.Files["Kptfile"], reason)
	}
}

func TestRebaseNamesAPackageWithNoKptfile(t *testing.T) {
	_, err := merge.Rebase(nil, krm.Files{}, pkg())
	require.ErrorContains(t, err, "the published package has no Kptfile")
}
