package fanout

import (
	"cmp"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// noteRelease starts a release when the set wants something new, and keeps the newest one's description current.
func (r *rollout) noteRelease() {
	h := r.history
	if len(h.Releases) == 0 {
		var highest int64
		for _, m := range r.members {
			highest = max(highest, m.arrivals.Last().Release)
		}
		h.begin(release{}, highest, r.now)
		h.Resumed = r.set.Annotations[v1alpha1.ResumeAnnotation]
		if r.last.FinishedDigest == r.digest && !slices.ContainsFunc(r.members, (*member).outdated) {
			h.latest().State = v1alpha2.ReleaseGood
		}
		h.latest().ChangesFiles = true
	} else if last := h.latest(); r.wantsNewRelease(last) {
		r.closeRelease(last)
		h.begin(inheriting(last), last.Number, r.now)
		r.plan.Begins = true
	}
	latest := h.latest()
	latest.Digest, latest.Templates, latest.Sources = r.digest, r.templates.Digest, sharedSources(r.members, latest.Sources)
	latest.Upstream, latest.Commit = r.resolved.Name, r.resolved.Commit()
	r.noteUpstream()
	if r.branch != "" {
		latest.BranchCommit = cmp.Or(latest.BranchCommit, r.commitOf(r.branch, 0))
		latest.Commit = latest.BranchCommit
	}
	latest.ChangesFiles = latest.ChangesFiles || slices.ContainsFunc(r.members, func(m *member) bool { return m.moved || m.outdated() && !m.hasFiles() })
	latest.NoRollback = latest.NoRollback || slices.ContainsFunc(r.members, r.goesBack)
}

// wantsNewRelease reports whether the set wants something new. A change to a child that the last
// release has yet to reach starts none: it becomes a part of that release.
func (r *rollout) wantsNewRelease(last *release) bool {
	isGood := last.State == v1alpha2.ReleaseGood
	// A release keeps a failure whose files are no longer wanted, in case they are wanted again.
	leavesFailure := !isGood && slices.ContainsFunc(last.Failures, func(f failure) bool { return !r.applies(f) })
	return last.Digest != r.digest || leavesFailure || slices.ContainsFunc(r.members, func(m *member) bool {
		// With no child to be outdated, only the release shows that a source has changed since its wave passed.
		if (m.existing == nil || m.leaving()) && (isGood || last.Waves > m.wave) && !last.hasData(m.wanted.Release.PinnedSources()) {
			return true
		}
		return (m.outdated() || m.moved) && isGood || m.outdated() && last.hasChanged(m)
	})
}

// closeRelease gives a release that is still rolling out its last state, since the children may have finished it since the last plan.
func (r *rollout) closeRelease(last *release) {
	if last.State != v1alpha2.ReleaseRollingOut {
		return
	}
	given := filter(r.members, func(m *member) bool { return m.existing != nil && !m.leaving() })
	faulty := filter(given, func(m *member) bool { return last.hasChanged(m) && m.faulty() })
	healthy := filter(given, func(m *member) bool { return m.hasPublishedItsSpec() && !m.Failing && m.checked == passed })
	delivered := last.Delivered > 0 && last.Delivered == len(filter(given, last.hasChanged))
	switch {
	case len(faulty) > r.allowedFailures() && r.paced() || slices.ContainsFunc(faulty, (*member).rolledBack):
		last.State, last.Message = v1alpha2.ReleaseFailed, describeFailure(faulty[0].Name, faulty[0].Reason)
	// With no rollout nothing waits for the last child, so some never publish.
	case len(healthy) > 0 && (delivered && len(healthy) == len(given) || !r.paced() && len(faulty) == 0):
		last.State = v1alpha2.ReleaseGood
	default:
		last.State = v1alpha2.ReleaseSuperseded
	}
}

func (r *release) hasChanged(m *member) bool { return m.arrivals.Last().Release == r.Number }

func (r *release) hasData(sources []v1alpha1.PinnedSource) bool {
	return hasData(&v1alpha1.ReleaseOrder{Sources: r.Sources}, sources)
}

// noteDelivery records how many children the release changes, once all have been given it.
// closeRelease needs that, since it may run before any plan has seen these writes.
func (r *rollout) noteDelivery(admitted []*member) {
	latest, updated := r.history.latest(), filter(r.members, func(m *member) bool { return m.Updated })
	if latest.State != v1alpha2.ReleaseRollingOut || len(updated)+len(admitted) < len(r.members) {
		latest.Delivered = 0
	} else {
		latest.Delivered = len(filter(updated, latest.hasChanged)) + len(admitted)
	}
}

// noteProgress records how far the newest release is, given the first wave that it has not passed, or nil.
func (r *rollout) noteProgress(current *wave) {
	switch latest := r.history.latest(); {
	case latest.State != v1alpha2.ReleaseRollingOut:
	case current != nil:
		latest.Waves = max(latest.Waves, int(current.Number)-1)
	case len(r.members) > 0:
		latest.State = v1alpha2.ReleaseGood
	}
}

// proven is true for a child that no release has changed since the last good one.
func (r *rollout) proven(m *member) bool {
	good := r.history.lastGood()
	return good > 0 && m.arrivals.Last().Release <= good
}

// goesBack is true when the set wants what a child ran before releases that have not all finished well. That needs no wave.
func (r *rollout) goesBack(m *member) bool {
	if !m.outdated() {
		return false
	}
	good, wanted := r.history.lastGood(), ""
	for i, arrival := range m.arrivals {
		if arrival.Release <= good {
			break
		}
		if wanted == "" {
			wanted = m.wanted.Digest()
		}
		// What an unfinished release gave the child may be the very files that halt the newest.
		if had := m.arrivals[i+1:].Last().Release; arrival.Spec == wanted && !r.history.hasFailed(had) && (had <= good || r.culprit == nil) {
			return true
		}
	}
	return false
}

// commitOf returns the commit at which the children took a branch, by preference those of one wave, or "".
func (r *rollout) commitOf(branch string, wave int) (commit string) {
	if r.branchCommits[branch] == nil {
		r.branchCommits[branch] = map[int]string{}
		for _, m := range slices.Backward(r.members) {
			if taken := m.branchCommit(branch); taken != "" {
				r.branchCommits[branch][m.wave], r.branchCommits[branch][anyWave] = taken, taken
			}
		}
	}
	return cmp.Or(r.branchCommits[branch][wave], r.branchCommits[branch][anyWave])
}

const anyWave = -1

func (m *member) branchCommit(branch string) string {
	switch {
	case m.existing == nil || m.existing.Spec.Upstream == nil:
	case m.arrivals.Last().Branch == branch:
		return m.existing.Spec.Upstream.Commit
	case m.existing.Status.Upstream != nil && m.existing.Status.Upstream.Name == branch:
		return m.existing.Status.Upstream.Commit
	}
	return ""
}
