package sets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

func TestARootSyncIsJudgedWithItsResourceGroup(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.InstallCRDs("testdata/config-sync.yaml"))
	env.Grant(t, "configsync.gke.io", "rootsyncs")
	env.Grant(t, "kpt.dev", "resourcegroups")
	s := begin(t)
	report := func(apiVersion, kind, status string) {
		out, err := env.Kubectl(fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: a1}, status: {%s}}", apiVersion, kind, status), "apply", "-n", s.Namespace, "-f", "-")
		require.NoError(t, err, out)
	}
	// Every write to a stand-in raises its generation.
	var syncs, groups int
	synced := func(commit string) {
		syncs++
		report("configsync.gke.io/v1beta1", "RootSync", fmt.Sprintf("observedGeneration: %d, lastSyncedCommit: '%s'", syncs, commit))
	}
	workload := func(commit, status string) {
		groups++
		report("kpt.dev/v1alpha1", "ResourceGroup", fmt.Sprintf("observedGeneration: %d, resourceStatuses: [{kind: Deployment, name: web, sourceHash: '%.7s', status: %s}]", groups, commit, status))
	}
	s.rings("a1 b1")
	s.apply("rollout: {" + waves + ", checks: [{apiVersion: configsync.gke.io/v1beta1, kind: RootSync, nameExpr: repository.name}]}, " + overRings(""))
	s.At("a1", "app").Ship(childIn("a1"))
	commit := s.At("a1", "app").Newest().Commit()

	synced(commit)
	s.await(v1alpha2.ReasonRollingOut, "has no ResourceGroup")
	workload(commit, "InProgress")
	s.await(v1alpha2.ReasonRollingOut, `Deployment "web", which is InProgress`)
	workload(commit, "Failed")
	s.await(v1alpha2.ReasonRolloutHalted, `Deployment "web", which is Failed`)
	s.expectChildren(childIn("a1"))

	pushed := strings.Repeat("c", 40)
	synced(pushed)
	workload(pushed, "Current")
	s.expectChildren(childIn("a1"), childIn("b1"))
}
