package fanout

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const (
	// maxDescribed is how many of a release's failures keep their messages, each of at most maxDescriptionRunes.
	maxDescribed        = 10
	maxDescriptionRunes = 600
)

// failure is a child on which a release has failed. It outlasts the child, and passes to each next release that wants the same files of it.
type failure struct {
	Child      string              `json:"child"`
	Downstream v1alpha1.Downstream `json:"downstream"`
	Wave       int                 `json:"wave"`
	Reason     string              `json:"reason"`
	Message    string              `json:"message,omitempty"`
	// Revision names what the child had published, or its rollback.
	Revision string `json:"revision,omitempty"`
	// Files identifies what the set wanted of the child. Template and Sources stand for that when its
	// target has gone, and Labels, which were the target's, say which overrides are a part of Template.
	Files    string                  `json:"files,omitempty"`
	Template string                  `json:"template"`
	Sources  []v1alpha1.PinnedSource `json:"sources,omitempty"`
	Labels   labels.Set              `json:"labels,omitempty"`
	// Inherited is true for the failure of an earlier release, and Waived once a person has resumed the rollout.
	Inherited bool `json:"inherited,omitempty"`
	Waived    bool `json:"waived,omitempty"`
}

// isFault reports whether a reason speaks against the release itself.
// Other reasons, such as a conflict or an outage, are one site's, and halt a rollout only while they last.
func isFault(reason string) bool {
	return isFaultOfBuild(reason) || reason == v1alpha2.ReasonUnhealthy || reason == v1alpha2.ReasonTimedOut || reason == v1alpha1.ReasonRolledBack
}

func isFaultOfBuild(reason string) bool {
	return reason == v1alpha1.ReasonRenderFailed || reason == v1alpha1.ReasonInvalidPackage
}

// faulty is true for a child that fails because of the spec that it has.
func (m *member) faulty() bool {
	return m.Failing && isFault(m.Reason) && (m.Reason != v1alpha2.ReasonUnhealthy || m.hasPublishedItsSpec())
}

func (m *member) failedRevision() string {
	if m.rolledBack() {
		return m.rollback().Name
	}
	return m.published().Name
}

func describeFailure(child, reason string) string { return "child " + child + ": " + reason }

// filesOf identifies the files that the set wants of a member, however it names its upstream.
func (r *rollout) filesOf(m *member) string {
	spec := m.wanted
	spec.Upstream = nil
	return digest(r.upstreamIdentity(), spec.FilesDigest())
}

// applies reports whether the set still wants the files that failed.
func (r *rollout) applies(f failure) bool {
	if m := r.byDestination[f.Downstream]; m != nil && r.filesOf(m) == f.Files {
		return true
	}
	return slices.ContainsFunc(r.compiled.entries, func(e *entry) bool { return r.templateDigest(e, f.Downstream, f.Labels) == f.Template }) && r.sources.unchanged(f.Sources)
}

// inheriting returns a release that starts with the failures of the last. noteFailures keeps those that still apply.
func inheriting(last *release) (next release) {
	if last.State == v1alpha2.ReleaseGood {
		return next
	}
	next.Failures, next.RollingBack = slices.Clone(last.Failures), last.RollingBack
	for i := range next.Failures {
		next.Failures[i].Inherited = true
	}
	return next
}

// recallFailures returns the failures of earlier releases whose files are wanted again, if their children cannot
// try those again in their waves. It forgets the failure of a child that has done so and is well.
func (r *rollout) recallFailures() (recalled []failure) {
	latest := r.history.latest()
	for i := range r.history.Releases[1:] {
		earlier := &r.history.Releases[i+1]
		earlier.Failures = slices.DeleteFunc(earlier.Failures, func(f failure) bool {
			m := r.byDestination[f.Downstream]
			triesAgain := m != nil && m.wave <= f.Wave
			if earlier.State == v1alpha2.ReleaseGood || triesAgain && !m.done() || !r.applies(f) {
				return false
			}
			if latest.State == v1alpha2.ReleaseGood {
				return latest.hasData(f.Sources) // A source that no target reads changes with no release.
			}
			if f.Inherited = true; !triesAgain {
				recalled = append(recalled, f)
			}
			return true
		})
	}
	return recalled
}

