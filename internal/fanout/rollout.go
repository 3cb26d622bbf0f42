package fanout

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// rollout chooses the children that get the newest release now. A child has it when its spec and its sources
// are the wanted ones. A set with no spec.rollout has one wave, and only a rollback halts it.
type rollout struct {
	*Expansion
	set      *v1alpha2.PackageVariantSet
	rules    *v1alpha2.Rollout
	observed Observed
	now      time.Time
	last     v1alpha2.RolloutStatus
	sources  pinner
	// members are ordered by wave.
	members       []*member
	byDestination map[v1alpha1.Downstream]*member
	waves         []*wave

	plan    *Plan
	history *History
	// culprit is the failure that has failed the newest release, or nil.
	culprit *failure
	// windowCloses is set inside a window, and windowOpens outside one.
	windowCloses, windowOpens time.Time
	branchCommits             map[string]map[int]string
}

func (x *Expansion) newRollout(set *v1alpha2.PackageVariantSet, plan *Plan, members []*member, observed Observed, sources pinner) *rollout {
	r := &rollout{
		Expansion: x, set: set, rules: cmp.Or(set.Spec.Rollout, &v1alpha2.Rollout{}), observed: observed, now: observed.Now,
		last: *cmp.Or(set.Status.Rollout, &v1alpha2.RolloutStatus{}), sources: sources,
		members: members, byDestination: make(map[v1alpha1.Downstream]*member, len(members)), waves: groupWaves(members, plan.Errors),
		plan: plan, history: plan.History, branchCommits: map[string]map[int]string{},
	}
	for _, m := range members {
		r.byDestination[*m.spec.Downstream] = m
	}
	r.windowCloses, r.windowOpens = x.compiled.windows.at(r.now)
	return r
}

func (r *rollout) paced() bool { return r.set.Spec.Rollout != nil }

// run judges the children and the release, and plans the writes. strays are the children that no target asks for.
func (r *rollout) run(strays []*v1alpha1.PackageVariant) {
	r.examine()
	r.noteRelease()
	r.timeOut()
	r.noteFailures(strays)
	r.describe()
	current := r.currentWave()
	r.noteProgress(current)
	if r.paced() {
		r.describeWaves(current)
	} else {
		r.plan.Waiting = first(r.members, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready })
	}
	admitted := r.admitted(current)
	r.noteDelivery(admitted)
	r.write(admitted)
}

// describe counts the children, and lists those that are failing, the culprit first.
func (r *rollout) describe() {
	p := r.plan
	p.Counts = count(r.members, int32(len(p.Errors)))
	for _, m := range r.members {
		if m.Failing {
			p.Failing = append(p.Failing, m.Report)
		} else if m.shipped() && m.checked != passed {
			p.Awaiting = append(p.Awaiting, m.Report)
		}
	}
	for _, f := range r.history.latest().Failures {
		if !f.Waived && r.byDestination[f.Downstream] == nil && r.history.latest().State != v1alpha2.ReleaseGood {
			p.Failing = append(p.Failing, r.reportOf(f))
		}
	}
	if r.culprit != nil {
		p.Failed, p.RollingBack = true, r.history.latest().RollingBack
		p.haltOn(r.reportOf(*r.culprit))
	}
}

func (p *Plan) haltOn(culprit Report) {
	if i := slices.Index(p.Failing, culprit); i >= 0 {
		p.Failing[0], p.Failing[i] = p.Failing[i], p.Failing[0]
	}
	p.Halted = true
}

