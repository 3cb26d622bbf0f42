package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// derivesFromName sets a value from the package's name, and adds a resource.
var derivesFromName = testenv.Starlark(`items = ctx.resource_list["items"]
name = [r for r in items if r["metadata"]["name"] == "kptfile.kpt.dev"][0]["data"]["name"]
for r in items:
  if r["metadata"]["name"] == "app" and r["kind"] == "ConfigMap":
    r["data"]["owner"] = name.upper()
if not [r for r in items if r["metadata"]["name"] == "made"]:
  items.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"}, "data": {"for": name}})`)

func commitOf(s *Space, revision string) string {
	return s.Revision(revision).Status.SelfLock.Git.Commit
}

// withdraw deletes a release. Its commit stays in git.
func withdraw(s *Space, revision string) {
	s.SetLifecycle(revision, porch.DeletionProposed)
	s.Delete(s.Revision(revision))
}

func pinned(commit string) Spec {
	return Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", Commit: commit}}
}

func behind(s *Space) string { return s.Variant("pv").Status.Upstream.Behind }

func TestUpgradesFromACommitThatNoRevisionShows(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{krm.KptfileName: testenv.Kptfile(derivesFromName)})
	shipEdited(s, Spec{})
	releaseApp(s, "v2", "2", "s")
	withdraw(s, release1)

	s.Change("pv", useRelease("v2"))
	s.Ready("pv")
	assert.Equal(t, data{"version": "2", "size": "xl", "owner": "APP"}, app(s))
	assert.Equal(t, 1, strings.Count(strings.Join(newestFiles(s), " "), "made"))
	assert.True(t, publishable(s))
	s.Still("pv")
	var all porch.PackageRevisionList
	require.NoError(t, s.Client.List(s.Context(), &all))
	for _, revision := range all.Items {
		assert.Equal(t, "app", revision.Spec.PackageName, "a scratch draft is left")
	}
}

func TestNeverGuessesAMergeBase(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ready("pv")
	editSize(s, "xl")
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	releaseApp(s, "v2", "2", "s")
	releaseApp(s, "v3", "3", "s")
	s.Edit(s.Newest().Name, func(files Files) {
		var err error
		lost := kptfile.Lock{Repo: s.Revision(release1).Status.SelfLock.Git.Repo, Directory: "app", Ref: "app/v1", Commit: strings.Repeat("a", 40)}
		files[krm.KptfileName], err = kptfile.SetLock(files[krm.KptfileName], lost)
		require.NoError(s, err)
	})
	s.Approve(s.Newest().Name)

	s.Change("pv", func(spec *Spec) { spec.Suspend, spec.Upstream.WorkspaceName = false, "v2" })
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonBaseNotFound), "upgrade.base")
	from := func(base string) {
		s.Change("pv", func(spec *Spec) { spec.Upgrade = &v1alpha1.Upgrade{Base: &v1alpha1.Revision{Text: base}} })
	}
	for base, want := range map[string]string{"v2": "has the same content as", "v3": "is newer than", "main": "is newer than", "v9": "has no revision or workspace"} {
		from(base)
		assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonBaseNotFound), want, base)
	}
	require.Equal(t, lifecycles{porch.Published}, s.Lifecycles())

	from("v1")
	s.Ready("pv")
	assert.Equal(t, data{"version": "2", "size": "xl"}, app(s))
}

func TestTracksTheHead(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", Track: v1alpha1.TrackHead}})
	s.Ship("pv")
	// The real Porch moves every head of a repository, and the double only a package's own.
	s.At("bp", "other").Publish("v1", Files{appFile: testenv.App("9", "s")})
	s.Recheck("pv")
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())

	releaseApp(s, "v2", "2", "s")
	s.Recheck("pv")
	testenv.Expect(s, "2", appVersion)
	assert.Empty(t, behind(s))
}

func TestSaysThatTheHeadHasMoved(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}})
	s.Ship("pv")
	s.At("bp", "other").Publish("v1", Files{appFile: testenv.App("9", "s")})
	s.Recheck("pv")
	assert.Empty(t, behind(s))

	releaseApp(s, "v2", "2", "s")
	s.Recheck("pv")
	assert.Contains(t, behind(s), commitOf(s, "bp.app.v2")[:12])
	assert.NotContains(t, s.Await("pv", v1alpha1.ConditionReady, "True", "").Message, "up to date")
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())
}

func TestPinsACommit(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{krm.KptfileName: testenv.Kptfile(derivesFromName)})
	first := commitOf(s, release1)
	releaseApp(s, "v2", "2", "s")
	withdraw(s, release1)

	s.CreateVariant("pv", pinned(first))
	s.Ship("pv")
	assert.Equal(t, data{"version": "1", "size": "s", "owner": "APP"}, app(s))
	assert.Equal(t, first, s.Newest().Status.UpstreamLock.Git.Commit)
	for name, text := range s.Files(s.Newest().Name) {
		assert.NotContains(t, strings.ToLower(text), "pkgvar-render", name)
	}
	s.Still("pv")

	s.Change("pv", func(spec *Spec) { *spec.Upstream = *pinned(strings.Repeat("a", 40)).Upstream })
	s.NotReady("pv", v1alpha1.ReasonUpstreamNotFound)
	s.Change("pv", func(spec *Spec) { *spec.Upstream = *pinned(commitOf(s, "bp.app.v2")).Upstream })
	testenv.Expect(s, "2", appVersion)
}

func TestRefusesAPinnedCommitThatACloneWouldChange(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{"package-context.yaml": packageContext(data{"tier": "gold"})})
	first := commitOf(s, release1)
	releaseApp(s, "v2", "2", "s")
	withdraw(s, release1)
	s.CreateVariant("pv", pinned(first))
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonUpstreamNotFound), "tag the commit")
	assert.Empty(t, s.Revisions())
}
