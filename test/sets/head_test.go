package sets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestAMoveOfTheHeadPassesThroughWaves(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1")
	head := func() string { return s.Revision("bp.app.main").Status.SelfLock.Git.Commit }
	expectCommit := func(repository, want string) {
		testenv.Expect(s.Space, want, func(s *testenv.Space) string { return s.Variant(childIn(repository)).Spec.Upstream.Commit })
	}
	ship := func(repository string) { s.At(repository, "app").Ship(childIn(repository)) }
	first := head()
	s.apply("upstream: {repo: bp, package: app, track: head}, rollout: {" + waves + "}, " + overRings(""))
	for _, repository := range []string{"a1", "b1"} {
		expectCommit(repository, first)
		ship(repository)
	}

	s.Release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
	s.recheck()
	expectCommit("a1", head())
	s.recheck()
	expectCommit("b1", first)
	ship("a1")
	expectCommit("b1", head())
	ship("b1")
	assert.Equal(t, head(), s.await(v1alpha2.ReasonReconciled, "2 published").Upstream.Commit)
	assert.Equal(t, "2", s.At("b1", "app").Doc(testenv.AppFile).GetDataMap()["version"])
}

func TestAnUpstreamWithTheSameFilesEndsNoHalt(t *testing.T) {
	for _, track := range []string{"head", "latest"} {
		t.Run(track, func(t *testing.T) {
			t.Parallel()
			s := begin(t)
			s.rings("a1 a2 b1")
			s.apply("upstream: {repo: bp, package: app, track: " + track + "}, rollout: {waves: [{matchLabels: {ring: a}}], " + sickOn + "}, " + overRings(""))
			runs := func(repository, version, state string, revision int64) {
				site := s.At(repository, "app")
				site.Eventually(func(s *testenv.Space) {
					require.NotEmpty(s, s.Revisions())
					assert.Equal(s, version, s.Doc(testenv.AppFile).GetDataMap()["version"])
				})
				site.Ship(childIn(repository))
				s.says(repository, state, revision)
			}
			release := func(workspace, version string) {
				s.Release(workspace, krm.Files{testenv.AppFile: testenv.App(version, "s")})
				s.recheck()
			}
			for _, repository := range []string{"a1", "a2", "b1"} {
				runs(repository, "1", "well", 1)
			}
			s.await(v1alpha2.ReasonReconciled)
			release("v2", "bad")
			runs("a2", "bad", "well", 2)
			runs("a1", "bad", "sick", 2)
			s.await(v1alpha2.ReasonRolloutHalted, "release 2 has failed")
			s.Kubectl("", "label", "repository", "a1", "ring-")

			release("v3", "bad")
			s.await(v1alpha2.ReasonRolloutHalted, "release 3 has failed", "it has left the set")
			release("v4", "mended")
			runs("a2", "mended", "well", 3)
			runs("b1", "mended", "well", 2)
		})
	}
}
