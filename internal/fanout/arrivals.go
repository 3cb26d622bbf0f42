package fanout

import (
	"encoding/json"
	"slices"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// Arrival says that a release has changed a child, and what the child had before.
type Arrival struct {
	Release int64 `json:"release"`
	// From is the number of the package's highest revision at the time, or 0.
	From int64 `json:"from,omitempty"`
	// Spec is the digest of the spec that the child left, if it may go back to that with no wave.
	Spec string `json:"spec,omitempty"`
	// Back is true if this arrival took the child back to such a spec.
	Back bool `json:"back,omitempty"`
	// Earlier is true for a new child that was given what its wave runs, ahead of the set's newest release.
	Earlier bool `json:"earlier,omitempty"`
	// Branch names the upstream branch for which the child is pinned to a commit.
	Branch string `json:"branch,omitempty"`
}

// Arrivals are those of one child, the newest first.
type Arrivals []Arrival

// ArrivalsOf reads a child's annotation. One that is missing or damaged says that no remembered release has changed the child.
func ArrivalsOf(variant *v1alpha1.PackageVariant) (arrivals Arrivals) {
	if json.Unmarshal([]byte(variant.Annotations[v1alpha2.ReleasesAnnotation]), &arrivals) != nil {
		return nil
	}
	return arrivals
}

// Last returns the newest arrival, or a zero one.
func (a Arrivals) Last() Arrival {
	if len(a) == 0 {
		return Arrival{}
	}
	return a[0]
}

// After returns the first arrival of a release later than one. Its From is what the child ran in that release.
func (a Arrivals) After(release int64) (_ Arrival, found bool) {
	for _, arrival := range slices.Backward(a) {
		if arrival.Release > release {
			return arrival, true
		}
	}
	return Arrival{}, false
}

// with adds an arrival. Of the others it keeps those of remembered releases, and the first after each such release.
func (a Arrivals) with(next Arrival, h *History) Arrivals {
	if a.Last().Release == next.Release {
		return a
	}
	kept := Arrivals{next}
	for _, arrival := range a {
		if h.numbered(arrival.Release) != nil || slices.ContainsFunc(h.Releases, func(r release) bool { first, _ := a.After(r.Number); return first == arrival }) {
			kept = append(kept, arrival)
		}
	}
	return kept
}

func (a Arrivals) annotation() string {
	encoded, _ := json.Marshal(a) // its types cannot fail to encode
	return string(encoded)
}
