package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// createFleet makes variants for that many packages of a repository, each named as its package.
func createFleet(s *Space, repo string, size int) []string {
	var names []string
	for i := range size {
		name := fmt.Sprintf("%s-%d", repo, i)
		s.At(repo, name).CreateVariant(name, movingTo(name))
		names = append(names, name)
	}
	return names
}

// fleetDrafts counts the drafts of the fleet in edge.
func fleetDrafts(s *Space) int {
	return len(slices.DeleteFunc(selected(s), func(name string) bool { return !strings.HasPrefix(name, "edge.edge-") }))
}

func TestNamespacesConfinesAnInstance(t *testing.T) {
	mine, theirs := env.Alone(t), env.NewSpace(t)
	env.RunController(t, "--namespaces="+mine.Namespace+",unused")
	for _, s := range []*Space{theirs, mine} {
		s.Begin(nil)
		s.CreateVariant("pv", movingTo("edge"))
	}
	mine.Ready("pv")
	mine.Still("pv")
	assert.Empty(t, theirs.Variant("pv").Finalizers)
	assert.Empty(t, theirs.Requests())

	env.RunController(t, "--namespaces="+theirs.Namespace)
	theirs.Ready("pv")
}

func TestTheSecondReplicaFinishesARollout(t *testing.T) {
	s := env.Alone(t)
	namespace, err := env.ControllerNamespace()
	require.NoError(t, err)
	flags := []string{"--leader-elect", "--leader-election-namespace=" + namespace}
	leader := env.RunController(t, flags...)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ready("pv")
	follower := env.RunController(t, flags...)

	s.SetDelay("edge", 300*time.Millisecond)
	names := createFleet(s, "edge", 8)
	s.Eventually(func(s *Space) { assert.GreaterOrEqual(s, fleetDrafts(s), 2) })
	leader.Kill()
	require.Less(t, fleetDrafts(s), len(names), "the rollout was over before the leader died")
	s.SetDelay("edge", 0)

	for _, name := range names {
		s.Ready(name)
		target := s.At("edge", name)
		assert.Equal(t, []string{name}, owners(target), "one draft, and ours")
		assert.Equal(t, name, appNamespace(target))
		assert.True(t, publishable(target))
	}
	assert.NoError(t, follower.Stop())
}

func TestStartsBeforePorchIsInstalled(t *testing.T) {
	s := env.Alone(t)
	s.Begin(nil)
	require.NoError(t, env.UnregisterPorch())
	t.Cleanup(func() { require.NoError(t, env.RegisterPorch()) })
	controller := env.RunController(t)
	s.CreateVariant("pv", movingTo("edge"))
	awaitMetric(s, controller, `pkgvar_porch_requests_total\{.*result="(error|not_found)".*\} [1-9]\d*`)

	require.NoError(t, env.RegisterPorch())
	s.Ready("pv")
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
	assert.NoError(t, controller.Probe("readyz"))
}

func TestPicksUpADeletionThatTheWatchMissed(t *testing.T) {
	if env.Double == nil {
		t.Skip("only the double's watch can be made to miss an event")
	}
	s := env.Alone(t)
	env.RunController(t, "--resync-period=1s")
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Ready("pv")
	s.Still("pv")
	env.Double.MissEvents(s.Namespace, math.MaxInt)
	s.Delete(s.Newest())
	testenv.Expect(s, "edge", appNamespace)
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
}

func TestABadRepositoryHoldsUpNoOther(t *testing.T) {
	s := env.Alone(t)
	env.RunController(t)
	s.Begin(nil)
	s.Repo("slow")
	s.Repo("cut")
	s.SetUnreachable("cut", true)
	s.SetDelay("slow", 2*testenv.Timeout)
	t.Cleanup(func() { s.SetDelay("slow", 0) })
	// More variants than any sensible number of workers.
	slow, cut := createFleet(s, "slow", 40), createFleet(s, "cut", 40)

	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	s.NotReady(cut[0], v1alpha1.ReasonError)
	assert.Empty(t, s.Variant(slow[0]).Status.DownstreamTargets)
}

func TestAChangeDoesNotWaitBehindARollout(t *testing.T) {
	s := env.Alone(t)
	env.RunController(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ready("pv")
	s.SetDelay("edge", 200*time.Millisecond)
	names := createFleet(s, "edge", 40)

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Less(t, fleetDrafts(s), len(names))
}
