package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
)

func TestTakingTheApprovalPolicyOffIsAFreeze(t *testing.T) {
	const policy = "approval.nephio.org/policy"
	t.Parallel()
	for _, lifecycle := range []porch.Lifecycle{porch.Draft, porch.Proposed} {
		t.Run(string(lifecycle), func(t *testing.T) {
			s := env.Together(t)
			s.Begin(nil)
			s.CreateVariant("pv", Spec{Labels: data{"ring": "canary"}, Annotations: data{policy: "always", "team": "red"}})
			s.Ready("pv")
			s.SetLifecycle(s.Newest().Name, lifecycle)

			s.Change("pv", func(spec *Spec) { spec.Labels, spec.Annotations = nil, data{"team": "blue"} })
			s.Ready("pv")
			assert.Empty(t, s.Newest().Labels)
			assert.Equal(t, data{"team": "blue"}, s.Newest().Annotations)
			assert.Equal(t, lifecycles{lifecycle}, s.Lifecycles())
			s.Still("pv")
		})
	}
}
