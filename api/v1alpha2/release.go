package v1alpha2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Release is what a set wanted written: its templates, its upstream and the data of its sources.
type Release struct {
	// Number counts the set's releases from 1.
	Number int64 `json:"number"`
	// State is RollingOut, Good, Failed, or Superseded for one that the next overtook.
	State ReleaseState `json:"state"`
	// StartedAt is when the set first wanted it.
	StartedAt metav1.Time `json:"startedAt"`
	// Upstream is the name of the upstream revision.
	Upstream string `json:"upstream,omitempty"`
	// Commit is the upstream's commit.
	Commit string `json:"commit,omitempty"`
	// ChangesFiles is false for a release that changes only such things as annotations and policies.
	ChangesFiles bool `json:"changesFiles,omitempty"`
	// Message says why it failed.
	Message string `json:"message,omitempty"`
}

// ReleaseState says what became of a release.
type ReleaseState string

// The states of a release.
const (
	ReleaseRollingOut ReleaseState = "RollingOut"
	ReleaseGood       ReleaseState = "Good"
	ReleaseFailed     ReleaseState = "Failed"
	ReleaseSuperseded ReleaseState = "Superseded"
)
