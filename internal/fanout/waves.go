package fanout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// wave is the targets of one wave, and how far they are.
type wave struct {
	v1alpha2.WaveStatus
	members    []*member
	badTargets int32
	// departed counts the failures of children that have left the wave.
	departed int
	// excused is true when maxFailures covers the failing children of this wave and the earlier ones.
	excused bool
}

// groupWaves returns the waves that have a target, in order.
func groupWaves(members []*member, errs []*TargetError) []*wave {
	waves := map[int]*wave{}
	at := func(index int) *wave {
		if waves[index] == nil {
			waves[index] = &wave{WaveStatus: v1alpha2.WaveStatus{Number: int32(index) + 1}}
		}
		return waves[index]
	}
	for _, m := range members {
		at(m.wave).members = append(at(m.wave).members, m)
	}
	for _, bad := range errs {
		at(bad.wave).badTargets++
	}
	return slices.SortedFunc(maps.Values(waves), func(a, b *wave) int { return cmp.Compare(a.Number, b.Number) })
}

// resume takes over the time since when the wave is healthy, if that is about the same revisions and checks.
func (w *wave) resume(last []v1alpha2.WaveStatus, checksDigest string) {
	parts := []string{checksDigest}
	for _, m := range w.members {
		if m.existing != nil {
			parts = append(parts, m.Name, fmt.Sprint(m.arrivals.Last().Release), m.published().Name)
		}
	}
	w.HealthyDigest = digest(parts...)
	if i := slices.IndexFunc(last, func(s v1alpha2.WaveStatus) bool { return s.HealthyDigest == w.HealthyDigest }); i >= 0 {
		w.HealthySince = last[i].HealthySince
	}
}

// currentWave times every wave, and returns the first that holds the later ones, or nil.
func (r *rollout) currentWave() (current *wave) {
	r.addEmptyWaves()
	failures := 0
	for _, w := range r.waves {
		failures += len(w.failures()) + w.departed
		w.excused = failures <= r.allowedFailures()
		w.Counts, w.Healthy = count(w.members, w.badTargets), int32(len(filter(w.members, (*member).done)))
		w.clock(r.now)
		if current != nil {
			continue
		}
		if w.excused && r.paced() {
			r.plan.Excused = failures
		}
		holdsAChange := func(m *member) bool { return m.wave >= int(w.Number) && !m.Updated }
		if !w.healthy() || r.culprit != nil && r.culprit.Wave < int(w.Number) || slices.ContainsFunc(r.members, holdsAChange) && w.soaks(r.compiled.soak, r.now) {
			current = w
		}
		if w.SoakEndsAt != nil {
			r.wakeAt(w.SoakEndsAt.Time)
		}
	}
	return current
}

// addEmptyWaves adds the waves that have no target but come before a child that lacks the change. They halt it, since nothing has tried it.
// It also counts each failure in the wave where it happened, if its child is there no longer.
func (r *rollout) addEmptyWaves() {
	latest := r.history.latest()
	if latest.State == v1alpha2.ReleaseGood {
		return
	}
	at := func(index int) *wave {
		i, found := slices.BinarySearchFunc(r.waves, int32(index)+1, func(w *wave, number int32) int { return cmp.Compare(w.Number, number) })
		if !found {
			r.waves = slices.Insert(r.waves, i, &wave{WaveStatus: v1alpha2.WaveStatus{Number: int32(index) + 1}})
		}
		return r.waves[i]
	}
	for _, m := range slices.Backward(r.members) {
		if !m.Updated && !r.goesBack(m) {
			for index := range m.wave {
				at(index)
			}
			break
		}
	}
	for _, f := range latest.Failures {
		if m := r.byDestination[f.Downstream]; !f.Waived && (m == nil || !m.Updated || m.wave > f.Wave) && len(r.waves) > 0 {
			at(min(f.Wave, int(r.waves[len(r.waves)-1].Number)-1)).departed++
		}
	}
}

func (w *wave) empty() bool { return len(w.members) == 0 && w.badTargets == 0 }

// waived is true for a failing child that a person has resumed the rollout without.
func (m *member) waived() bool { return m.failure != nil && m.failure.Waived }

// countsInItsWave is false for a failing child that is waived, or that is counted in the earlier wave where it failed.
func (m *member) countsInItsWave() bool {
	return m.failure == nil || !m.failure.Waived && m.wave <= m.failure.Wave
}

// failures returns the children that have the change and are failing.
func (w *wave) failures() []*member {
	return filter(w.members, func(m *member) bool { return m.Updated && m.Failing && m.countsInItsWave() })
}

// unfinished returns the children that the wave waits for.
func (w *wave) unfinished() []*member {
	return filter(w.members, func(m *member) bool {
		leftBehind := (w.excused || m.waived()) && m.Updated && m.Failing && !m.rolledBack()
		return !m.done() && !leftBehind
	})
}

func (w *wave) healthy() bool {
	return !w.empty() && w.badTargets == 0 && len(w.unfinished()) == 0 && (w.departed == 0 || w.excused)
}

// clock starts or ends the time for which the wave is healthy. An outage of
// Porch or of a watch says nothing about the targets, and does neither.
func (w *wave) clock(now time.Time) {
	unwell := func(m *member) bool {
		return !m.shipped() && (!m.Updated || !m.unobserved()) || m.Stalled || m.checked > unread
	}
	if w.healthy() && w.HealthySince == nil {
		w.HealthySince = &metav1.MicroTime{Time: now.Truncate(time.Microsecond)}
	}
	if w.HealthySince == nil || slices.ContainsFunc(w.unfinished(), unwell) {
		w.HealthySince, w.HealthyDigest = nil, ""
	}
}

// soaks reports whether a healthy wave has yet to stay so for long enough.
func (w *wave) soaks(soak time.Duration, now time.Time) bool {
	if end := w.HealthySince.Add(soak).Truncate(time.Microsecond); soak > 0 && end.After(now) {
		w.SoakEndsAt = &metav1.MicroTime{Time: end}
	}
	return w.SoakEndsAt != nil
}

func filter(members []*member, keep func(*member) bool) (kept []*member) {
	for _, m := range members {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}
