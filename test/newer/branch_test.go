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

func TestARevisionThatCameAndWentUnseenLeavesTheBranch(t *testing.T) {
	const head = "edge.app.main"
	s := onV1Alpha2(t, nil)
	syncUntilHeadHolds := func(ref string) {
		s.Sync("edge")
		s.Eventually(func(s *Space) {
			lock := s.Object(head).Status.SelfLock
			require.NotNil(s, lock)
			require.Equal(s, ref, lock.Git.Ref)
		})
	}
	s.CreateVariant("pv", Spec{})
	s.Ship("pv")
	syncUntilHeadHolds("app/v1")
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.NotReady("pv", v1alpha1.ReasonSuspended)

	bad := s.Publish("bad", Files{appFile: testenv.App("1", "bad")})
	s.SetLifecycle(bad, porch.DeletionProposed)
	s.Delete(s.Object(bad))
	testenv.Expect(s, lifecycles{porch.Published}, (*Space).Lifecycles)
	syncUntilHeadHolds("app/v2")

	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonDraft)
	s.Ship("pv")
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	s.Still("pv")
	assert.Contains(t, s.Files(head)[appFile], "size: s\n")
}
