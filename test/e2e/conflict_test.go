package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// conflict upgrades a package in which a person set the size xl to a release that sets m.
func conflict(s *Space, upgrade *v1alpha1.Upgrade) {
	s.Begin(nil)
	shipEdited(s, Spec{Upgrade: upgrade})
	releaseApp(s, "v2", "2", "m")
	s.Change("pv", useRelease("v2"))
}

func TestAMergeConflictWaitsForAPerson(t *testing.T) {
	s := env.Together(t)
	conflict(s, nil)
	message := s.Stalled("pv", v1alpha1.ReasonMergeConflict)
	for _, part := range []string{appFile, "ConfigMap", "size", "xl"} {
		assert.Contains(t, message, part)
	}
	assert.Equal(t, data{"version": "2", "size": "m"}, app(s))

	s.Change("pv", func(spec *Spec) { spec.ApprovalPolicy = v1alpha1.ApprovalPublish })
	s.Stalled("pv", v1alpha1.ReasonMergeConflict)
	s.Still("pv")
	require.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles(), "no policy passes the gate")
	assert.False(t, publishable(s))

	draft := s.Newest()
	require.Len(t, draft.Status.Conditions, 1)
	assert.Equal(t, v1alpha1.MergeConflictGate, draft.Status.Conditions[0].Type)
	draft.Status.Conditions[0].Status = "True"
	require.NoError(t, s.Client.Update(s.Context(), draft))
	testenv.Expect(s, lifecycles{porch.Published, porch.Published}, (*Space).Lifecycles)
	s.Ready("pv")
}

func TestUpgradeOptionsSettleAConflictWithNoGate(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		upgrade v1alpha1.Upgrade
		size    string
	}{
		"upstream wins":        {v1alpha1.Upgrade{OnConflict: v1alpha1.ConflictUpstream}, "m"},
		"local wins":           {v1alpha1.Upgrade{OnConflict: v1alpha1.ConflictLocal}, "xl"},
		"the package replaced": {v1alpha1.Upgrade{Strategy: v1alpha1.ForceDeleteReplace}, "m"},
		"the file replaced":    {v1alpha1.Upgrade{Strategy: v1alpha1.CopyMerge}, "m"},
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			conflict(s, &c.upgrade)
			s.Ready("pv")
			assert.Equal(t, data{"version": "2", "size": c.size}, app(s))
			assert.True(t, publishable(s))
			assertLockedTo(s, "bp.app.v2")
			s.Still("pv")
		})
	}
}

func TestFastForwardRefusesOnlyAPersonsEdits(t *testing.T) {
	s := env.Together(t)
	fastForward := &v1alpha1.Upgrade{Strategy: v1alpha1.FastForward}
	conflict(s, fastForward)
	s.Stalled("pv", v1alpha1.ReasonLocalChanges)
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())

	unedited := s.At("edge", "unedited")
	unedited.CreateVariant("unedited", Spec{Upgrade: fastForward, Pipeline: testenv.Mutators(testenv.Noop("a"))})
	unedited.Ship("unedited")
	s.Change("unedited", useRelease("v2"))
	s.Ready("unedited")
	assert.Equal(t, data{"version": "2", "size": "m"}, app(unedited))
}

func TestAnEditThatTheRenderRestoresIsNoConflict(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	resize := testenv.Starlark("for r in ctx.resource_list['items']:\n  if r['metadata']['name'] == 'app' and 'data' in r:\n    r['data']['size'] = 'xl'\n")
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(resize)})
	s.Ship("pv")
	releaseApp(s, "v2", "2", "m")
	s.Change("pv", useRelease("v2"))
	s.Ready("pv")
	assert.Equal(t, data{"version": "2", "size": "xl"}, app(s))
	assert.True(t, publishable(s))
	s.Still("pv")
}