func (r *rollout) describeWaves(current *wave) {
	p := r.plan
	p.Rollout = &v1alpha2.RolloutStatus{}
	for _, w := range r.waves {
		p.Rollout.Waves = append(p.Rollout.Waves, w.WaveStatus)
	}
	if current == nil {
		return
	}
	unfinished := current.unfinished()
	p.Wave = int(current.Number)
	p.Waiting = cmp.Or(
		first(unfinished, func(m *member) bool { return m.leaving() || m.Updated && !m.Ready }),
		first(unfinished, func(m *member) bool { return m.Updated }))
	if culprit := first(unfinished, func(m *member) bool { return m.Updated && m.Failing }); culprit != nil && !p.Halted {
		p.haltOn(*culprit)
	}
	if current.empty() && !p.Halted {
		p.Halted, p.EmptyWave = true, true
	}
	if !r.windowOpens.IsZero() && !p.Halted && slices.ContainsFunc(r.members, r.awaitsWindow) {
		p.Rollout.NextWindowAt = &metav1.Time{Time: r.windowOpens}
	}
}

// awaitsWindow is true for a child that has yet to publish a change which may only be made inside a window.
func (r *rollout) awaitsWindow(m *member) bool {
	switch {
	case r.history.latest().State == v1alpha2.ReleaseGood:
		return false
	case m.Updated:
		return !r.proven(m) && !m.arrivals.Last().Back && !m.shipped()
	}
	return !r.goesBack(m)
}

// admitted returns the members that get the newest release now.
func (r *rollout) admitted(current *wave) []*member {
	lacking := filter(r.members, func(m *member) bool { return !m.Updated && !m.leaving() })
	var admitted []*member
	switch {
	case len(lacking) == 0 || r.observed.UpstreamGone:
		return nil
	case r.culprit != nil:
		admitted = filter(lacking, r.mayRetry)
	case !r.paced():
		return lacking
	case r.history.latest().State == v1alpha2.ReleaseGood:
		return r.fillPlaces(filter(r.members, func(m *member) bool { return !m.shipped() && !m.Failing }))
	case r.plan.Halted: // the change may be the fix of a child that fails without it
		admitted = r.fillPlaces(filter(current.unfinished(), func(m *member) bool { return m.Updated || m.Failing }))
	case current != nil:
		admitted = r.fillPlaces(current.unfinished())
	}
	if !r.windowOpens.IsZero() {
		admitted = nil
	}
	return append(filter(lacking, r.goesBack), filter(admitted, func(m *member) bool { return !r.goesBack(m) })...)
}

// mayRetry is true for a child on which the release has failed, and that may recover with what it lacks.
func (r *rollout) mayRetry(m *member) bool {
	f := m.failure
	if f == nil || f.Waived || m.wave > f.Wave {
		return false
	}
	return m.existing == nil || !m.hasFiles() || !m.rolledBack() && !r.history.latest().RollingBack
}

// fillPlaces returns the members that lack the change, as many as maxInFlight allows beside those that have it.
func (r *rollout) fillPlaces(members []*member) (admitted []*member) {
	places := max(r.scaled(r.rules.MaxInFlight, len(r.members)), 1)
	var queue []*member
	for _, m := range members {
		switch {
		case m.Updated && m.takesPlace():
			places--
		case !m.Updated && !m.leaving() && !r.goesBack(m):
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
		admitted = append(admitted, m)
	}
	return admitted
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

func (r *rollout) allowedFailures() int { return r.scaled(r.rules.MaxFailures, 0) }

// scaled turns a count, or a percentage of the set, into a count.
func (r *rollout) scaled(limit *intstr.IntOrString, unset int) int {
	if limit == nil {
		return unset
	}
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(limit, len(r.members)+len(r.plan.Errors), false) // Compile has checked it
	return scaled
}

// wakeAt asks for a plan at a time when it may change with no event.
func (r *rollout) wakeAt(at time.Time) {
	if at.After(r.now) && (r.plan.WakeAt.IsZero() || at.Before(r.plan.WakeAt)) {
		r.plan.WakeAt = at
	}
}

func first(members []*member, matches func(*member) bool) *Report {
	if i := slices.IndexFunc(members, matches); i >= 0 {
		return &members[i].Report
	}
	return nil
}