// noteFailures ends the failures of children that have recovered, adds the new ones, and gives the newest release its state.
func (r *rollout) noteFailures(strays []*v1alpha1.PackageVariant) {
	latest := r.history.latest()
	known := map[v1alpha1.Downstream]failure{}
	for _, f := range slices.Concat(r.recallFailures(), latest.Failures) {
		if r.applies(f) && !r.hasEnded(f) {
			known[f.Downstream] = f
		}
	}
	resumes := r.resumes()
	for _, m := range r.members {
		was, isKnown := known[*m.spec.Downstream]
		isNews := !isKnown || was.Revision != m.failedRevision() || !was.Waived && was.Reason != m.Reason
		if isNews && (r.failsRelease(m) || resumes && m.Updated && m.Failing) {
			now := r.failureOf(m)
			if isKnown {
				now.Wave = min(now.Wave, was.Wave)
			}
			known[now.Downstream] = now
		}
	}
	for _, stray := range strays {
		if _, isKnown := known[destination(stray)]; !isKnown && r.failsReleaseUnwanted(stray) {
			known[destination(stray)] = r.failureOfUnwanted(stray)
		}
	}
	latest.Failures = nil
	for _, f := range known {
		f.Waived = f.Waived || resumes
		latest.Failures = append(latest.Failures, f)
	}
	slices.SortFunc(latest.Failures, func(a, b failure) int { return strings.Compare(a.Child, b.Child) })
	for i := range latest.Failures {
		if i >= maxDescribed {
			latest.Failures[i].Message = ""
		}
		r.apply(&latest.Failures[i])
	}
	if resumes {
		latest.RollingBack, latest.NoRollback = false, true
	}
	r.judgeRelease(latest)
}

// resumes reports whether a person has just asked to go on with the newest release.
func (r *rollout) resumes() bool {
	request := r.set.Annotations[v1alpha1.ResumeAnnotation]
	if request == r.history.Resumed {
		return false
	}
	r.history.Resumed = request
	number, _, _ := strings.Cut(request, "/")
	return number == fmt.Sprint(r.history.latest().Number)
}

// ResumeRequest returns the value of the annotation that resumes a release. Each request has its own token.
func ResumeRequest(release int64, token string) string { return fmt.Sprint(release, "/", token) }

// hasEnded is true once a child has recovered. No news, and no verdict yet, are no recovery.
func (r *rollout) hasEnded(f failure) bool {
	m := r.byDestination[f.Downstream]
	switch {
	case m == nil || !m.Updated:
		return false
	case f.Waived && f.Reason == v1alpha1.ReasonRolledBack:
		return m.existing.Annotations[v1alpha1.ResumeAnnotation] == f.Revision
	case r.history.latest().RollingBack && r.filesOf(m) == f.Files:
		return false // A rollback that has begun is finished.
	}
	return m.done() || isFaultOfBuild(f.Reason) && m.Ready && !m.Failing
}

// failsRelease is true for a child whose failure the newest release must remember. With no rollout that is only a rollback.
func (r *rollout) failsRelease(m *member) bool {
	return m.faulty() && m.hasFiles() && (m.rolledBack() || r.paced() && !r.proven(m))
}

func (r *rollout) failureOf(m *member) failure {
	return failure{
		Child: m.Name, Downstream: *m.spec.Downstream, Wave: m.wave, Reason: m.Reason, Message: fmt.Sprintf("%.*s", maxDescriptionRunes, m.Message), Revision: m.failedRevision(),
		Files: r.filesOf(m), Template: r.templateDigest(m.entry, *m.spec.Downstream, m.labels), Sources: m.wanted.Release.PinnedSources(), Labels: m.labels,
	}
}

