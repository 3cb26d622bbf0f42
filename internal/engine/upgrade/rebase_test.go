package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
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
			result, err := upgrade.Rebase(c.base, c.published, c.draft)
			require.NoError(t, err)
			assert.Equal(t, c.want, outline(t, result.Files))
			_, open, _ := settle(t, result.Files)
			assert.Equal(t, conflicts(result), open)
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
		result, err := upgrade.Rebase(at(lock("v1")), at(c.published), at(c.draft))
		require.NoError(t, err)
		assert.YAMLEq(t, at(c.want)["Kptfile"], result.Files["Kptfile"], reason)
	}
}

func TestRebaseKeepsTheDraftsBookkeeping(t *testing.T) {
	marked := func(marker, rest string) krm.Files {
		return pkg("Kptfile", plainKptfile+"  annotations: {"+v1alpha1.MarkerAnnotation+": "+marker+"}\n"+rest)
	}
	draft := marked("draft", "info: {readinessGates: [{conditionType: "+v1alpha1.PendingGate+"}]}\n")
	result, err := upgrade.Rebase(marked("base", ""), marked("published", "info: {readinessGates: [{conditionType: "+v1alpha1.MergeConflictGate+"}]}\n"), draft)
	require.NoError(t, err)
	assert.Equal(t, draft, result.Files)

	_, err = upgrade.Rebase(nil, krm.Files{}, draft)
	require.ErrorContains(t, err, "the published package has no Kptfile")
}
