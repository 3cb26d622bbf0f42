package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/internal/revisions/rollback"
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

// highest returns the content of the package's highest published revision, with its Kptfile as a digest of its meaning.
func highest(s *testenv.Space) krm.Files {
	content, err := record.Content(s.Files(rollback.Numbered(s.Revisions())[0].Name))
	require.NoError(s, err)
	content[krm.KptfileName] = krm.Digest(krm.Files{krm.KptfileName: content[krm.KptfileName]})
	return content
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
	t.Run("runs the pipeline once", runsThePipelineOnce)
	t.Run("keeps the edits, which are in the fix too", keepsTheEdits)
	t.Run("holds through a change that alters no file, until a resume", holdsUntilAResume)
	t.Run("keeps an edit that came with the bad release, and reports one that conflicts", keepsAnEditOfTheDraft)
	t.Run("outlasts the variant and its status", outlastsTheVariant)
	t.Run("ends when the source is mended", endsWhenTheSourceIsMended)
	t.Run("goes further back with --to", goesFurtherBack)
	t.Run("finishes one that was cut short", finishesOneThatWasCutShort)
	t.Run("leaves nothing that would revert the fix", leavesNothingThatWouldRevertTheFix)
	t.Run("takes back a change to one site only there", takesBackOneSitesChange)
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
	assert.Regexp(t, `Stalled  edge/app  from bp.app.v2  runs app/v1\n`, pkgvar(s, nil, "status").out)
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

func runsThePipelineOnce(t *testing.T) {
	growing := testenv.Starlark("[r['data'].update(size=r['data']['size'] + '+') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]")
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{Pipeline: testenv.Mutators(growing)})
	got := rollBack(s)
	require.Equal(t, 0, got.code, got.err)
	assert.Equal(t, good, highest(s))
}

func appData(s *testenv.Space) map[string]string { return s.Doc("app.yaml").GetDataMap() }

func keepsTheEdits(t *testing.T) {
	for name, withdrawn := range map[string]bool{"by derivation": false, "when the bad upstream has been deleted": true} {
		t.Run(name, func(t *testing.T) {
			s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
			s.Publish("hotfix", krm.Files{"app.yaml": strings.Replace(highest(s)["app.yaml"], "size: s", "size: xl", 1)})
			if withdrawn {
				s.SetLifecycle("bp.app.v2", porch.DeletionProposed)
				require.NoError(t, s.Client.Delete(s.Context(), s.Revision("bp.app.v2")))
			}
			got := rollBack(s)
			require.Equal(t, 0, got.code, got.err)
			s.Stalled("pv", v1alpha1.ReasonRolledBack)
			assert.Equal(t, map[string]string{"version": "1", "size": "xl"}, appData(s))

			releaseVersion(s, "3")
			moveToVersion(s, "3")
			shipped(s)
			assert.Equal(t, map[string]string{"version": "3", "size": "xl"}, appData(s))
			assert.NotContains(t, s.Files(s.Newest().Name)[krm.KptfileName], v1alpha1.RollbackAnnotation)
		})
	}
}

func keepsAnEditOfTheDraft(t *testing.T) {
	s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	s.Release("v3", krm.Files{"app.yaml": testenv.App("3", "l")})
	moveToVersion(s, "3")
	s.Ready("pv")
	s.Edit(s.Newest().Name, func(files krm.Files) {
		files["app.yaml"] = strings.Replace(files["app.yaml"], "size: l", "size: mine", 1)
	})
	s.Recheck("pv")
	shipped(s)
	got := rollBack(s)
	assert.Regexp(t, `note: .*size`, got.out, got.err)
	assert.Equal(t, map[string]string{"version": "2", "size": "mine"}, appData(s))
}

func outlastsTheVariant(t *testing.T) {
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{DeletionPolicy: v1alpha1.DeletionOrphan})
	require.Equal(t, 0, rollBack(s).code)
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	spec := s.Variant("pv").Spec
	s.Kubectl("", "delete", "packagevariant", "pv")
	rolledBack := s.Revision("edge.app.rollback-1")
	delete(rolledBack.Annotations, v1alpha1.RollbackAnnotation) // as a restore does
	require.NoError(t, s.Client.Update(s.Context(), rolledBack))

	s.CreateVariant("pv", spec)
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	assert.Equal(t, good, highest(s))
}

