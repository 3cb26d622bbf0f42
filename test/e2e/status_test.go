package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// kstatus returns what deployment tools make of the variant "pv".
func kstatus(s *Space) status.Status {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind))
	s.Get("pv", object)
	result, err := status.Compute(object)
	require.NoError(s, err)
	return result.Status
}

func TestStatusFollowsKstatusAndKeepsStockNames(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Await("pv", v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonNoErrors)
	s.Await("pv", v1alpha1.ConditionStalled, metav1.ConditionFalse, v1alpha1.ReasonValid)
	variant := s.Variant("pv")
	assert.Equal(t, status.CurrentStatus, kstatus(s))
	assert.EqualValues(t, 1, variant.Status.ObservedGeneration)
	assert.Equal(t, []string{v1alpha1.Finalizer}, variant.Finalizers)
	require.Len(t, variant.Status.DownstreamTargets, 1)
	assert.Equal(t, s.Newest().Name, variant.Status.DownstreamTargets[0].Name)
	assert.Regexp(t, `pv +bp.app.v1 +edge +app +True`, s.Kubectl("", "get", "pkgvar"))

	s.Change("pv", useRelease("unreleased"))
	s.NotReady("pv", v1alpha1.ReasonUpstreamNotFound)
	assert.Equal(t, status.InProgressStatus, kstatus(s))

	s.Change("pv", func(spec *Spec) { spec.Upstream = nil })
	s.Stalled("pv", v1alpha1.ReasonValidationError)
	assert.Equal(t, status.FailedStatus, kstatus(s))
	assert.Nil(t, meta.FindStatusCondition(s.Variant("pv").Status.Conditions, v1alpha1.ConditionReconciling), "it is there only while True")
}

func TestPublishedFollowsTheReview(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft)
	s.SetLifecycle(s.Newest().Name, porch.Proposed)
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonProposed)
	s.SetLifecycle(s.Newest().Name, porch.Published)
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, v1alpha1.ReasonPublished)
	s.Change("pv", moveTo("two"))
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft)
}

func TestEmitsOneEventForEachPassThatActs(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	events := func(s *Space) int {
		return len(slices.DeleteFunc(s.Events("pv"), func(event corev1.Event) bool { return event.Type != corev1.EventTypeNormal }))
	}
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	s.Still("pv")
	testenv.Expect(s, 1, events)

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	s.Still("pv")
	testenv.Expect(s, 2, events)
	for _, event := range s.Events("pv") {
		assert.Contains(t, event.Message, s.Newest().Name)
		assert.Nil(t, event.Series, "an event was repeated")
	}
}
