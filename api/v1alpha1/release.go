package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ReleaseOrder is how a set paces its child. Only a set writes it, and a variant that has no set ignores it.
type ReleaseOrder struct {
	// Sources fix the data of the objects that the child reads, until its wave takes newer data.
	Sources []PinnedSource `json:"sources,omitempty"`
	// Hold says why the child may have no draft that could be published.
	Hold string `json:"hold,omitempty"`
	// RollBackTo is the number of the package's revision whose release the controller publishes again.
	RollBackTo int64 `json:"rollBackTo,omitempty"`
	// PublishBefore is when the set's window closes. The controller publishes nothing later.
	PublishBefore *metav1.Time `json:"publishBefore,omitempty"`
}

// PinnedSource is the data that an object had in a release.
type PinnedSource struct {
	ObjectReference `json:",inline"`

	// Digest identifies the data. It is empty if the object was absent.
	Digest string `json:"digest,omitempty"`
}

// PinnedSources returns the sources of an order, which may be nil.
func (o *ReleaseOrder) PinnedSources() []PinnedSource {
	if o == nil {
		return nil
	}
	return o.Sources
}

// Pinned returns the digest that an order, which may be nil, fixes for an object.
func (o *ReleaseOrder) Pinned(ref ObjectReference) (digest string, found bool) {
	for _, source := range o.PinnedSources() {
		if source.ObjectReference == ref {
			return source.Digest, true
		}
	}
	return "", false
}
