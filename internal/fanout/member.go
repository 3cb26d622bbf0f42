package fanout

import (
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// member pairs a wanted child with the one that exists.
type member struct {
	*child
	Report
	existing *v1alpha1.PackageVariant
	// moved is true for a new child whose target has a child with another destination.
	moved bool
	// checked is the outcome of the checks on what the child has published.
	checked outcome
}

func pair(wanted *child, existing *v1alpha1.PackageVariant, names *namer) (m *member, err error) {
	m = &member{child: wanted, existing: existing}
	switch {
	case existing == nil:
		m.Name, err = names.assign(*wanted.spec.Downstream)
	case m.leaving():
		m.Report = Report{Name: existing.Name, Health: Health{Reason: "Deleting", Message: "it is created again once its deletion is complete"}}
	default:
		m.Report = Report{Name: existing.Name, Updated: wanted.hasSpec(existing), Health: HealthOf(existing)}
	}
	return m, err
}

// leaving is true for a child that must finish its deletion before it can be created again.
func (m *member) leaving() bool { return m.existing != nil && m.existing.DeletionTimestamp != nil }

// outdated is true for a child that is there and lacks the change.
func (m *member) outdated() bool { return m.existing != nil && !m.leaving() && !m.Updated }

func (m *member) rolledBack() bool { return m.Reason == v1alpha1.ReasonRolledBack }

// publishedSpec returns the digest of the spec that the child's published revision carries, or "".
func (m *member) publishedSpec() string {
	if m.existing == nil || m.existing.Status.Published == nil || m.rolledBack() {
		return ""
	}
	return m.existing.Status.Published.SpecDigest
}

func (m *member) hasPublishedWanted() bool { return m.digest != "" && m.publishedSpec() == m.digest }

// shipped is true once the child has published the change, even if it has opened a draft for something else since.
func (m *member) shipped() bool {
	return m.Updated && (m.Published || m.hasPublishedWanted() && m.existing.Status.ObservedGeneration == m.existing.Generation)
}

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
		m.Failing, m.Stalled, m.Reason, m.Message = true, true, v1alpha2.ReasonUnhealthy, v.why
	case v.outcome != passed && m.Updated:
		m.Reason, m.Message = v1alpha2.ReasonAwaitingHealth, v.why
	}
}

func (m *member) write() Write {
	return Write{Existing: m.existing, MetadataOnly: m.Updated, Name: m.Name, wanted: m.child, earlierSpecs: strings.Join(m.nextEarlierSpecs(), " ")}
}
