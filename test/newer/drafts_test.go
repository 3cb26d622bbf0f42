package newer

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const requiredPoint = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n  annotations:\n    kpt.dev/config-injection: required\ndata:\n  url: default\n"

func TestAReadyDraftIsRenderedOnceAndHasOnlyItsOwnGates(t *testing.T) {
	s := onV1Alpha2(t, Files{"site.yaml": requiredPoint})
	s.Source("east", map[string]string{"url": "east"})
	s.CreateVariant("pv", Spec{Pipeline: suffixing, Injectors: []v1alpha1.Injector{{Name: "east"}}})
	s.Ready("pv")

	assert.Equal(t, "s+", appData(s)["size"])
	assert.Equal(t, "east", s.Doc("site.yaml").GetDataMap()["url"])
	assert.Equal(t, "app", s.Doc("package-context.yaml").GetDataMap()["package-path"])
	assert.Equal(t, []porch.ReadinessGate{{ConditionType: "config.injection.ConfigMap.site"}}, s.Newest().Spec.ReadinessGates)
	assert.True(t, testenv.Publishable(s.Newest()))
	assert.NotContains(t, s.Object(firstDraft).Annotations, v1alpha1.WritingAnnotation)
	s.Still("pv")
}

func TestAnUpgradeKeepsEditsAndIsPublishedWithItsCommit(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Ready("pv")
	s.Edit(firstDraft, withSize("xl"))
	s.Approve(firstDraft)
	s.Release("v2", Files{appFile: testenv.App("2", "s")})
	s.Change("pv", func(spec *Spec) { spec.Upstream.WorkspaceName, spec.ApprovalPolicy = "v2", v1alpha1.ApprovalPublish })
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")

	assert.Equal(t, lifecycles{porch.Published, porch.Published}, s.Lifecycles())
	assert.Equal(t, map[string]string{"version": "2", "size": "xl"}, appData(s))
	assert.Equal(t, "edge", appNamespace(s))
	published := s.Variant("pv").Status.Published
	assert.Equal(t, s.Newest().Status.SelfLock.Git.Commit, published.Commit)
	assert.Len(t, published.Commit, 40)
	assert.False(t, s.Newest().Status.PublishedAt.IsZero())
	s.Eventually(func(s *Space) {
		var objects porch.RevisionObjectList
		require.NoError(s, s.Client.List(s.Context(), &objects))
		for _, object := range objects.Items {
			assert.Equal(s, "app", object.Spec.PackageName, "the scratch draft is left")
		}
	})
}

func TestAFailedRenderIsGatedWhoeverWroteIt(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.Pipeline = failing })
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonRenderFailed), "function failure")
	assert.False(t, testenv.Publishable(s.Newest()))

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Equal(t, "two", appNamespace(s))
	assert.True(t, testenv.Publishable(s.Newest()))

	s.Write(firstDraft, Files{"sub/" + krm.KptfileName: testenv.Kptfile(failing.Mutators...)})
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	assert.False(t, testenv.Publishable(s.Newest()))
	s.Write(firstDraft, Files{"sub/" + krm.KptfileName: ""})
	s.Ready("pv")
	assert.True(t, testenv.Publishable(s.Newest()))
}

func TestAWriteThatPorchOverwritesIsMadeAgain(t *testing.T) {
	needsTheDouble(t)
	s := onV1Alpha2(t, nil)
	env.Double.OverwriteWrites(s.Namespace, "edge", 1)
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	assert.Equal(t, "one", appNamespace(s))

	env.Double.OverwriteWrites(s.Namespace, "edge", 1)
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Equal(t, "two", appNamespace(s))
	assert.Nil(t, meta.FindStatusCondition(s.Variant("pv").Status.Conditions, v1alpha1.ConditionOverridden))
}

func TestTheBranchHeadNeedsNoObject(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}})
	s.Ship("pv")
	s.Release("v2", Files{appFile: testenv.App("2", "s")})
	s.Recheck("pv")
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, "1", appData(s)["version"], "a variant of the head stays on the commit that it took")

	s.Change("pv", func(spec *Spec) { spec.Upstream.Track = v1alpha1.TrackHead })
	s.Ready("pv")
	assert.Equal(t, "2", appData(s)["version"])
}

