package newer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestAVariantOfTheBranchHeadNeedsNoClone(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}})
	s.Ready("pv")
	assert.Equal(t, "1", appData(s)["version"])
	assert.Equal(t, s.Revision("bp.app.main").Status.SelfLock.Git.Commit, s.Newest().Status.UpstreamLock.Git.Commit)
	assert.True(t, testenv.Publishable(s.Newest()))
	s.Still("pv")
}

func TestAnUntaggedPackageIsAdoptedAndChanged(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	tagged := s.Publish("mine", Files{"mine.yaml": testenv.ConfigMap("mine", map[string]string{"a": "b"})})
	s.SetLifecycle(tagged, porch.DeletionProposed)
	s.Delete(s.Revision(tagged))
	testenv.Expect(s, nil, (*Space).Lifecycles)

	spec := movingTo("edge")
	spec.AdoptionPolicy = v1alpha1.AdoptExisting
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	assert.Equal(t, "edge", s.Doc("mine.yaml").GetNamespace())
	assert.NotContains(t, s.Files(firstDraft), appFile, "the revision that stood in for the head has left files")
	assert.True(t, testenv.Publishable(s.Newest()))
	s.Still("pv")
}

func TestAFailedWriteThatIsStoredKeepsItsGate(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	spec := movingTo("one")
	spec.Annotations = map[string]string{porch.PushOnRenderFailureAnnotation: "true"}
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.Pipeline, spec.ApprovalPolicy = failing, v1alpha1.ApprovalPublish })
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	s.Recheck("pv")
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
	assert.False(t, testenv.Publishable(s.Newest()))

	s.Change("pv", moveTo("two"))
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, "two", appNamespace(s))
}

func TestA404FromARepositoryOutOfReachProvesNothing(t *testing.T) {
	needsTheDouble(t)
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ship("pv")
	env.Double.SetUnreachable(s.Namespace, "edge", true)
	s.Recheck("pv")
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonError), "out of reach")
	assert.Equal(t, []string{firstDraft}, s.Variant("pv").Status.Owned[0].Names)
	s.Delete(s.Variant("pv"))
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonError), "out of reach")

	env.Double.SetUnreachable(s.Namespace, "edge", false)
	testenv.Expect(s, nil, (*Space).Variants)
	assert.Equal(t, lifecycles{porch.DeletionProposed}, s.Lifecycles())
}

func TestAnEmptyRepositoryIsNotTakenForOneOutOfReach(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	s.Delete(s.Newest())
	s.Delete(s.Variant("pv"))
	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
	testenv.Expect(s, nil, (*Space).Variants)

	var left porch.PackageRevisionList
	require.NoError(t, s.Client.List(s.Context(), &left))
	for _, revision := range left.Items {
		assert.Equal(t, "bp", revision.Spec.Repository)
	}
}

func TestTheRendersStatusIsNoDifferenceFromARevisionThatLacksIt(t *testing.T) {
	needsTheDouble(t)
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ship("pv")
	files := s.Files(firstDraft)
	kptfile := s.Doc("Kptfile")
	require.Contains(t, files["Kptfile"], "renderStatus")
	kptfile.YNode().Content = kptfile.YNode().Content[:len(kptfile.YNode().Content)-2]
	files["Kptfile"] = kptfile.MustString()
	require.NotContains(t, files["Kptfile"], "Rendered")
	_, err := env.Double.Push(s.Namespace, "edge", "app", "older-kpt", files)
	require.NoError(t, err)

	s.Change("pv", func(spec *Spec) { spec.PackageContext = &v1alpha1.PackageContext{Data: map[string]string{"a": "b"}} })
	testenv.Expect(s, lifecycles{porch.Published, porch.Published, porch.Draft}, (*Space).Lifecycles)
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.PackageContext = nil })
	s.Ready("pv")
	assert.Equal(t, lifecycles{porch.Published, porch.Published}, s.Lifecycles(), "the draft differs only in the render's status")
}

func TestNephiosApproverIsKnownToSkipARevisionAsText(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{
		Upstream:    &v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: &v1alpha1.Revision{Text: "v1"}},
		Annotations: map[string]string{"approval.nephio.org/policy": "always"},
	})
	assert.Contains(t, s.Await("pv", v1alpha1.ConditionReady, metav1.ConditionTrue, "").Message, "Nephio's approver skips")
	s.Change("pv", func(spec *Spec) { spec.Upstream.Revision = v1alpha1.RevisionNumber(1) })
	assert.NotContains(t, s.Await("pv", v1alpha1.ConditionReady, metav1.ConditionTrue, "").Message, "Nephio")
}

func TestAnUpgradeNeedsNoRevisionOfItsBase(t *testing.T) {
	for name, api := range map[string]func(*Space) *Space{"v1alpha1": func(s *Space) *Space { return s }, "v1alpha2": (*Space).OnV1Alpha2} {
		t.Run(name, func(t *testing.T) {
			s := api(env.Together(t))
			s.Begin(nil)
			s.CreateVariant("pv", movingTo("edge"))
			s.Ready("pv")
			s.Release("v2", Files{appFile: testenv.App("2", "s")})
			s.Change("pv", func(spec *Spec) { spec.Upstream.WorkspaceName = "v2" })
			s.Ready("pv")
			s.Edit(firstDraft, withSize("xl"))
			s.Ship("pv")

			// v3 is no copy of v2, which Porch would then keep.
			blueprints := s.At("bp", "app")
			third := blueprints.DraftFrom("v3", testenv.EditTask("bp.app.v1"))
			s.Write(third, Files{appFile: testenv.App("3", "s")})
			s.Approve(third)
			s.Change("pv", func(spec *Spec) { spec.Suspend = true })
			s.SetLifecycle("bp.app.v2", porch.DeletionProposed)
			s.DeleteRevision("bp.app.v2")
			testenv.Expect(blueprints, lifecycles{porch.Published, porch.Published}, (*Space).Lifecycles)

			s.Change("pv", func(spec *Spec) { spec.Suspend, spec.Upstream.WorkspaceName = false, "v3" })
			s.Ready("pv")
			assert.Equal(t, map[string]string{"version": "3", "size": "xl"}, appData(s))
		})
	}
}
