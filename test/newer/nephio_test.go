package newer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestStatusWarnsThatNephioDoesNotWatchV1Alpha2(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Annotations: map[string]string{"approval.nephio.org/policy": "initial"}})
	message := func(s *Space) string { return s.Await("pv", v1alpha1.ConditionReady, metav1.ConditionTrue, "").Message }
	assert.NotContains(t, message(s), "Nephio")

	s.Migrate("edge", true)
	s.Sync("edge")
	s.Eventually(func(s *Space) { assert.Contains(s, message(s), "Nephio's approver does not watch Porch's v1alpha2") })
}
