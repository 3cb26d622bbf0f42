package fanout

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Write is a child to apply.
type Write struct {
	// Existing is the child as it was observed, or nil for a new one.
	Existing *v1alpha1.PackageVariant
	// Name of the child.
	Name string

	wanted   child
	arrivals Arrivals
	// resumed names the rollback that the child is to end.
	resumed string
}

// Variant returns the object to apply.
func (w Write) Variant(set *v1alpha2.PackageVariantSet) *v1alpha1.PackageVariant {
	variant := w.wanted.variant(set, w.Name)
	if len(w.arrivals) > 0 {
		variant.Annotations[v1alpha2.ReleasesAnnotation] = w.arrivals.annotation()
	}
	if w.resumed != "" {
		variant.Annotations[v1alpha1.ResumeAnnotation] = w.resumed
	}
	return variant
}

// write gives the newest release to those admitted, and to the other new targets what their waves run. The rest keep their releases.
func (r *rollout) write(admitted []*member) {
	given := make(map[*member]bool, len(admitted))
	for _, m := range admitted {
		given[m] = true
	}
	earlier := &earlierReleases{rollout: r}
	for _, m := range r.members {
		switch {
		case given[m], m.leaving():
		case m.existing != nil:
			if w := r.keep(m); w != nil {
				r.plan.Upkeep = append(r.plan.Upkeep, *w)
			}
		case !m.moved:
			if w := earlier.create(m); w != nil {
				r.plan.Writes = append(r.plan.Writes, *w)
			}
		}
	}
	for _, m := range admitted {
		r.plan.Writes = append(r.plan.Writes, r.give(m))
	}
	if r.history.latest().State != v1alpha2.ReleaseGood {
		r.wakeAt(cmp.Or(r.windowCloses, r.windowOpens))
	}
}

func (m *member) newWrite(spec v1alpha1.PackageVariantSpec) Write {
	w := Write{Existing: m.existing, Name: m.Name, wanted: child{target: m.target, spec: spec}, arrivals: m.arrivals}
	if m.existing != nil && m.existing.Annotations[v1alpha1.ResumeAnnotation] == m.rollback().Name {
		w.resumed = m.rollback().Name
	}
	return w
}

// give writes the newest release to a member.
func (r *rollout) give(m *member) Write {
	w := m.newWrite(m.wanted)
	arrival := Arrival{Release: r.history.latest().Number, From: max(m.published().Revision, 0), Back: r.goesBack(m)}
	if m.existing != nil && !arrival.Back && (r.proven(m) || m.hasPublishedItsSpec() && !m.Failing) {
		arrival.Spec = m.existing.Spec.Digest()
	}
	if m.existing != nil && m.failure != nil && m.failure.Waived && m.failure.Reason == v1alpha1.ReasonRolledBack {
		w.resumed = m.rollback().Name
	}
	if r.branch != "" {
		r.pinBranch(&w.wanted.spec, &arrival, m, r.branch, r.history.latest().BranchCommit)
	}
	w.arrivals = m.arrivals.with(arrival, r.history)
	given := *m
	given.Report, given.arrivals = Report{Updated: true}, w.arrivals
	w.wanted.spec.Release = r.orderFor(&given, m.wanted.Release.PinnedSources())
	return w
}

// pinBranch gives a child that has yet to take a branch the commit that the others took, since the head may have moved untested.
func (r *rollout) pinBranch(spec *v1alpha1.PackageVariantSpec, arrival *Arrival, m *member, branch, remembered string) {
	commit := cmp.Or(r.commitOf(branch, m.wave), remembered)
	switch isHead := branch == r.resolved.Name && commit == r.resolved.Commit(); {
	case spec.Upstream.Commit != "":
		arrival.Branch = branch
	case commit != "" && !isHead && m.branchCommit(branch) == "":
		arrival.Branch, spec.Upstream = branch, &v1alpha1.Upstream{Repo: spec.Upstream.Repo, Package: spec.Upstream.Package, Commit: commit}
	}
}

// keep returns the write, if any, that brings the metadata and the pacing of a child up to date.
func (r *rollout) keep(m *member) *Write {
	spec := m.existing.Spec
	spec.Suspend = spec.Suspend && !SuspendedByPerson(m.existing)
	if m.Updated {
		spec = m.wanted
	}
	spec.Release = r.orderFor(m, r.sources.pins(spec, m.existing, m.existing.Spec.Release))
	if equality.Semantic.DeepEqual(spec.Release, m.existing.Spec.Release) && (!m.Updated || m.hasMetadata(r.set, m.existing)) {
		return nil
	}
	return new(m.newWrite(spec))
}

// orderFor returns a child's spec.release, or nil if there is nothing to say.
func (r *rollout) orderFor(m *member, sources []v1alpha1.PinnedSource) *v1alpha1.ReleaseOrder {
	order, latest := v1alpha1.ReleaseOrder{Sources: sources}, r.history.latest()
	own := m.arrivals.Last()
	if m.Updated {
		own.Release = latest.Number
	}
	// A child on which the release has failed must be able to recover.
	mayRecover := m.failure != nil && !m.failure.Waived && (!latest.RollingBack || r.filesOf(m) != m.failure.Files)
	// Later releases that alter no file can push the failed one out of the history.
	forgotten := r.history.numbered(own.Release) == nil && m.existing != nil && m.existing.Spec.Release != nil && m.existing.Spec.Release.Hold != ""
	if (r.history.hasFailed(own.Release) || forgotten) && !r.proven(m) && !own.Back && !mayRecover {
		order.Hold = fmt.Sprintf("release %d of the set %s has failed", own.Release, r.set.Name)
		if since, found := m.arrivals.After(r.history.lastGood()); found && latest.RollingBack {
			order.RollBackTo = since.From
		}
	}
	if len(r.compiled.windows) > 0 && !r.proven(m) && !own.Back && !own.Earlier {
		order.PublishBefore = r.publishBefore(m)
	}
	if equality.Semantic.DeepEqual(order, v1alpha1.ReleaseOrder{}) {
		return nil
	}
	return &order
}

// publishBefore changes only for a child that has something to publish, so that a window's opening does not rewrite them all.
func (r *rollout) publishBefore(m *member) *metav1.Time {
	var had *metav1.Time
	if m.existing != nil && m.existing.Spec.Release != nil {
		had = m.existing.Spec.Release.PublishBefore
	}
	switch {
	case m.Published:
		return had
	case !r.windowCloses.IsZero():
		return &metav1.Time{Time: r.windowCloses}
	case had != nil && !had.After(r.now):
		return had
	}
	return &metav1.Time{Time: r.now.Truncate(time.Second)}
}
