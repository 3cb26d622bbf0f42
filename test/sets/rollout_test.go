package sets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// The letter of a repository is its ring. Rings a and b are waves, and the rest are the last one.
const waves = "waves: [{matchLabels: {ring: a}}, {matchLabels: {ring: b}}]"

func (s *space) rings(repositories string) {
	for name := range strings.FieldsSeq(repositories) {
		s.repo(name, "ring", name[:1])
	}
}

func overRings(template string) string {
	return "targets: [{repositorySelector: {matchExpressions: [{key: ring, operator: Exists}]}, template: {" + template + "}}]"
}

func childIn(repository string) string { return "set-" + repository + "-app" }

func TestRolloutHaltsInTheSecondWave(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.AllowPublishing())
	s := begin(t, "--allow-publish")
	const third = "c1 c2 c3 c4 c5 c6"
	s.rings("a1 a2 b1 b2 b3 b4 " + third)
	release := func(expression string) {
		s.apply("rollout: {" + waves + "}, " + overRings("approvalPolicy: publish, "+script(expression)))
	}
	release(`'x = 1'`)
	s.await(v1alpha2.ReasonReconciled, "12 published")

	release(`repository.name == 'b2' ? 'fail("broken")' : 'x = 2'`)
	s.await(v1alpha2.ReasonRolloutHalted, "wave 2", childIn("b2"), v1alpha1.ReasonRenderFailed)
	s.recheck()
	assert.Equal(t, []int32{12, 6, 1}, []int32{s.status().Desired, s.status().Updated, s.status().Failing})
	assert.Equal(t, v1alpha2.ReleaseFailed, s.status().Releases[0].State)
	assert.EqualValues(t, 2, s.status().CurrentWave)
	for name := range strings.FieldsSeq(third) {
		assert.EqualValues(t, 1, s.Variant(childIn(name)).Generation, name)
		assert.Equal(t, []porch.Lifecycle{porch.Published}, s.At(name, "app").Lifecycles(), name)
	}

	release(`'x = 2'`)
	status := s.await(v1alpha2.ReasonReconciled, "12 published")
	assert.Zero(t, status.CurrentWave)
	assert.Empty(t, status.Failures)
	for name := range strings.FieldsSeq("a1 b1 b2 " + third) {
		assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published}, s.At(name, "app").Lifecycles(), name)
		assert.Equal(t, "x = 2", s.At(name, "app").Pipeline().Mutators[0].ConfigMap["source"], name)
	}
}

// expectPins waits until the children's upstreams read like "a1=v2 b1=v1", and checks that they stay so.
func (s *space) expectPins(want string) {
	s.t.Helper()
	pins := func(s *testenv.Space) string {
		var pairs []string
		for _, name := range s.Variants() {
			spec := s.Variant(name).Spec
			pairs = append(pairs, spec.Downstream.Repo+"="+spec.Upstream.WorkspaceName)
		}
		return strings.Join(pairs, " ")
	}
	testenv.Expect(s.Space, want, pins)
	s.recheck()
	require.Equal(s, want, pins(s.Space))
}

func TestReleasesPassThroughWavesDespiteInterruptions(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1 b2")
	spec := "upstream: {repo: bp, package: app, track: latest}, rollout: {maxInFlight: 1, " + waves + "}, " + overRings("")
	ship := func(repository string) { s.At(repository, "app").Ship(childIn(repository)) }
	release := func(n int) {
		s.Release(fmt.Sprint("v", n), krm.Files{testenv.AppFile: testenv.App(fmt.Sprint(n), "s")})
	}

	s.apply(spec)
	s.await(v1alpha2.ReasonRollingOut, "wave 1", "set-a1-app is not published")
	s.expectPins("a1=v1")
	ship("a1")
	ship("b1")
	ship("b2")

	release(2)
	s.expectPins("a1=v2 b1=v1 b2=v1")
	ship("a1")
	s.expectPins("a1=v2 b1=v2 b2=v1")
	s.Ready(childIn("b1"))

	s.controller.Kill()
	s.start()
	s.expectPins("a1=v2 b1=v2 b2=v1")

	release(3) // a second change starts again from the first wave
	s.expectPins("a1=v3 b1=v2 b2=v1")
	s.apply("suspend: true, " + spec)
	s.await(v1alpha2.ReasonSuspended)
	ship("a1")
	s.Await(childIn("a1"), v1alpha1.ConditionPublished, "True", "")
	s.expectPins("a1=v3 b1=v2 b2=v1")

	s.apply(spec)
	s.expectPins("a1=v3 b1=v3 b2=v1")
	ship("b1")
	s.expectPins("a1=v3 b1=v3 b2=v3")
	ship("b2")
	assert.Equal(t, "bp.app.v3", s.await(v1alpha2.ReasonReconciled, "3 published").Upstream.Name)
	assert.Len(t, s.At("b1", "app").Revisions(), 2, "the draft of v2 became v3")
}
