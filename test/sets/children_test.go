package sets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func withTemplate(fields string) string {
	return "targets: [{repositories: [{name: edge}], template: {" + fields + "}}]"
}

func childSpec(s *testenv.Space) v1alpha1.PackageVariantSpec { return s.Variant("set-edge-app").Spec }

func TestTakesOverFieldsOfAnotherManager(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.apply("suspend: true, " + withTemplate("labels: {kept: a}"))
	s.await(v1alpha2.ReasonSuspended)
	require.Empty(t, s.Variants())

	set := readSet(s.Space)
	want := v1alpha1.PackageVariantSpec{
		Upstream: set.Spec.Upstream, Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "app"}, Labels: map[string]string{"kept": "a"},
	}
	stock := &v1alpha1.PackageVariant{Spec: *want.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Name: "set-edge-app", Finalizers: []string{v1alpha1.Finalizer}, Labels: map[string]string{v1alpha2.SetLabel: string(set.UID)},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, v1alpha2.GroupVersion.WithKind(v1alpha2.Kind))},
	}}
	stock.Spec.Labels["gone"] = "b"
	stock.Spec.Pipeline = testenv.Mutators(testenv.Noop("gone"))
	stock.Spec.PackageContext = &v1alpha1.PackageContext{Data: map[string]string{"gone": "c"}}
	require.NoError(t, s.Client.Create(s.Context(), stock, client.FieldOwner("porch-controllers")))

	s.apply(withTemplate("labels: {kept: a}"))
	s.await(v1alpha2.ReasonReconciled)
	child := s.Variant("set-edge-app")
	assert.Equal(t, want, child.Spec)
	assert.Equal(t, stock.UID, child.UID)
	assert.Equal(t, stock.Generation+1, child.Generation, "the child never sees half of a change")
	assert.Equal(t, stock.Finalizers, child.Finalizers)
}

func TestSuspendingOneChild(t *testing.T) {
	t.Parallel()
	s := begin(t)
	suspended := func(s *testenv.Space) bool { return childSpec(s).Suspend }
	s.apply(withTemplate("suspend: true"))
	testenv.Expect(s.Space, true, suspended)
	s.apply(withTemplate(""))
	testenv.Expect(s.Space, false, suspended)

	s.Change("set-edge-app", func(spec *v1alpha1.PackageVariantSpec) {
		spec.Suspend, spec.Annotations = true, map[string]string{"by": "hand"}
	})
	s.apply(withTemplate("labels: {a: b}"))
	s.await(v1alpha2.ReasonProgressing, "set-edge-app", v1alpha1.ReasonSuspended)
	s.Eventually(func(s *testenv.Space) {
		spec := childSpec(s)
		assert.Equal(s, map[string]string{"a": "b"}, spec.Labels)
		assert.Empty(s, spec.Annotations)
	})
	assert.True(t, suspended(s.Space))
}

func TestSettledSetIsQuiet(t *testing.T) {
	t.Parallel()
	s := begin(t)
	spec := withTemplate("labels: {}, upgrade: {}, packageContext: {}, pipeline: {}, injectors: [{group: '', name: a}]")
	s.Kubectl(manifest(spec), "apply", "--server-side", "-f", "-")
	s.await(v1alpha2.ReasonReconciled)
	before := s.Variant("set-edge-app")

	s.recheck()
	assert.Equal(t, before.Generation, s.Variant("set-edge-app").Generation)
	s.Kubectl(manifest(spec), "diff", "-f", "-")
	s.Kubectl(manifest(spec), "diff", "--server-side", "-f", "-")
	for _, entry := range readSet(s.Space).ManagedFields {
		assert.Equal(t, entry.Manager == v1alpha2.FieldManager, entry.Subresource == "status", entry.Manager)
	}

	s.Delete(before)
	s.Eventually(func(s *testenv.Space) { assert.NotEqual(s, before.UID, s.Variant("set-edge-app").UID) })
}
