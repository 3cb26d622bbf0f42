package sets

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
