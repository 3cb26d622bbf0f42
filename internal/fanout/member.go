package fanout

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// member pairs a wanted child with the one that exists.
type member struct {
	*child
	Report
	existing *v1alpha1.PackageVariant
	arrivals Arrivals
	// wanted is the child's spec with the present data of its sources.
	wanted v1alpha1.PackageVariantSpec
	// moved is true for a new child whose target has a child with another destination.
	moved bool
	// hasUpstreamFiles is true for an outdated child whose upstream is known to have the wanted files.
	hasUpstreamFiles bool
	// checked is the outcome of the checks on what the child has published.
	checked outcome
	// failure is what the release remembers against the child, or nil.
	failure *failure
}

func pair(wanted *child, existing *v1alpha1.PackageVariant, names *namer, sources pinner) (m *member, err error) {
	m = &member{child: wanted, existing: existing, wanted: wanted.spec}
	pins := sources.pins(wanted.spec, existing, nil)
	if len(pins) > 0 {
		m.wanted.Release = &v1alpha1.ReleaseOrder{Sources: pins}
	}
	switch {
	case existing == nil:
		m.Name, err = names.assign(*wanted.spec.Downstream)
	case m.leaving():
		m.Report = Report{Name: existing.Name, Health: Health{Reason: "Deleting", Message: "it is created again once its deletion is complete"}}
	default:
		m.arrivals = ArrivalsOf(existing)
		m.wanted.Upstream = wanted.upstreamFor(existing, m.arrivals)
		m.Report = Report{Name: existing.Name, Updated: hasSpec(existing, m.wanted) && hasData(existing.Spec.Release, pins), Health: HealthOf(existing)}
		if m.rolledBack() && existing.Annotations[v1alpha1.ResumeAnnotation] == m.rollback().Name {
			m.Health = Health{} // It has yet to notice.
		}
	}
	return m, err
}

// leaving is true for a child that must finish its deletion before it can be created again.
func (m *member) leaving() bool { return m.existing != nil && m.existing.DeletionTimestamp != nil }

// outdated is true for a child that is there and lacks the change.
func (m *member) outdated() bool { return m.existing != nil && !m.leaving() && !m.Updated }

// hasFiles is true for a child that has the change, or lacks only what alters no file.
func (m *member) hasFiles() bool {
	if !m.outdated() {
		return m.Updated
	}
	has := m.existing.Spec
	if has.Release = m.wanted.Release; m.hasUpstreamFiles {
		has.Upstream = m.wanted.Upstream
	}
	return has.FilesDigest() == m.wanted.FilesDigest() && hasData(m.existing.Spec.Release, m.wanted.Release.PinnedSources())
}

func (m *member) rolledBack() bool { return m.Reason == v1alpha1.ReasonRolledBack }

func (m *member) rollback() *v1alpha1.Rollback {
	return cmp.Or(m.existing.Status.Rollback, &v1alpha1.Rollback{Name: "unknown"})
}

// published returns the package's highest revision, or a zero one.
func (m *member) published() *v1alpha1.PublishedRevision {
	if m.existing == nil || m.existing.Status.Published == nil {
		return &v1alpha1.PublishedRevision{}
	}
	return m.existing.Status.Published
}

// unobserved is true for a child whose status is not about its spec yet.
func (m *member) unobserved() bool {
	return m.existing != nil && m.Health == Health{} && m.existing.Status.ObservedGeneration != m.existing.Generation
}

// hasPublishedItsSpec is true even if the child has opened a draft for something else since.
func (m *member) hasPublishedItsSpec() bool {
	digest := m.published().SpecDigest
	return m.Published || digest != "" && !m.rolledBack() && m.existing.Status.ObservedGeneration == m.existing.Generation && digest == m.existing.Spec.Digest()
}

// shipped is true once the child has published the change.
func (m *member) shipped() bool { return m.Updated && m.hasPublishedItsSpec() }

// done is true for a child that a rollout need not wait for.
func (m *member) done() bool { return m.shipped() && !m.Failing && m.checked == passed }

// takesPlace is false for a child that stays suspended, because that one does not act on a change.
func (m *member) takesPlace() bool {
	return !m.spec.Suspend && (m.existing == nil || !SuspendedByPerson(m.existing))
}

// note adds the verdict of the checks to the child's report. A failure of its own says more.
func (m *member) note(v verdict) {
	switch m.checked = v.outcome; {
	case m.Failing:
	case v.outcome == failed:
		m.fail(v1alpha2.ReasonUnhealthy, v.why)
	case v.outcome != passed && m.Updated:
		m.Reason, m.Message = v1alpha2.ReasonAwaitingHealth, v.why
	}
}

func (m *member) fail(reason, message string) {
	m.Failing, m.Stalled, m.Reason, m.Message = true, true, reason, message
}

// hasSpec overlooks the set's pacing, and a suspension by a person.
func hasSpec(variant *v1alpha1.PackageVariant, want v1alpha1.PackageVariantSpec) bool {
	want.Suspend, want.Release = want.Suspend || SuspendedByPerson(variant), variant.Spec.Release
	return equality.Semantic.DeepEqual(&want, &variant.Spec)
}
