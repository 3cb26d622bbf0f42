package metrics

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// The states that only a set has.
const (
	rollingOut     State = "rolling_out"
	soaking        State = "soaking"
	awaitingWindow State = "awaiting_window"
	halted         State = "halted"
)

// scrapeTimeout bounds the wait for a cache that has not synced.
const scrapeTimeout = 5 * time.Second

var (
	setStates = []State{Ready, Reconciling, rollingOut, soaking, awaitingWindow, halted, Stalled, Suspended}

	setState      = describeSet("pkgvar_set_state", "1 for the state that a PackageVariantSet is in, and 0 for the others.", "state")
	setWave       = describeSet("pkgvar_set_wave", "The wave that a set's rollout is in, or 0.")
	setFailing    = describeSet("pkgvar_set_failing_children", "A set's failing children and bad targets.")
	setRolloutAge = describeSet("pkgvar_set_rollout_age_seconds", "Time since a set's newest release started, or 0 once it is good.")
)

// describeSet describes a metric of a set. The label is set_namespace, because Prometheus uses namespace for the controller's own.
func describeSet(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"set_namespace", "set"}, labels...), nil)
}

// setCollector reads the sets' status at each scrape, so that a deleted set leaves no series.
type setCollector struct {
	list func() ([]v1alpha2.PackageVariantSet, error)
	now  func() time.Time
}

// CollectSets reports the sets of a cache while it runs, which is only in the leader.
func CollectSets(cache client.Reader) manager.RunnableFunc {
	return func(ctx context.Context) error {
		collector := &setCollector{now: time.Now, list: func() ([]v1alpha2.PackageVariantSet, error) {
			ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
			defer cancel()
			var sets v1alpha2.PackageVariantSetList
			err := cache.List(ctx, &sets, client.UnsafeDisableDeepCopy)
			return sets.Items, err
		}}
		if err := metrics.Registry.Register(collector); err != nil {
			return err
		}
		defer metrics.Registry.Unregister(collector)
		<-ctx.Done()
		return nil
	}
}

// Describe implements prometheus.Collector.
func (*setCollector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{setState, setWave, setFailing, setRolloutAge} {
		descriptions <- description
	}
}

// Collect implements prometheus.Collector.
func (c *setCollector) Collect(samples chan<- prometheus.Metric) {
	sets, err := c.list()
	if err != nil {
		samples <- prometheus.NewInvalidMetric(setState, err)
		return
	}
	for i := range sets {
		set := &sets[i]
		gauge := func(description *prometheus.Desc, value float64, labels ...string) {
			samples <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, append([]string{set.Namespace, set.Name}, labels...)...)
		}
		current := stateOf(set)
		for _, state := range setStates {
			var value float64
			if state == current {
				value = 1
			}
			gauge(setState, value, string(state))
		}
		var age time.Duration
		if releases := set.Status.Releases; len(releases) > 0 && releases[0].State != v1alpha2.ReleaseGood {
			age = c.now().Sub(releases[0].StartedAt.Time)
		}
		gauge(setWave, float64(set.Status.CurrentWave))
		gauge(setFailing, float64(set.Status.Failing))
		gauge(setRolloutAge, age.Seconds())
	}
}

func stateOf(set *v1alpha2.PackageVariantSet) State {
	status, rollout := set.Status, set.Status.Rollout
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case set.Spec.Suspend:
		return Suspended
	case ready == nil:
		return Reconciling
	// Ready gives only the most urgent reason, which may be another.
	case ready.Reason == v1alpha2.ReasonRolloutHalted, rollout != nil && len(status.Releases) > 0 && status.Releases[0].State == v1alpha2.ReleaseFailed:
		return halted
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		return Stalled
	case rollout != nil && slices.ContainsFunc(rollout.Waves, func(wave v1alpha2.WaveStatus) bool { return wave.SoakEndsAt != nil }):
		return soaking
	case rollout != nil && rollout.NextWindowAt != nil:
		return awaitingWindow
	case status.CurrentWave > 0:
		return rollingOut
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady):
		return Ready
	}
	return Reconciling
}
