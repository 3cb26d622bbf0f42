package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// The states of a wave.
const (
	Done       State = "Done"
	RollingOut State = "RollingOut"
	Soaking    State = "Soaking"
	Halted     State = "Halted"
	Waiting    State = "Waiting"
)

// Wave is the state of one wave of a set.
type Wave struct {
	Number int   `json:"number"`
	State  State `json:"state"`
	v1alpha2.Counts
	// Healthy is nil in a set that has no checks, and so knows nothing of health.
	Healthy      *int32            `json:"healthy,omitempty"`
	HealthySince *metav1.MicroTime `json:"healthySince,omitempty"`
	SoakEndsAt   *metav1.MicroTime `json:"soakEndsAt,omitempty"`
}

// describeWaves returns the waves as the controller last saw them, or only one of them.
func describeWaves(set *v1alpha2.PackageVariantSet, only int) []Wave {
	if set.Spec.Rollout == nil || set.Status.Rollout == nil {
		return nil
	}
	var waves []Wave
	for _, seen := range set.Status.Rollout.Waves {
		wave := Wave{Number: int(seen.Number), State: waveState(set, seen), Counts: seen.Counts, SoakEndsAt: seen.SoakEndsAt}
		if len(set.Spec.Rollout.Checks) > 0 {
			wave.Healthy, wave.HealthySince = &seen.Healthy, seen.HealthySince
		}
		if only == 0 || only == wave.Number {
			waves = append(waves, wave)
		}
	}
	return waves
}

func waveState(set *v1alpha2.PackageVariantSet, wave v1alpha2.WaveStatus) State {
	ready, current := meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionReady), set.Status.CurrentWave
	switch {
	case wave.SoakEndsAt != nil:
		return Soaking
	case current == 0 || wave.Number < current || wave.Healthy == wave.Desired && wave.Number > current:
		return Done
	case wave.Number > current:
		return Waiting
	case ready != nil && ready.Reason == v1alpha2.ReasonRolloutHalted:
		return Halted
	}
	return RollingOut
}

// healthBlockers returns what a set's checks say of a child, whose own status does not know of them.
func healthBlockers(set *v1alpha2.PackageVariantSet, child string) []Blocker {
	if set.Status.Rollout == nil {
		return nil
	}
	var blockers []Blocker
	for _, found := range slices.Concat(set.Status.Failures, set.Status.Rollout.Awaiting) {
		if found.Name == child && (found.Reason == v1alpha2.ReasonUnhealthy || found.Reason == v1alpha2.ReasonTimedOut || found.Reason == v1alpha2.ReasonAwaitingHealth) {
			blockers = append(blockers, Blocker{found.Reason, found.Message})
		}
	}
	return blockers
}
