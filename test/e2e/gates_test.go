package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func declare(gates ...string) func(*Spec) {
	return func(spec *Spec) {
		spec.ReadinessGates = nil
		for _, gate := range gates {
			spec.ReadinessGates = append(spec.ReadinessGates, v1alpha1.ReadinessGate{ConditionType: gate})
		}
	}
}

func pass(s *Space, gate string) {
	s.Edit(s.Newest().Name, func(files krm.Files) {
		var err error
		files[krm.KptfileName], err = kptfile.SetCondition(files[krm.KptfileName], kptfile.Condition{Type: gate, Status: "True"})
		require.NoError(s, err)
	})
}

func unmetGates(s *Space) []string { return plan.UnmetGates(s.Newest()) }

func TestADeclaredGateHoldsEveryRelease(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	releaseApp(s, "v2", "2", "s")
	spec := Spec{ApprovalPolicy: v1alpha1.ApprovalPublish, Upgrade: &v1alpha1.Upgrade{Strategy: v1alpha1.FastForward}}
	declare("checked")(&spec)
	s.CreateVariant("pv", spec)

	for i, change := range []func(*Spec){func(*Spec) {}, useRelease("v2"), moveTo("elsewhere")} {
		s.Change("pv", change)
		s.Ready("pv")
		assert.Contains(t, s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonGated).Message, "checked")
		require.Len(t, s.Revisions(), i+1)
		require.Equal(t, porch.Draft, s.Newest().Spec.Lifecycle)

		pass(s, "checked")
		s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	}
	assert.Equal(t, "2", appVersion(s), "a passed check is no edit, which fast-forward would refuse")
	s.Still("pv")
}

func TestACheckHoldsOnlyForWhatItSaw(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", declare("a", "b"))
	s.Ready("pv")
	require.Len(t, s.Revisions(), 1, "a gate alone is no release")

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	pass(s, "a")
	s.Change("pv", declare("a", "c"))
	s.Ready("pv")
	assert.Equal(t, []string{"c"}, unmetGates(s), "the content is what passed")

	s.Change("pv", moveTo("three"))
	s.Ready("pv")
	assert.Equal(t, []string{"a", "c"}, unmetGates(s))

	s.Change("pv", declare())
	s.Ready("pv")
	assert.NotContains(t, s.Files(s.Newest().Name)[krm.KptfileName], "readiness")
}

func TestStatusNamesWhatIsPublished(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	assert.Nil(t, s.Variant("pv").Status.Published)

	s.Ship("pv")
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	first, digest := s.Newest(), s.Variant("pv").Spec.Digest()
	s.Change("pv", moveTo("two"))
	testenv.Expect(s, "two", appNamespace)
	s.Ready("pv")

	published := s.Variant("pv").Status.Published
	require.NotNil(t, published)
	assert.Equal(t, []string{first.Name, first.Commit(), digest}, []string{published.Name, published.Commit, published.SpecDigest})
	assert.False(t, published.Time.IsZero())
}
