package fanout

import (
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// maxEarlierSpecs allows for a bad change and one try to mend it.
// Going back further is a change like any other, and takes the waves.
const maxEarlierSpecs = 2

func (m *member) earlierSpecs() []string {
	if m.existing == nil {
		return nil
	}
	return strings.Fields(m.existing.Annotations[v1alpha2.EarlierSpecsAnnotation])
}

// withdraws is true when the set wants what the child has published, so that only a draft has to go.
func (m *member) withdraws() bool { return m.outdated() && m.hasPublishedWanted() }

// reverts is true when the set wants a spec that the child has had before. That needs no wave.
func (m *member) reverts() bool {
	return m.withdraws() || m.outdated() && slices.Contains(m.earlierSpecs(), m.digest)
}

// nextEarlierSpecs returns the specs that the child can go back to after it is written, oldest first.
// One that was reverted, or that failed a check, is not among them, so that it takes the waves if it comes again.
func (m *member) nextEarlierSpecs() []string {
	if m.digest == "" {
		return nil // the set has no rollout
	}
	earlier, published := m.earlierSpecs(), m.publishedSpec()
	if i := slices.Index(earlier, m.digest); i >= 0 {
		return earlier[:i+1]
	}
	if m.Updated || published == "" || m.withdraws() || m.checked == failed || slices.Contains(earlier, published) {
		return earlier
	}
	earlier = append(earlier, published)
	return earlier[max(len(earlier)-maxEarlierSpecs, 0):]
}
