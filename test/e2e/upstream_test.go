package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func tracking(track string) Spec {
	return Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", Track: track}}
}

func TestResolvesTheUpstream(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	releaseApp(s, "second", "2", "s")
	releaseApp(s, "third", "3", "s")
	cases := []struct {
		name     string
		upstream v1alpha1.Upstream
		resolved string
		version  string
	}{
		{"number", v1alpha1.Upstream{Revision: v1alpha1.RevisionNumber(1)}, release1, "1"},
		{"digits", v1alpha1.Upstream{Revision: &v1alpha1.Revision{Text: "2"}}, "bp.app.second", "2"},
		{"tag", v1alpha1.Upstream{Revision: &v1alpha1.Revision{Text: "v2"}}, "bp.app.second", "2"},
		{"other-text-is-a-workspace", v1alpha1.Upstream{Revision: &v1alpha1.Revision{Text: "second"}}, "bp.app.second", "2"},
		{"workspace-wins", v1alpha1.Upstream{Revision: v1alpha1.RevisionNumber(1), WorkspaceName: "third"}, "bp.app.third", "3"},
		{"nothing-is-the-branch-head", v1alpha1.Upstream{}, "bp.app.main", "3"},
	}
	for _, c := range cases {
		c.upstream.Repo, c.upstream.Package = "bp", "app"
		s.At("edge", c.name).CreateVariant(c.name, Spec{Upstream: &c.upstream})
	}
	for _, c := range cases {
		s.Ready(c.name)
		assert.Equal(t, c.version, appVersion(s.At("edge", c.name)), c.name)
		assert.Equal(t, c.resolved, s.Variant(c.name).Status.Upstream.Name, c.name)
	}
}

func TestTracksARangeOfVersions(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	releaseApp(s, "v1-2-0", "1.2", "s")
	s.CreateVariant("pv", tracking("^1.2"))
	s.Ship("pv")

	releaseApp(s, "v2-0-0", "2.0", "s")
	releaseApp(s, "v1-10-0", "1.10", "s")
	testenv.Expect(s, "1.10", appVersion)
}

func TestWaitsForRepositoriesAndTheUpstream(t *testing.T) {
	s := env.Together(t)
	s.Repo("edge")
	s.CreateVariant("pv", Spec{})
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonRepositoryNotFound), "bp")
	s.Repo("bp", testenv.Blueprints)
	s.NotReady("pv", v1alpha1.ReasonUpstreamNotFound)

	draft := s.At("bp", "app").Draft("v1")
	s.Recheck("pv")
	assert.Empty(t, s.Revisions(), "a draft is no upstream")
	s.Approve(draft)
	s.Ready("pv")

	late := s.At("late", "app")
	late.CreateVariant("other", Spec{})
	assert.Contains(t, s.NotReady("other", v1alpha1.ReasonRepositoryNotFound), "late")
	s.Repo("late")
	s.Ready("other")
	assert.Equal(t, lifecycles{porch.Draft}, late.Lifecycles())
}

func TestWaitsForABranchHeadThatIsNeverAnnounced(t *testing.T) {
	s := env.Together(t)
	s.Repo("bp", testenv.Blueprints)
	s.Repo("edge")
	s.CreateVariant("pv", Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}})
	s.NotReady("pv", v1alpha1.ReasonUpstreamNotFound)
	releaseApp(s, "v1", "1", "s")
	s.Ready("pv")

	releaseApp(s, "v2", "2", "s")
	s.Still("pv")
	assert.Equal(t, "1", appVersion(s), "it stays on the commit that it took")
}

func TestTracksTheLatestRevision(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", tracking(v1alpha1.TrackLatest))
	s.Ship("pv")
	releaseApp(s, "v2", "2", "s")
	testenv.Expect(s, "2", appVersion)
	testenv.Expect(s, 2, func(s *Space) int64 { return s.Variant("pv").Status.Upstream.Revision })
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
}

func TestTracksARange(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", tracking("^1"))
	s.Ready("pv")
	releaseApp(s, "v2", "2", "s")
	s.Still("pv")
	assert.Equal(t, "1", appVersion(s), "v2 is outside the range")

	s.Change("pv", func(spec *Spec) { spec.Upstream.Track = ">=2 <4" })
	testenv.Expect(s, "2", appVersion)
	releaseApp(s, "v4", "4", "s")
	releaseApp(s, "v3", "3", "s")
	testenv.Expect(s, "v3", func(s *Space) string { return s.Variant("pv").Status.Upstream.WorkspaceName })
	testenv.Expect(s, "3", appVersion)
}