// failsReleaseUnwanted is failsRelease for a child whose target went before a plan saw it fail. Its checks cannot be run any more.
func (r *rollout) failsReleaseUnwanted(variant *v1alpha1.PackageVariant) bool {
	latest, health := r.history.latest(), HealthOf(variant)
	return ArrivalsOf(variant).Last().Release == latest.Number && health.Failing &&
		(health.Reason == v1alpha1.ReasonRolledBack || isFault(health.Reason) && r.paced() && latest.State != v1alpha2.ReleaseGood)
}

func (r *rollout) failureOfUnwanted(variant *v1alpha1.PackageVariant) failure {
	health := HealthOf(variant)
	return failure{
		Child: variant.Name, Downstream: destination(variant), Reason: health.Reason, Message: fmt.Sprintf("%.*s", maxDescriptionRunes, health.Message),
		Template: r.templateDigest(r.compiled.entries[0], destination(variant), nil), Sources: variant.Spec.Release.PinnedSources(),
	}
}

// apply has a member show the failure that is remembered against it. One whose rollback is waived must take the release again.
func (r *rollout) apply(f *failure) {
	m := r.byDestination[f.Downstream]
	if m == nil {
		return
	}
	switch m.failure = f; {
	case f.Waived && m.rolledBack():
		m.Report = Report{Name: m.Name}
	case !f.Waived && !m.Failing:
		m.fail(f.Reason, f.Message)
	}
}

func (r *rollout) judgeRelease(latest *release) {
	standing := slices.DeleteFunc(slices.Clone(latest.Failures), func(f failure) bool { return f.Waived })
	culprit := slices.IndexFunc(standing, func(f failure) bool { return f.Reason == v1alpha1.ReasonRolledBack })
	if culprit < 0 && len(standing) > r.allowedFailures() && latest.State != v1alpha2.ReleaseGood {
		culprit = 0
	}
	if culprit < 0 {
		if latest.RollingBack = false; latest.State == v1alpha2.ReleaseFailed {
			latest.State, latest.Message = v1alpha2.ReleaseRollingOut, ""
		}
		return
	}
	r.culprit = &standing[culprit]
	latest.State, latest.Message = v1alpha2.ReleaseFailed, describeFailure(r.culprit.Child, r.culprit.Reason)
	for _, m := range filter(r.members, (*member).rolledBack) {
		r.noteUndone(m)
	}
	// A release that this one replaced with the same files fails with it, so that its drafts are held too.
	for _, m := range filter(r.members, (*member).hasFiles) {
		if has := r.history.numbered(m.arrivals.Last().Release); has != nil && has.State == v1alpha2.ReleaseSuperseded && !r.proven(m) {
			has.State, has.Message = latest.State, latest.Message
		}
	}
	// A person who rolls back some children has not asked for the rest.
	own := slices.DeleteFunc(slices.Clone(standing), func(f failure) bool { return f.Inherited || f.Reason == v1alpha1.ReasonRolledBack })
	if r.rules.OnFailure == v1alpha2.OnFailureRollback && len(own) > r.allowedFailures() && !latest.NoRollback && r.history.lastGood() > 0 {
		latest.RollingBack = true
	}
}

// noteUndone fails every release that a child's rollback went back past, so that no new target gets one of them.
func (r *rollout) noteUndone(m *member) {
	for _, arrival := range m.arrivals {
		undone, to := r.history.numbered(arrival.Release), m.rollback().Revision
		if undone != nil && undone.State != v1alpha2.ReleaseFailed && to > 0 && arrival.From >= to && arrival.From < m.published().Revision {
			undone.State, undone.Message = v1alpha2.ReleaseFailed, describeFailure(m.Name, m.Reason)
		}
	}
}

// reportOf describes a failure, whose child may have gone.
func (r *rollout) reportOf(f failure) Report {
	if m := r.byDestination[f.Downstream]; m != nil {
		return m.Report
	}
	return Report{Name: f.Child, Updated: true, Health: Health{Failing: true, Stalled: true, Reason: f.Reason, Message: "it has left the set since: " + f.Message}}
}
