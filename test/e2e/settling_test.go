package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestSettlesWhenThePipelineOverridesTheContext(t *testing.T) {
	s := env.Together(t)
	override := testenv.Starlark("for r in ctx.resource_list['items']:\n  if r['metadata']['name'] == 'kptfile.kpt.dev':\n    r['data']['zone'] = 'fixed'\n")
	s.Begin(Files{krm.KptfileName: testenv.Kptfile(override)})
	s.CreateVariant("pv", Spec{ApprovalPolicy: v1alpha1.ApprovalPublish, PackageContext: &v1alpha1.PackageContext{Data: data{"zone": "ours"}}})

	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	s.Still("pv")
	assert.Equal(t, []porch.Lifecycle{porch.Published}, s.Lifecycles())
}

func TestTakingBackAFailedChangeLeavesNoDraft(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", func(spec *Spec) { spec.Pipeline = testenv.Mutators(testenv.Starlark("fail('no')")) })
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Draft}, s.Lifecycles())

	s.Change("pv", moveTo("one"))
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, []porch.Lifecycle{porch.Published}, s.Lifecycles())
}

func TestAFailedChangeGatesADraftThatWasComplete(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.Pipeline = testenv.Mutators(testenv.Starlark("fail('no')")) })
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	assert.False(t, publishable(s))

	s.Change("pv", moveTo("one"))
	s.Ready("pv")
	assert.Empty(t, s.Newest().Spec.ReadinessGates)
	assert.Empty(t, s.Newest().Status.Conditions)
}

func TestAnAdoptedPackageWithNoLockWaitsForABase(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	releaseApp(s, "v2", "2", "s")
	s.Publish("by-hand", Files{appFile: testenv.App("1", "xl")})
	s.CreateVariant("pv", Spec{AdoptionPolicy: v1alpha1.AdoptExisting})
	s.Await("pv", v1alpha1.ConditionUpstreamMismatch, metav1.ConditionTrue, v1alpha1.ReasonNoUpstreamLock)
	s.Ready("pv")

	s.Change("pv", useRelease("v2"))
	s.Stalled("pv", v1alpha1.ReasonBaseNotFound)
	s.Change("pv", func(spec *Spec) { spec.Upgrade = &v1alpha1.Upgrade{Base: v1alpha1.RevisionNumber(1)} })
	testenv.Expect(s, data{"version": "2", "size": "xl"}, app)
}

func TestReplacesAHalfMadeDraft(t *testing.T) {
	s := env.Together(t)
	if env.Double == nil {
		t.Skip("only a create that dies inside Porch's database cache leaves a draft with no files")
	}
	s.Begin(nil)
	env.Double.LeaveHalfMade(s.Namespace, "edge", "app", "packagevariant-1")
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	assert.Equal(t, []string{"pv"}, owners(s))
	assert.Equal(t, "one", appNamespace(s))
}
