package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func releaseVersion(s *testenv.Space, version string) {
	s.Release("v"+version, krm.Files{"app.yaml": testenv.App(version, "s")})
}

func moveToVersion(s *testenv.Space, version string) {
	s.Change("pv", func(spec *v1alpha1.PackageVariantSpec) { spec.Upstream.WorkspaceName = "v" + version })
}

func shipped(s *testenv.Space) {
	s.Ship("pv")
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
}

// highest returns the files of the package's highest published revision.
func highest(s *testenv.Space) krm.Files {
	return s.Files(plan.Survey(s.Variant("pv"), s.Revisions()).Latest.Name)
}

func rollBack(s *testenv.Space) result { return pkgvar(s, nil, "rollback", "--variant", "pv", "--yes") }

// afterBadRelease has published version 1, whose files it returns, and then version 2.
func afterBadRelease(t *testing.T, spec v1alpha1.PackageVariantSpec) (*testenv.Space, krm.Files) {
	t.Helper()
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("pv", spec)
	shipped(s)
	good := highest(s)
	releaseVersion(s, "2")
	if spec.Upstream == nil {
		moveToVersion(s, "2")
	}
	s.Recheck("pv") // Porch does not announce that a branch head has moved.
	shipped(s)
	return s, good
}

func TestRollback(t *testing.T) {
	env.RunController(t)
	t.Run("holds until the spec changes", holdsUntilTheSpecChanges)
	t.Run("holds until a tracked upstream moves", holdsUntilATrackedUpstreamMoves)
	t.Run("leaves no draft that would undo it", leavesNoDraftThatWouldUndoIt)
	t.Run("ends at once after a revert", endsAtOnceAfterARevert)
	t.Run("spares a child that has not published the change", sparesAChildThatHasNotPublishedTheChange)
	t.Run("a hotfix does not end a rollback", aHotfixDoesNotEndARollback)
	t.Run("refuses a copy that its pipeline would change", refusesACopyThatItsPipelineWouldChange)
	t.Run("needs a choice and an earlier revision", needsAChoiceAndAnEarlierRevision)
}

func holdsUntilTheSpecChanges(t *testing.T) {
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{
		Pipeline: testenv.Mutators(testenv.SetNamespace("edge")), Upgrade: &v1alpha1.Upgrade{Strategy: v1alpha1.FastForward},
	})
	declined := pkgvar(s, strings.NewReader("n\n"), "rollback", "--variant", "pv")
	assert.Equal(t, 1, declined.code, declined.err)
	assert.Contains(t, declined.out, `+  version: "1"`)
	require.Len(t, s.Revisions(), 2)

	generation := s.Variant("pv").Generation
	done := rollBack(s)
	require.Equal(t, 0, done.code, done.err)
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	assert.Equal(t, good, highest(s))
	assert.Equal(t, generation, s.Variant("pv").Generation)
	assert.Len(t, plan.Survey(s.Variant("pv"), s.Revisions()).Owned, 3, "deletionPolicy covers the copy")
	assert.Contains(t, rollBack(s).out, "rolled back already", "a second run must not return to the bad release")

	for _, suspend := range []bool{true, false} {
		s.Change("pv", func(spec *v1alpha1.PackageVariantSpec) { spec.Suspend = suspend })
	}
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	require.Len(t, s.Revisions(), 3)

	releaseVersion(s, "3")
	moveToVersion(s, "3")
	s.Ready("pv")
	assert.Equal(t, "3", s.Doc("app.yaml").GetDataMap()["version"])
	moveToVersion(s, "2")
	s.Ready("pv")
	assert.Equal(t, "2", s.Doc("app.yaml").GetDataMap()["version"], "the rollback has ended for good")
}

func holdsUntilATrackedUpstreamMoves(t *testing.T) {
	for _, track := range []string{v1alpha1.TrackLatest, v1alpha1.TrackHead} {
		t.Run(track, func(t *testing.T) {
			s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", Track: track}})
			require.Equal(t, 0, rollBack(s).code)
			s.Stalled("pv", v1alpha1.ReasonRolledBack)
			s.At("bp", "other").Publish("v1", nil)
			s.Recheck("pv")
			s.Stalled("pv", v1alpha1.ReasonRolledBack)
			assert.Equal(t, good, highest(s))

			releaseVersion(s, "3")
			s.Recheck("pv")
			s.Ready("pv")
			assert.Equal(t, "3", s.Doc("app.yaml").GetDataMap()["version"])
		})
	}
}

