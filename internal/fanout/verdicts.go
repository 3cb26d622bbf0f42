package fanout

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// examine runs the checks. It spares a child whose change is on its way, since that may be its repair.
// No news keeps a pass, unless the checks' objects cannot be read at all. The release remembers a failure.
func (r *rollout) examine() {
	examiner, checks := newExaminer(r.compiled.checks, r.observed.Health), digestOf(r.rules.Checks)
	passedBefore := r.history.Passed
	r.history.Passed = nil
	for _, w := range r.waves {
		w.resume(r.last.Waves, checks)
		for _, m := range w.members {
			if len(r.compiled.checks) == 0 || m.existing == nil {
				continue
			}
			key := digest(checks, m.Name, m.published().Name, m.published().Commit)
			_, passes := slices.BinarySearch(passedBefore, key)
			if m.shipped() || m.outdated() {
				found := examiner.examine(m, passes)
				if found.outcome != unread {
					passes = found.outcome == passed
				} else if passes && !r.observed.Blind {
					found = verdict{}
				}
				m.note(found)
			}
			if passes {
				r.history.Passed = append(r.history.Passed, key)
			}
		}
	}
	slices.Sort(r.history.Passed)
	if r.paced() {
		r.plan.Readings = examiner.readings
	}
}

// timeOut fails the children that have published and are not healthy in time.
func (r *rollout) timeOut() {
	latest, timeout := r.history.latest(), r.compiled.timeout
	if timeout == 0 || r.observed.Blind || latest.State == v1alpha2.ReleaseGood {
		return
	}
	started := r.history.unfinishedSince()
	for _, m := range r.members {
		if !m.shipped() || m.Failing || m.checked == passed {
			continue
		}
		since := m.published().Time
		if since.Before(&started) {
			since = started
		}
		if deadline := since.Add(timeout); r.now.Before(deadline) {
			r.wakeAt(deadline)
		} else {
			m.fail(v1alpha2.ReasonTimedOut, fmt.Sprintf("it is not healthy after %s: %s", r.rules.Timeout, m.Message))
		}
	}
}

// unfinishedSince returns when the first release after the last good one began, so that a later one restarts no timeout of a child that it leaves alone.
func (h *History) unfinishedSince() metav1.Time {
	first := 0
	for first+1 < len(h.Releases) && h.Releases[first+1].State != v1alpha2.ReleaseGood {
		first++
	}
	return h.Releases[first].StartedAt
}