func TestAnUpstreamAndADownstreamOnDifferentAPIs(t *testing.T) {
	s := onV1Alpha2(t, nil)
	for _, repo := range []string{"old-bp", "old-edge"} {
		s.Repo(repo, func(r *porch.Repository) { r.Annotations = nil })
	}
	s.At("old-bp", "app").Publish("v1", Files{appFile: testenv.App("old", "s")})
	s.CreateVariant("up", Spec{Upstream: &v1alpha1.Upstream{Repo: "old-bp", Package: "app", WorkspaceName: "v1"}})
	s.At("old-edge", "app").CreateVariant("down", Spec{})
	s.Ready("up")
	s.Ready("down")
	assert.Equal(t, "old", appData(s)["version"])
	assert.Equal(t, "1", appData(s.At("old-edge", "app"))["version"])
}

func TestAPackageIsNotNestedWithAnother(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.At("edge", "team").Publish("v1", Files{appFile: testenv.App("1", "s")})
	inner := s.At("edge", "team/app")
	inner.CreateVariant("pv", Spec{})
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonDownstreamExists), "nested")
	assert.Empty(t, inner.Revisions())
}

// It has a controller of its own, and ends before the parallel tests start theirs.
func TestAWaitForPorchDelaysNoOtherRepositoryAndSurvivesARestart(t *testing.T) {
	needsTheDouble(t)
	s, other := env.NewSpace(t).OnV1Alpha2(), env.NewSpace(t).OnV1Alpha2()
	s.Begin(nil)
	other.Begin(nil)
	controller := env.RunController(t, "--workers=2")
	env.Double.PauseController(s.Namespace, true)
	s.CreateVariant("pv", Spec{Pipeline: suffixing})
	testenv.Expect(s, lifecycles{porch.Draft}, (*Space).Lifecycles)
	assert.False(t, testenv.Publishable(s.Newest()))
	other.CreateVariant("pv", Spec{})
	other.Ready("pv")

	// Porch makes the draft, and stops again before it renders the write.
	env.Double.PauseAtNextWrite(s.Namespace)
	env.Double.PauseController(s.Namespace, false)
	s.Eventually(func(s *Space) { require.Contains(s, s.Object(firstDraft).Annotations, porch.RenderRequestAnnotation) })
	controller.Kill()
	assert.False(t, testenv.Publishable(s.Newest()))
	env.RunController(t)
	env.Double.PauseController(s.Namespace, false)
	s.Ready("pv")
	assert.Equal(t, "s+", appData(s)["size"])
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
	assert.True(t, testenv.Publishable(s.Newest()))
}

func TestRevisionsThatPorchGaveUpOnAfterARestartAreRetried(t *testing.T) {
	needsTheDouble(t)
	s := onV1Alpha2(t, nil)
	s.Release("v2", Files{appFile: testenv.App("2", "s")})
	spec := movingTo("one")
	spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", Track: v1alpha1.TrackLatest}
	s.CreateVariant("pv", spec)
	s.Ship("pv")
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	s.SetLifecycle(s.Newest().Name, porch.Proposed)

	env.Double.RestartController(s.Namespace)
	s.Change("pv", func(spec *Spec) { spec.ApprovalPolicy = v1alpha1.ApprovalPublish })
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, lifecycles{porch.Published, porch.Published}, s.Lifecycles())
	assert.Equal(t, "2", appData(s)["version"])
	assert.Empty(t, s.Object(firstDraft).Spec.ReadinessGates)
}

func TestADraftThatPorchForgetsItMadeIsMadeAgainBeforeItIsWritten(t *testing.T) {
	needsTheDouble(t)
	s := onV1Alpha2(t, nil)
	env.Double.ForgetSources(s.Namespace, "edge", 1)
	s.CreateVariant("pv", Spec{Pipeline: suffixing})
	s.Ready("pv")
	assert.NotEmpty(t, s.Object(firstDraft).Status.CreationSource)
	assert.Equal(t, "s+", appData(s)["size"])
	assert.Equal(t, 1, s.Requests()["patch packagerevisionresources"])
}