func holdsUntilAResume(t *testing.T) {
	s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	assert.Contains(t, pkgvar(s, nil, "resume", "--variant", "pv").out, "Nothing to resume")
	require.Equal(t, 0, rollBack(s).code)
	s.Release("same", krm.Files{"app.yaml": testenv.App("2", "s")})
	for _, change := range []func(*v1alpha1.PackageVariantSpec){
		func(spec *v1alpha1.PackageVariantSpec) { spec.Annotations = map[string]string{"incident": "42"} },
		func(spec *v1alpha1.PackageVariantSpec) { spec.Injectors = []v1alpha1.Injector{{Name: "unused"}} },
		func(spec *v1alpha1.PackageVariantSpec) { spec.Upstream.WorkspaceName = "same" },
	} {
		s.Change("pv", change)
		s.Stalled("pv", v1alpha1.ReasonRolledBack)
	}
	assert.Equal(t, 1, pkgvar(s, strings.NewReader("n\n"), "resume", "--variant", "pv").code)
	require.Equal(t, 0, pkgvar(s, nil, "resume", "--variant", "pv", "--yes").code)
	s.Ready("pv")
	assert.Equal(t, "2", appData(s)["version"])
}

func endsWhenTheSourceIsMended(t *testing.T) {
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(requiredPoint)
	url := func(s *testenv.Space) string { return s.Doc("point.yaml").GetDataMap()["url"] }
	s.Source("site", map[string]string{"url": "good"})
	s.CreateVariant("pv", v1alpha1.PackageVariantSpec{Injectors: []v1alpha1.Injector{{Name: "site"}}})
	shipped(s)
	s.Source("site", map[string]string{"url": "bad"})
	testenv.Expect(s, "bad", url)
	shipped(s)
	require.Equal(t, 0, rollBack(s).code)
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	assert.Equal(t, "good", url(s))

	s.Source("site", map[string]string{"url": "mended"})
	testenv.Expect(s, "mended", url)
	s.Ready("pv")
}

func goesFurtherBack(t *testing.T) {
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	releaseVersion(s, "3")
	moveToVersion(s, "3")
	shipped(s)
	require.Equal(t, 0, rollBack(s).code)
	assert.Equal(t, "2", appData(s)["version"])
	assert.Regexp(t, `(?s)4 +Current .*app/v2 +edge.app.rollback-1 \(back to edge.app.packagevariant-2\)\n3 +RolledBack .*app/v3.*\n1 +Earlier .*app/v1`,
		pkgvar(s, nil, "history", "--variant", "pv").out)

	assert.Contains(t, pkgvar(s, nil, "rollback", "--variant", "pv", "--to", "9", "--yes").err, "does not exist")
	got := pkgvar(s, nil, "rollback", "--variant", "pv", "--to", "1", "--yes")
	require.Equal(t, 0, got.code, got.err)
	s.Recheck("pv")
	s.Stalled("pv", v1alpha1.ReasonRolledBack)
	assert.Equal(t, good, highest(s), "the spec's release is still held")
}

func finishesOneThatWasCutShort(t *testing.T) {
	s, good := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	revisions := s.Revisions()
	left := rollback.NewDraft(rollback.Numbered(revisions)[1], rollback.Mark("edge.app.packagevariant-1", "a+b"), revisions, 0)
	s.Create(left)
	assert.False(t, testenv.Publishable(s.Revision(left.Name)))
	require.Equal(t, 0, rollBack(s).code)
	assert.Equal(t, good, highest(s))
	assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published, porch.Published}, s.Lifecycles())
}

