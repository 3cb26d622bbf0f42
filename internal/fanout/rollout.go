package fanout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// scheduleAll gives the change to every child of a set that has no rollout.
func (p *Plan) scheduleAll(members []*member) {
	p.Waiting = first(members, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready })
	for _, m := range members {
		if !m.Updated && !m.leaving() {
			p.Writes = append(p.Writes, m.write())
		}
	}
}

// rollout chooses the children that get the change now. A child has the change when its spec is the wanted
// one, so a restart and a second change need no special case. Status keeps only what the children
// cannot tell: since when each wave is healthy, and whether the last rollout has finished.
type rollout struct {
	*Expansion
	plan *Plan
	last v1alpha2.RolloutStatus
	now  time.Time
	// members are ordered by wave.
	members []*member
	waves   []*wave
}

// examineWaves runs the checks, which may find more of the members failing.
func (x *Expansion) examineWaves(set *v1alpha2.PackageVariantSet, plan *Plan, members []*member, observed Observed) *rollout {
	r := &rollout{x, plan, *cmp.Or(set.Status.Rollout, &v1alpha2.RolloutStatus{}), observed.Now, members, groupWaves(members, plan.Errors)}
	examiner := newExaminer(x.compiled.checks, observed.Health)
	for _, w := range r.waves {
		w.resume(r.last.Waves, digestOf(set.Spec.Rollout.Checks))
		w.examine(examiner)
	}
	plan.Readings = examiner.readings
	return r
}

func (r *rollout) schedule() {
	p, current := r.plan, r.currentWave()
	p.Rollout = &v1alpha2.RolloutStatus{}
	for _, w := range r.waves {
		p.Rollout.Waves = append(p.Rollout.Waves, w.WaveStatus)
	}
	finished := r.finished()
	if finished || current == nil && len(r.members) > 0 {
		p.Rollout.FinishedDigest = r.digest
	}
	if current == nil {
		return
	}
	unfinished := current.unfinished()
	p.Wave = int(current.Number)
	p.Waiting = cmp.Or(
		first(unfinished, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready }),
		first(unfinished, func(m *member) bool { return m.Updated }))
	rolledBack := first(r.members, func(m *member) bool { return m.Updated && m.rolledBack() })
	if culprit := cmp.Or(rolledBack, first(unfinished, func(m *member) bool { return m.Updated && m.Failing })); culprit != nil {
		p.Halted = true
		i := slices.Index(p.Failing, *culprit)
		p.Failing[0], p.Failing[i] = p.Failing[i], p.Failing[0]
	}

	for _, m := range filter(r.members, (*member).reverts) {
		p.Writes = append(p.Writes, m.write())
	}
	switch {
	case rolledBack != nil: // a person has refused the change
	case finished:
		r.admit(filter(r.members, func(m *member) bool { return !m.shipped() && !m.Failing }))
	case p.Halted: // the change may be the fix of a child that fails without it
		r.admit(filter(unfinished, func(m *member) bool { return m.Updated || m.Failing }))
	default:
		r.admit(unfinished)
	}
}

// currentWave times every wave, and returns the first that holds the later ones, or nil.
func (r *rollout) currentWave() (current *wave) {
	failures, allowed := 0, r.scaled(r.compiled.spec.Rollout.MaxFailures, 0)
	for _, w := range r.waves {
		failures += len(w.failures())
		w.excused = failures <= allowed
		w.clock(r.now)
		if current != nil {
			continue
		}
		if w.excused {
			r.plan.Excused = failures
		}
		holdsAChange := func(m *member) bool { return m.wave >= int(w.Number) && !m.Updated }
		if !w.healthy() || slices.ContainsFunc(r.members, holdsAChange) && w.soaks(r.compiled.soak, r.now) {
			current = w
		}
	}
	return current
}

// finished is true when the set's own change is through, so that all there is to do is to serve new targets.
func (r *rollout) finished() bool {
	return r.digest != "" && r.last.FinishedDigest == r.digest && !slices.ContainsFunc(r.members, func(m *member) bool { return m.moved || m.outdated() && !m.withdraws() })
}

// admit gives the change to those of the members that lack it, as far as those that have it leave places.
func (r *rollout) admit(members []*member) {
	places := max(r.scaled(r.compiled.spec.Rollout.MaxInFlight, int(r.plan.Counts.Desired)), 1)
	var queue []*member
	for _, m := range members {
		switch {
		case m.Updated && m.takesPlace():
			places--
		case !m.Updated && !m.leaving() && !m.reverts():
			queue = append(queue, m)
		}
	}
	slices.SortStableFunc(queue, func(a, b *member) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, m := range queue {
		if m.takesPlace() {
			if places <= 0 {
				continue
			}
			places--
		}
		r.plan.Writes = append(r.plan.Writes, m.write())
	}
}

// rank puts first the children that an earlier change left unfinished,
// so that a second change does not disturb more children than one does.
func (m *member) rank() int {
	switch {
	case m.Failing:
		return 0
	case m.existing != nil && !m.Published:
		return 1
	}
	return 2
}

// scaled turns a count, or a percentage of the set, into a count.
func (r *rollout) scaled(limit *intstr.IntOrString, unset int) int {
	if limit == nil {
		return unset
	}
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(limit, int(r.plan.Counts.Desired), false) // Compile has checked it
	return scaled
}

func first(members []*member, matches func(*member) bool) *Report {
	if i := slices.IndexFunc(members, matches); i >= 0 {
		return &members[i].Report
	}
	return nil
}
