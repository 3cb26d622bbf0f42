// Package metrics holds the controller's Prometheus metrics. None has a label per variant.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// State is how a variant counts in pkgvar_variants.
type State string

// The states. Uncounted is that of a variant not yet seen, or gone.
const (
	Uncounted   State = ""
	Ready       State = "ready"
	Reconciling State = "reconciling"
	Stalled     State = "stalled"
	Suspended   State = "suspended"
	Failing     State = "failing"
)

var (
	factory = promauto.With(metrics.Registry)

	variants = factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: "pkgvar_variants", Help: "PackageVariants by state.",
	}, []string{"state"})
	timeToReady = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "pkgvar_time_to_ready_seconds", Help: "Time from seeing a new spec, or losing Ready, to Ready.",
		Buckets: prometheus.ExponentialBuckets(0.25, 2, 15),
	})
	queueDepth = factory.NewGauge(prometheus.GaugeOpts{
		Name: "pkgvar_queue_depth", Help: "PackageVariants that wait for a worker.",
	})
	queueWait = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "pkgvar_queue_wait_seconds", Help: "Time that a PackageVariant waited for a worker.",
		Buckets: prometheus.ExponentialBuckets(0.01, 4, 10),
	})
	porchRequests = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "pkgvar_porch_requests_total", Help: "Requests to Porch by verb, resource and result.",
	}, []string{"verb", "resource", "result"})
	crdsOutdated = factory.NewGauge(prometheus.GaugeOpts{
		Name: "pkgvar_crds_outdated", Help: "1 while Porch's own CRDs are installed and pkgvar writes nothing.",
	})
)

func init() {
	for _, state := range []State{Ready, Reconciling, Stalled, Suspended, Failing} {
		variants.WithLabelValues(string(state))
	}
}

// MoveVariant counts a variant in another state.
func MoveVariant(from, to State) {
	if from != Uncounted {
		variants.WithLabelValues(string(from)).Dec()
	}
	if to != Uncounted {
		variants.WithLabelValues(string(to)).Inc()
	}
}

// ObserveTimeToReady records how long a variant took to become Ready.
func ObserveTimeToReady(took time.Duration) {
	timeToReady.Observe(took.Seconds())
}

// SetQueueDepth records how many variants wait for a worker.
func SetQueueDepth(depth int) {
	queueDepth.Set(float64(depth))
}

// ObserveQueueWait records how long a variant waited for a worker.
func ObserveQueueWait(took time.Duration) {
	queueWait.Observe(took.Seconds())
}

// SetCRDsOutdated records whether the stock CRDs are installed.
func SetCRDsOutdated(outdated bool) {
	if outdated {
		crdsOutdated.Set(1)
	} else {
		crdsOutdated.Set(0)
	}
}
