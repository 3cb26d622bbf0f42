package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const stockPipeline = `pipeline:
  mutators:
  - name: PackageVariant.pv..0
    image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    configMap:
      namespace: one
`

// settleAsStock leaves what Porch's own controller does: an owned clone with no marker, and conditions with no generation.
func settleAsStock(s *Space, upstream v1alpha1.Upstream, cloned string) {
	spec := movingTo("one")
	spec.Upstream = &upstream
	variant := s.CreateVariant("pv", spec)
	draft := s.NewRevision("packagevariant-1", testenv.CloneTask(cloned))
	draft.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.Kind, Name: variant.Name, UID: variant.UID, Controller: new(true),
	}}
	s.Create(draft)
	s.Edit(draft.Name, func(files Files) { files[krm.KptfileName] += stockPipeline })
	s.Approve(draft.Name)
	variant.Status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonNoErrors, LastTransitionTime: metav1.Now(),
	}}
	require.NoError(s, s.Client.Status().Update(s.Context(), variant))
}

func TestTakeoverWritesNothing(t *testing.T) {
	s := env.Alone(t)
	s.Begin(Files{"package-context.yaml": packageContext(data{"erased": "by-the-clone"})})
	settleAsStock(s, v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"}, "bp.app.v1")
	env.RunController(t)

	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	s.Still("pv")
	assert.Empty(t, s.Writes())
}

func TestTakeoverLeavesAPackageOnTheHeadUntilUpstreamChanges(t *testing.T) {
	s := env.Alone(t)
	s.Begin(nil)
	releaseApp(s, "v2", "2", "s")
	settleAsStock(s, v1alpha1.Upstream{Repo: "bp", Package: "app", Revision: v1alpha1.RevisionNumber(1)}, "bp.app.main")
	releaseApp(s, "v3", "3", "s")
	env.RunController(t)

	s.Await("pv", v1alpha1.ConditionUpstreamMismatch, metav1.ConditionTrue, v1alpha1.ReasonLockedToBranchHead)
	s.Ready("pv")
	s.Still("pv")
	assert.Empty(t, s.Writes())

	s.Change("pv", func(spec *Spec) { spec.Upstream.Revision = v1alpha1.RevisionNumber(3) })
	testenv.Expect(s, "3", appVersion)
	s.Ready("pv")
	assert.NotContains(t, s.Kubectl("", "get", "pkgvar", "pv", "-o", "yaml"), v1alpha1.ConditionUpstreamMismatch)
}
