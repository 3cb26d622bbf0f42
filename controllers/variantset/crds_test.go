package variantset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/controller/crdguard"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// installStockCRD takes the rollout and all of status but its conditions out of the set's CRD.
func installStockCRD(t *testing.T) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Name: "packagevariantsets.config.porch.kpt.dev"}, crd))
	fields := crd.Spec.Versions[1].Schema.OpenAPIV3Schema.Properties
	delete(fields["spec"].Properties, "rollout")
	fields["status"] = apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{
		"conditions": fields["status"].Properties["conditions"],
	}}
	require.NoError(t, env.Client.Update(t.Context(), crd))
}

func TestPrunedRolloutIsNotSkipped(t *testing.T) {
	b := newBench(t)
	b.pass()
	b.sync()
	awaitGeneration := func(want int64) {
		b.Eventually(func(s *testenv.Space) {
			set := &v1alpha2.PackageVariantSet{}
			s.Get("set", set)
			require.Equal(s, want, set.Status.ObservedGeneration)
			b.set = set
		})
	}

	installStockCRD(t)
	t.Cleanup(func() { assert.NoError(t, env.InstallCRDs(env.OurCRDs())) })
	awaitGeneration(0)
	version := b.set.ResourceVersion
	b.pass()
	awaitGeneration(0)
	assert.Equal(t, version, b.set.ResourceVersion, "not even status is written")

	b.Kubectl("", "label", "packagevariantset", "set", "stored=again")
	require.NoError(t, env.InstallCRDs(env.OurCRDs()))
	awaitGeneration(-1)
	b.pass()
	b.pass()
	awaitGeneration(b.set.Generation)
	assert.Equal(t, v1alpha2.ReasonFieldsPruned, meta.FindStatusCondition(b.set.Status.Conditions, v1alpha1.ConditionStalled).Reason)
	assert.Equal(t, []string{"set-canary-app"}, b.Variants())

	b.Kubectl("", "annotate", "packagevariantset", "set", v1alpha1.RequestedAtAnnotation+"=now")
	b.pass()
	assert.Equal(t, []string{"set-canary-app", "set-edge-app"}, b.Variants())
}

func TestStockCRDsThatArriveDuringAPassStopItsWrites(t *testing.T) {
	b := newBench(t)
	guard, err := crdguard.New(env.Config)
	require.NoError(t, err)
	go func() { assert.NoError(t, guard.Start(t.Context())) }()
	b.reconciler.Guard = guard
	b.edit(func(spec *v1alpha2.PackageVariantSetSpec) { spec.Rollout = nil })
	b.pass()
	b.sync()

	b.edit(func(spec *v1alpha2.PackageVariantSetSpec) {
		spec.Targets[0].Repositories = spec.Targets[0].Repositories[:1]
	})
	version := b.set.ResourceVersion
	t.Cleanup(func() { assert.NoError(t, env.InstallCRDs(env.OurCRDs())) })
	b.cache.midPass = func() {
		installStockCRD(t)
		b.Eventually(func(s *testenv.Space) { require.Error(s, guard.Check(1)) })
	}
	b.pass()
	assert.Equal(t, []string{"set-canary-app", "set-edge-app"}, b.Variants())
	b.Get("set", b.set)
	assert.Equal(t, version, b.set.ResourceVersion)
}
