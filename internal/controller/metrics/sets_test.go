package metrics

import (
	"errors"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

func TestTheMetricsOfASet(t *testing.T) {
	var sets []v1alpha2.PackageVariantSet
	var listErr error
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(&setCollector{
		list: func() ([]v1alpha2.PackageVariantSet, error) { return sets, listErr },
		now:  func() time.Time { return time.Date(2026, 1, 1, 0, 1, 0, 0, time.UTC) },
	})
	type values = map[string]float64
	// scrape returns the values that are not zero, by state or else by metric.
	scrape := func() values {
		families, err := registry.Gather()
		require.NoError(t, err)
		found := values{}
		for _, family := range families {
			for _, sample := range family.GetMetric() {
				name := family.GetName()
				for _, label := range sample.GetLabel() {
					if label.GetName() == "state" {
						name = label.GetValue()
					}
				}
				if value := sample.GetGauge().GetValue(); value != 0 {
					found[name] = value
				}
			}
		}
		return found
	}
	release := func(state string) string {
		return ", releases: [{state: " + state + ", startedAt: '2026-01-01T00:00:00Z'}, {state: Failed}]"
	}
	notReady := func(reason, stalled string) string {
		return "conditions: [{type: Ready, status: 'False', reason: " + reason + "}, {type: Stalled, status: '" + stalled + "'}]"
	}
	const wave, failing, age = "pkgvar_set_wave", "pkgvar_set_failing_children", "pkgvar_set_rollout_age_seconds"
	underWay := notReady("RollingOut", "False") + release("RollingOut") + ", currentWave: 2"
	for _, c := range []struct {
		spec, status string
		want         values
	}{
		{"", "", values{"reconciling": 1}},
		{"", notReady("Progressing", "False"), values{"reconciling": 1}},
		{"", "conditions: [{type: Ready, status: 'True'}], rollout: {}" + release("Good"), values{"ready": 1}},
		{"", underWay, values{"rolling_out": 1, wave: 2, age: 60}},
		{"", underWay + ", rollout: {waves: [{soakEndsAt: '2026-01-01T01:00:00.000000Z'}]}", values{"soaking": 1, wave: 2, age: 60}},
		{"", underWay + ", rollout: {nextWindowAt: '2026-01-01T01:00:00Z'}", values{"awaiting_window": 1, wave: 2, age: 60}},
		{"suspend: true", underWay, values{"suspended": 1, wave: 2, age: 60}},
		{"", notReady("RolloutHalted", "True") + ", failing: 3", values{"halted": 1, failing: 3}},
		{"", notReady("TargetError", "True") + ", rollout: {}" + release("Failed"), values{"halted": 1, age: 60}},
		{"", notReady("TargetError", "True"), values{"stalled": 1}},
	} {
		sets = make([]v1alpha2.PackageVariantSet, 1)
		require.NoError(t, yaml.UnmarshalStrict([]byte("{spec: {"+c.spec+"}, status: {"+c.status+"}}"), &sets[0]))
		assert.Equal(t, c.want, scrape(), c.status)
	}

	listErr = errors.New("not synced")
	_, err := registry.Gather()
	require.ErrorContains(t, err, "not synced", "a failure must not look like a cluster with no halted set")
}