func leavesNothingThatWouldRevertTheFix(t *testing.T) {
	s, _ := afterBadRelease(t, v1alpha1.PackageVariantSpec{})
	numbered, mark := rollback.Numbered(s.Revisions()), rollback.Mark("edge.app.packagevariant-1", "a+b")
	left := rollback.NewDraft(numbered[1], mark, s.Revisions(), 0)
	s.Create(left)
	// This is how a rollback leaves its draft if it is killed just before it publishes.
	written, err := record.Marked(s.Files(numbered[1].Name), map[string]string{
		v1alpha1.RollbackAnnotation: left.Name + "/" + mark, v1alpha1.RebasedAnnotation: left.Name + "/" + numbered[0].Name,
	})
	require.NoError(t, err)
	s.Write(left.Name, written)
	s.Recheck("pv")
	require.True(t, testenv.Publishable(s.Revision(left.Name)), "it may be a rollback at work")

	releaseVersion(s, "3")
	moveToVersion(s, "3")
	s.Ready("pv")
	s.Approve("edge.app.packagevariant-3")
	s.Eventually(func(s *testenv.Space) {
		assert.Equal(s, []porch.Lifecycle{porch.Published, porch.Published, porch.Published}, s.Lifecycles())
	})
}

func takesBackOneSitesChange(t *testing.T) {
	for name, change := range map[string]func(*testenv.Space){
		"of the set": func(s *testenv.Space) {
			s.Kubectl("", "patch", "packagevariantset", "all", "--type=json", "-p", `[{"op":"add","path":"/spec/targets/0/template/packageContext","value":{"data":{"a":"bad"}}}]`)
		},
		"of a source": func(s *testenv.Space) { s.Source("site", map[string]string{"a": "bad"}) },
	} {
		t.Run(name, func(t *testing.T) {
			s := beginFleet(t, requiredPoint)
			s.Source("site", map[string]string{"a": "good"})
			s.Kubectl("", "patch", "packagevariantset", "all", "--type=json", "-p", `[{"op":"add","path":"/spec/targets/1/template","value":{"injectors":[{"name":"other"}]}}]`)
			s.Source("other", map[string]string{"a": "good"})
			north, south := s.At("edge", "north"), s.At("edge", "south")
			approve := func(north, south int) {
				s.Eventually(func(s *testenv.Space) {
					pkgvar(s, nil, "approve", "all", "--yes")
					require.Len(s, rollback.Numbered(s.At("edge", "north").Revisions()), north)
					require.Len(s, rollback.Numbered(s.At("edge", "south").Revisions()), south)
					require.Regexp(s, `^RELEASE.*\n\d +Good`, pkgvar(s, nil, "history", "all").out)
				})
			}
			approve(1, 1)
			releaseVersion(s, "2")
			s.Kubectl("", "patch", "packagevariantset", "all", "--type=merge", "-p", `{"spec":{"upstream":{"workspaceName":"v2"}}}`)
			approve(2, 2)
			good := highest(north)
			change(s)
			approve(3, 2)

			got := pkgvar(s, nil, "rollback", "all", "--yes")
			assert.Contains(t, got.out, "Rolled back 1 of 1", got.err)
			assert.Equal(t, good, highest(north))
			assert.Equal(t, "2", appData(south)["version"])
		})
	}
}

func needsAChoiceAndAnEarlierRevision(t *testing.T) {
	s := beginFleet(t, nil)
	assert.Contains(t, pkgvar(s, nil, "rollback", "--yes").err, "say what to roll back")
	require.Equal(t, 0, pkgvar(s, nil, "approve", "all", "--yes").code)
	nothing := pkgvar(s, nil, "rollback", "all", "--yes")
	assert.Equal(t, 0, nothing.code, nothing.err)
	assert.Contains(t, nothing.out, "all-edge-north: its package has no earlier release")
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
			s.Await("all-edge-south", v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonHeld)
			assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published}, south.Lifecycles(), "the draft of the failed release is withdrawn")

			s.Eventually(func(s *testenv.Space) {
				assert.Contains(s, pkgvar(s, nil, "resume", "all", "--yes").out, "Resumed release 3")
			})
			for _, site := range []*testenv.Space{north, south} {
				testenv.Expect(site, "3", func(s *testenv.Space) string { return appData(s)["version"] })
			}
			assert.Contains(t, pkgvar(s, nil, "rollback", "all", "--to", "7").err, "remembers no release 7")
			assert.Contains(t, pkgvar(s, nil, "rollback", "all", "--to", "1", "--yes").out, "Rolled back 2 of 2")
			assert.Contains(t, highest(south)["app.yaml"], `version: "1"`)
		})
	}
}
