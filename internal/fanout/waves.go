package fanout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// wave is the targets of one wave, and how far they are.
type wave struct {
	v1alpha2.WaveStatus
	members    []*member
	badTargets int32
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
			parts = append(parts, m.Name, m.digest, cmp.Or(m.existing.Status.Published, &v1alpha1.PublishedRevision{}).Name)
		}
	}
	w.HealthyDigest = digest(parts...)
	if i := slices.IndexFunc(last, func(s v1alpha2.WaveStatus) bool { return s.HealthyDigest == w.HealthyDigest }); i >= 0 {
		w.HealthySince = last[i].HealthySince
	}
}

// examine runs the checks. It spares a child whose change is on its way, since that may be its repair.
func (w *wave) examine(e examiner) {
	for _, m := range w.members {
		if m.shipped() || m.outdated() {
			m.note(e.examine(m, w.HealthySince != nil))
		}
		if m.done() {
			w.Healthy++
		}
	}
	w.Counts = count(w.members, w.badTargets)
}

// failures returns the children that have the change and are failing.
func (w *wave) failures() []*member {
	return filter(w.members, func(m *member) bool { return m.Updated && m.Failing })
}

// unfinished returns the children that the wave waits for.
func (w *wave) unfinished() []*member {
	return filter(w.members, func(m *member) bool {
		leftBehind := w.excused && m.Updated && m.Failing && !m.rolledBack()
		return !m.done() && !leftBehind
	})
}

func (w *wave) healthy() bool { return w.badTargets == 0 && len(w.unfinished()) == 0 }

// clock starts or ends the time for which the wave is healthy. An outage of
// Porch or of a watch says nothing about the targets, and does neither.
func (w *wave) clock(now time.Time) {
	unwell := func(m *member) bool { return !m.shipped() || m.Stalled || m.checked > unread }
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
