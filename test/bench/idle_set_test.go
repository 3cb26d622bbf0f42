//go:build linux

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// BenchmarkIdleSet counts the controller's requests while a set of 1,000 with a check has nothing to do:
// for a minute in which nothing changes, and then while every checked object gets a heartbeat.
func BenchmarkIdleSet(b *testing.B) {
	const children = 1000
	env, err := testenv.Start(testenv.Options{AlwaysDouble: true, NoRender: true})
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, env.Stop()) })
	require.NoError(b, env.AllowPublishing())
	space := env.NewSpace(noCleanup{b})
	space.Begin(nil)
	sites := make([]v1alpha2.RepositoryTarget, benchRepositories)
	for i := range sites {
		sites[i].Name = space.Repo(fmt.Sprint("site", i)).Name
	}
	for i := range children {
		sites[i%len(sites)].PackageNames = append(sites[i%len(sites)].PackageNames, fmt.Sprint("app", i))
	}
	heartbeat := func(at string) {
		for i := range children {
			space.Source(fmt.Sprint("app", i), map[string]string{"state": "well", "at": at})
		}
	}
	heartbeat("first")
	// The list of all revisions at each resync does not depend on sets.
	controller := env.RunController(b, "--allow-publish", "--resync-period=1h")
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "set"}, Spec: v1alpha2.PackageVariantSetSpec{
		Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"},
		Targets:  []v1alpha2.Target{{Repositories: sites, Template: &v1alpha2.Template{ApprovalPolicy: "publish"}}},
		Rollout: &v1alpha2.Rollout{Soak: "1h", Checks: []v1alpha2.Check{
			{APIVersion: "v1", Kind: "ConfigMap", NameExpr: "packageDefault", HealthyExpr: "object.data.state == 'well' && published.commit in published.commits"},
		}},
	}}
	space.Create(set)
	require.Eventually(b, func() bool {
		space.Get("set", set)
		return set.Status.Rollout != nil && set.Status.Rollout.Waves[0].Healthy == children
	}, time.Hour, time.Second)
	time.Sleep(10 * time.Second) // for the last events

	during := func(what string, wait func()) {
		before := requestsOf(b, controller)
		wait()
		requests := requestsOf(b, controller) - before
		b.ReportMetric(requests, "requests/"+what)
		assert.Zero(b, requests, what)
	}
	during("idle-minute", func() { time.Sleep(time.Minute) })
	during("heartbeats", func() { heartbeat("second"); time.Sleep(2 * time.Second) })
	b.ReportMetric(usageOf(b, controller.PID()).peakMiB, "peak-MiB")
}

// requestsOf counts every request that the controller has sent, to Porch or to Kubernetes.
func requestsOf(b *testing.B, controller *testenv.Controller) (total float64) {
	metrics, err := controller.Metrics()
	require.NoError(b, err)
	for line := range strings.Lines(metrics) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "rest_client_requests_total{") {
			n, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			require.NoError(b, err)
			total += n
		}
	}
	require.NotZero(b, total, "the metric counts requests")
	return total
}
