package fanout

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// schedule chooses the children that get the change now. It keeps no record of a rollout: a child
// has the change when its spec is the wanted one. So a restart, a second change and a revert need
// no special case. Members are ordered by wave.
func (p *Plan) schedule(rollout *v1alpha2.Rollout, members []*member) {
	if rollout == nil {
		p.Waiting = first(members, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready })
		for _, m := range members {
			if !m.Updated && !m.leaving() {
				p.Writes = append(p.Writes, m.write())
			}
		}
		return
	}
	current, found := currentWave(members, p.Errors)
	if !found {
		return
	}
	p.Wave = current + 1
	wave := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.wave != current || m.done() })
	p.Waiting = cmp.Or(
		first(wave, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready }),
		first(wave, func(m *member) bool { return m.Updated }))
	if culprit := first(wave, func(m *member) bool { return m.Updated && m.Failing }); culprit != nil {
		p.Halted = true
		i := slices.Index(p.Failing, *culprit)
		p.Failing[0], p.Failing[i] = p.Failing[i], p.Failing[0]
	}
	p.admit(wave, maxInFlight(rollout, int(p.Counts.Desired)))
}

// currentWave returns the first wave that has a bad target or a child that is not done.
func currentWave(members []*member, errs []*TargetError) (int, bool) {
	current := math.MaxInt
	if i := slices.IndexFunc(members, func(m *member) bool { return !m.done() }); i >= 0 {
		current = members[i].wave
	}
	for _, failed := range errs {
		current = min(current, failed.wave)
	}
	return current, current != math.MaxInt
}

// admit fills the free places with the wave's outdated children.
func (p *Plan) admit(wave []*member, places int) {
	var queue []*member
	for _, m := range wave {
		switch {
		case m.Updated && m.takesPlace():
			places--
		case !m.Updated && !m.leaving() && (m.Failing || !p.Halted): // the change may be its fix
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
		p.Writes = append(p.Writes, m.write())
	}
}

// takesPlace is false for a child that stays suspended, because that one does not act on a change.
func (m *member) takesPlace() bool {
	return !m.spec.Suspend && (m.existing == nil || !SuspendedByPerson(m.existing))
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

func maxInFlight(rollout *v1alpha2.Rollout, desired int) int {
	if rollout.MaxInFlight == nil {
		return desired
	}
	limit, _ := intstr.GetScaledValueFromIntOrPercent(rollout.MaxInFlight, desired, false) // Compile has checked it
	return max(limit, 1)
}

func first(members []*member, matches func(*member) bool) *Report {
	if i := slices.IndexFunc(members, matches); i >= 0 {
		return &members[i].Report
	}
	return nil
}
