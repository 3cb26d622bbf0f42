package fanout

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

const maxReleases = 10

// History is what a set must remember because its children do not show it. It is stored as JSON, apart from the set's status.
type History struct {
	// Releases are the last few, the newest first.
	Releases []release `json:"releases,omitempty"`
	// Passed identify the published revisions whose last verdict was to pass, in order.
	Passed []string `json:"passed,omitempty"`
	// Resumed is the last value of the set's resume annotation that was acted on.
	Resumed string `json:"resumed,omitempty"`
}

// release is a v1alpha2.Release, and what it takes to give it to a new target or to go on with it.
type release struct {
	v1alpha2.Release

	// Digest identifies the upstream and the templates, and Templates is their snapshot.
	Digest    string `json:"digest"`
	Templates string `json:"templates"`
	// Taken is what the children take from the upstream.
	Taken takenUpstream `json:"taken,omitzero"`
	// Sources are those that a new target may share with others.
	Sources []v1alpha1.PinnedSource `json:"sources,omitempty"`
	// BranchCommit is where the children took an upstream branch.
	BranchCommit string `json:"branchCommit,omitempty"`
	// Waves is how many waves it has passed. Delivered counts the children that it changes, once none is left to be given it.
	Waves     int `json:"waves,omitempty"`
	Delivered int `json:"delivered,omitempty"`

	Failures []failure `json:"failures,omitempty"`
	// RollingBack is true once the set has ordered a rollback. NoRollback rules that out.
	RollingBack bool `json:"rollingBack,omitempty"`
	NoRollback  bool `json:"noRollback,omitempty"`
}

// Summary returns the value of status.releases.
func (h *History) Summary() (releases []v1alpha2.Release) {
	for _, r := range h.Releases {
		releases = append(releases, r.Release)
	}
	return releases
}

// LatestTemplates returns the digest of the newest release's snapshot, or "".
func (h *History) LatestTemplates() string {
	if len(h.Releases) == 0 {
		return ""
	}
	return h.Releases[0].Templates
}

func (h *History) clone() *History {
	if h == nil {
		return &History{}
	}
	cloned := *h
	cloned.Releases = slices.Clone(h.Releases)
	for i := range cloned.Releases {
		cloned.Releases[i].Failures = slices.Clone(h.Releases[i].Failures)
	}
	return &cloned
}

func (h *History) latest() *release { return &h.Releases[0] }

// numbered returns nil for a release that is forgotten.
func (h *History) numbered(number int64) *release {
	if i := slices.IndexFunc(h.Releases, func(r release) bool { return r.Number == number }); i >= 0 {
		return &h.Releases[i]
	}
	return nil
}

func (h *History) hasFailed(number int64) bool {
	found := h.numbered(number)
	return found != nil && found.State == v1alpha2.ReleaseFailed
}

// lastGood returns the number of the newest good release, or 0.
func (h *History) lastGood() int64 {
	if i := slices.IndexFunc(h.Releases, func(r release) bool { return r.State == v1alpha2.ReleaseGood }); i >= 0 {
		return h.Releases[i].Number
	}
	return 0
}

// begin adds a release. The earlier ones keep their first failures, and the last good one is never forgotten, however many fail after it.
func (h *History) begin(next release, after int64, now time.Time) {
	next.Number, next.State, next.StartedAt = after+1, v1alpha2.ReleaseRollingOut, metav1.NewTime(now).Rfc3339Copy()
	for i := range h.Releases {
		h.Releases[i].Failures = h.Releases[i].Failures[:min(len(h.Releases[i].Failures), maxDescribed)]
	}
	h.Releases = slices.Insert(h.Releases, 0, next)
	if len(h.Releases) > maxReleases {
		// A rollback needs the last release that changed files and the good one before it, however many alter none.
		wayBack, _ := LastGood(h.Summary())
		lastChange := slices.IndexFunc(h.Releases, func(r release) bool { return r.ChangesFiles })
		oldest := maxReleases
		for oldest == lastChange || h.Releases[oldest].Number == h.lastGood() || h.Releases[oldest].Number == wayBack.Number {
			oldest--
		}
		h.Releases = slices.Delete(h.Releases, oldest, oldest+1)
	}
}

// LastGood returns the release that a rollback of a set goes to: the newest good one from before the last that changed files.
func LastGood(releases []v1alpha2.Release) (_ v1alpha2.Release, found bool) {
	changed := slices.IndexFunc(releases, func(r v1alpha2.Release) bool { return r.ChangesFiles })
	for _, r := range releases[changed+1:] {
		if r.State == v1alpha2.ReleaseGood && changed >= 0 {
			return r, true
		}
	}
	return v1alpha2.Release{}, false
}
