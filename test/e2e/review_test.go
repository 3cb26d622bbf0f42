package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// propose makes the variant "pv", and proposes its draft as a person does.
func propose(s *Space, spec Spec) string {
	s.Begin(nil)
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	name := s.Newest().Name
	s.SetLifecycle(name, porch.Proposed)
	return name
}

func withPolicy(policy v1alpha1.ApprovalPolicy, spec Spec) Spec {
	spec.ApprovalPolicy = policy
	return spec
}

func TestAChangeWaitsForTheReview(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		verdict porch.Lifecycle
		want    lifecycles
	}{
		"approved": {porch.Published, lifecycles{porch.Published, porch.Draft}},
		"rejected": {porch.Draft, lifecycles{porch.Draft}},
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			proposal := propose(s, movingTo("one"))
			s.Change("pv", moveTo("two"))
			assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonAwaitingReview), proposal)
			assert.Equal(t, lifecycles{porch.Proposed}, s.Lifecycles())
			assert.Equal(t, "one", appNamespace(s))

			s.SetLifecycle(proposal, c.verdict)
			s.Ready("pv")
			assert.Equal(t, "two", appNamespace(s))
			assert.Equal(t, c.want, s.Lifecycles())
		})
	}
}

func TestWithdrawsAStaleProposalThatNephioWouldApprove(t *testing.T) {
	s := env.Together(t)
	spec := movingTo("one")
	spec.Annotations = data{"approval.nephio.org/policy": "initial"}
	propose(s, spec)
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Equal(t, "two", appNamespace(s))
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
}

func TestProposesEveryRevision(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", withPolicy(v1alpha1.ApprovalPropose, movingTo("one")))
	testenv.Expect(s, lifecycles{porch.Proposed}, (*Space).Lifecycles)
	s.Ready("pv")
	s.Still("pv")
	s.SetLifecycle(s.Newest().Name, porch.Published)

	s.Change("pv", moveTo("two"))
	testenv.Expect(s, lifecycles{porch.Published, porch.Proposed}, (*Space).Lifecycles)
	assert.Equal(t, "two", appNamespace(s))
}

func TestPublishesEveryRevisionOnceItsGatesAreTrue(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{siteFile: point("site", "required")})
	s.CreateVariant("pv", withPolicy(v1alpha1.ApprovalPublish, injecting("east")))
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionFalse, v1alpha1.ReasonGated)
	s.Still("pv")
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())

	var want lifecycles
	for _, url := range []string{"one", "two"} {
		s.Source("east", data{"url": url})
		want = append(want, porch.Published)
		testenv.Expect(s, want, (*Space).Lifecycles)
		assert.Equal(t, data{"url": url}, site(s))
		s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	}
	s.Still("pv")
}

func TestNeverPublishesAStaleProposal(t *testing.T) {
	s := env.Together(t)
	propose(s, movingTo("one"))
	s.Change("pv", func(spec *Spec) {
		spec.Pipeline, spec.ApprovalPolicy = movingTo("two").Pipeline, v1alpha1.ApprovalPublish
	})
	s.Await("pv", v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())
	assert.Equal(t, "two", appNamespace(s))
}

func TestPublishingNeedsTheFlag(t *testing.T) {
	s := env.Alone(t)
	env.RunController(t)
	s.Begin(nil)
	s.CreateVariant("pv", withPolicy(v1alpha1.ApprovalPublish, movingTo("edge")))
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonPublishNotAllowed), "--allow-publish")
	s.Recheck("pv")
	assert.NotContains(t, s.Lifecycles(), porch.Published)
	assert.NotContains(t, s.Requests(), "patch packagerevisions/approval")
}

func TestAProposalOfAChangeThatIsTakenBackIsWithdrawn(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	s.SetLifecycle(s.Newest().Name, porch.Proposed)

	s.Change("pv", moveTo("one"))
	s.Ready("pv")
	assert.Equal(t, []porch.Lifecycle{porch.Published}, s.Lifecycles())
}
