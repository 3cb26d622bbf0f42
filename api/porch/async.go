package porch

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Async is what only a revision on v1alpha2 has. There a request returns at once, and Porch's controller does the work later.
type Async struct {
	Content ContentState
	// Problem is why the content or the last change of lifecycle failed, in Porch's words.
	Problem string
	// Behind is true until Porch's controller has acted on the last change of the spec.
	Behind bool
	// GaveUp is true if it has left its work undone, and will not come back to it by itself.
	GaveUp bool
	// Unnumbered is true for a revision that is to be published, or may be, and shows no number or commit. It counts as Proposed.
	Unnumbered bool
	// Discovered is true if Porch made the object for a revision that existed already.
	Discovered bool
	// HeadOf is set on a branch head that Porch has yet to show or move. It names the revision that was published to it last.
	HeadOf string

	// Branch is that of the Repository.
	Branch string
	// ObjectVersion and ObjectOwners are the resourceVersion and the owner references as Kubernetes stores them.
	ObjectVersion string
	ObjectOwners  []metav1.OwnerReference
}

// ContentState is how far Porch has come with a revision's files.
type ContentState string

// The states of a revision's files.
const (
	Creating     ContentState = "Creating"
	CreateFailed ContentState = "CreateFailed"
	Rendering    ContentState = "Rendering"
	Rendered     ContentState = "Rendered"
	RenderFailed ContentState = "RenderFailed"
)

// RenderedCondition tells how the last render ended. Newer versions of kpt also write it into the Kptfile.
const RenderedCondition = "Rendered"

// RenderFinishedCondition is on the drafts of a v1alpha1 that renders a write after it has answered, with the option asyncRendering.
const RenderFinishedCondition = "RenderFinished"

// PushOnRenderFailureAnnotation has Porch store a write although its render fails, on a revision where it is "true".
const PushOnRenderFailureAnnotation = "porch.kpt.dev/push-on-render-failure"

// Content returns the state of the revision's files, on either API.
func (r *PackageRevision) Content() ContentState {
	if r.Status.Async != nil {
		return r.Status.Async.Content
	}
	state := Rendered
	for _, c := range r.Status.Conditions {
		switch {
		case c.Type == RenderFinishedCondition && c.Status != string(metav1.ConditionTrue):
			return Rendering
		case c.Type == RenderedCondition && c.Status == string(metav1.ConditionFalse):
			state = RenderFailed
		}
	}
	return state
}

// Busy reports whether Porch's controller has work left on the revision. It renders only a Draft.
func (r *PackageRevision) Busy() bool {
	async := r.Status.Async
	return r.Content() == Rendering && r.Spec.Lifecycle == Draft ||
		async != nil && (async.Behind || async.Unnumbered || r.DeletionTimestamp != nil || async.Content == Creating)
}

// Stuck reports whether Porch's controller has given up on a revision. After a restart it can do so on every one.
func (r *PackageRevision) Stuck() bool {
	async := r.Status.Async
	return async != nil && async.GaveUp && r.DeletionTimestamp == nil
}