func leavesNoDraftThatWouldUndoIt(t *testing.T) {
	for name, worked := range map[string]bool{"ours goes": false, "a person's work is gated": true} {
		t.Run(name, func(t *testing.T) {
			s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
			releaseVersion(s, "3")
			releaseVersion(s, "4")
			moveToVersion(s, "3")
			s.Ready("pv")
			draft := s.Newest().Name
			if worked {
				s.Edit(draft, func(files krm.Files) { files["mine.yaml"] = testenv.ConfigMap("mine", map[string]string{"a": "b"}) })
			}
			s.SetLifecycle(draft, porch.Proposed)
			require.Equal(t, 0, rollBack(s).code)
			s.Stalled("pv", v1alpha1.ReasonRolledBack)
			assert.Equal(t, good, highest(s))
			if open := plan.Survey(s.Variant("pv"), s.Revisions()).Open; worked {
				assert.Equal(t, porch.Draft, open.Spec.Lifecycle)
				assert.False(t, testenv.Publishable(open))
			} else {
				assert.Nil(t, open)
			}

			moveToVersion(s, "4")
			shipped(s)
			files := highest(s)
			assert.Contains(t, files["app.yaml"], `version: "4"`)
			assert.Equal(t, worked, files["mine.yaml"] != "")
		})
	}
}

func aHotfixDoesNotEndARollback(t *testing.T) {
	s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	require.Equal(t, 0, rollBack(s).code)
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	s.Publish("hotfix", krm.Files{"mine.yaml": testenv.ConfigMap("mine", map[string]string{"a": "b"})})
	s.Recheck("pv")
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	assert.Contains(t, pkgvar(s, nil, "rollback", "-l", "!other", "--yes").out, "rolled back already")
	assert.Len(t, s.Revisions(), 4)
}

func refusesACopyThatItsPipelineWouldChange(t *testing.T) {
	growing := testenv.Starlark("[r['data'].update(size=r['data']['size'] + '+') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]")
	s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{Pipeline: testenv.Mutators(growing)})
	refused := rollBack(s)
	assert.Equal(t, 2, refused.code)
	assert.Contains(t, refused.err, "changes app.yaml")
	assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published}, s.Lifecycles())
}

func needsAChoiceAndAnEarlierRevision(t *testing.T) {
	s := beginFleet(t, nil)
	assert.Contains(t, pkgvar(s, nil, "rollback", "--yes").err, "say what to roll back")
	require.Equal(t, 0, pkgvar(s, nil, "approve", "all", "--yes").code)
	nothing := pkgvar(s, nil, "rollback", "all", "--yes")
	assert.Equal(t, 0, nothing.code, nothing.err)
	assert.Contains(t, nothing.out, "all-edge-north: its package has no earlier revision")
}

func endsAtOnceAfterARevert(t *testing.T) {
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	moveToVersion(s, "1")
	s.Ready("pv")
	require.Equal(t, 0, rollBack(s).code)
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, good, highest(s))
	assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published, porch.Published}, s.Lifecycles())
}

func sparesAChildThatHasNotPublishedTheChange(t *testing.T) {
	for name, rollout := range map[string]string{"with no rollout": "null", "in one wave": "{}"} {
		t.Run(name, func(t *testing.T) {
			s := beginFleet(t, nil)
			north, south := s.At("edge", "north"), s.At("edge", "south")
			for _, version := range []string{"2", "3"} {
				require.Equal(t, 0, pkgvar(s, nil, "approve", "all", "--yes").code)
				releaseVersion(s, version)
				s.Kubectl("", "patch", "packagevariantset", "all", "--type=merge", "-p", `{"spec":{"rollout":`+rollout+`,"upstream":{"workspaceName":"v`+version+`"}}}`)
				for _, site := range []*testenv.Space{north, south} {
					testenv.Expect(site, version, func(s *testenv.Space) string { return s.Doc("app.yaml").GetDataMap()["version"] })
				}
				s.Ready("all-edge-north")
				s.Ready("all-edge-south")
			}
			require.Equal(t, 0, pkgvar(s, nil, "approve", "all", "-l", "ring=canary", "--yes").code)

			got := pkgvar(s, nil, "rollback", "all", "--yes")
			assert.Contains(t, got.out, "Rolled back 1 of 1", got.err)
			assert.Equal(t, "2", north.Doc("app.yaml").GetDataMap()["version"])
			if rollout != "null" {
				s.Kubectl("", "wait", "packagevariantset/all", "--for=condition=Stalled")
				assert.Contains(t, pkgvar(s, nil, "approve", "all", "--yes").out, "all-edge-north has been rolled back")
			}
			assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published, porch.Draft}, south.Lifecycles())
		})
	}
}
