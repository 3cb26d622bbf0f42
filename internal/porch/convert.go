package porch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
)

const (
	readyCondition = "Ready"
	// reasonPending is that of Ready between a revision's creation and its first render.
	reasonPending = "Pending"
)

// revisionOf shows a v1alpha2 object as the one kind of revision that callers know.
// Its resourceVersion changes with the spec and the files, and not with each word of Porch's status.
func revisionOf(object *porchapi.RevisionObject, repository *porchapi.Repository) *porchapi.PackageRevision {
	object = object.DeepCopy()
	spec, status := object.Spec, object.Status
	r := &porchapi.PackageRevision{
		ObjectMeta: object.ObjectMeta,
		Spec: porchapi.RevisionSpec{
			Repository: spec.Repository, PackageName: spec.PackageName, WorkspaceName: spec.WorkspaceName, Revision: status.Revision,
			Lifecycle: spec.Lifecycle, Tasks: tasksOf(spec.Source), ReadinessGates: spec.ReadinessGates, PackageMetadata: metadataOf(object),
		},
		Status: porchapi.RevisionStatus{
			UpstreamLock: status.UpstreamLock, SelfLock: status.SelfLock, PublishedAt: status.PublishedAt,
			Conditions: status.PackageConditions, Async: asyncOf(object),
		},
	}
	async := r.Status.Async
	if async.Branch = porchapi.DefaultBranch; repository != nil && repository.Spec.Git != nil {
		async.Branch, r.Status.Deployment = cmp.Or(repository.Spec.Git.Branch, porchapi.DefaultBranch), repository.Spec.Deployment
	}
	// Porch fills in an object that it discovers in several writes, of which the first may have no lifecycle.
	if async.Unnumbered = spec.Lifecycle == "" || plan.IsPublished(r) && (status.Revision == 0 || status.SelfLock == nil); async.Unnumbered {
		r.Spec.Lifecycle = porchapi.Proposed
	}
	r.ManagedFields, r.OwnerReferences = nil, shownOwners(object.OwnerReferences)
	r.ResourceVersion = fmt.Sprintf("%s/%d/%s/%s/%s", object.UID, object.Generation, object.Annotations[porchapi.RenderRequestAnnotation], async.Content, r.Commit())
	return r
}

func asyncOf(object *porchapi.RevisionObject) *porchapi.Async {
	async := &porchapi.Async{Discovered: object.Spec.Source == nil, ObjectVersion: object.ResourceVersion, ObjectOwners: object.OwnerReferences}
	async.Content, async.Problem = contentOf(object)
	ready := meta.FindStatusCondition(object.Status.Conditions, readyCondition)
	switch {
	case ready == nil || ready.ObservedGeneration != object.Generation:
		async.Behind = true
	case ready.Status == metav1.ConditionTrue:
		// Under load Porch can forget that it made a draft's files, and would make them anew over the next write.
		async.GaveUp = async.Content == porchapi.Creating && object.Spec.Lifecycle == porchapi.Draft &&
			object.Annotations[porchapi.RenderRequestAnnotation] == object.Status.RenderedRequest
	case async.Content != porchapi.Rendered && (object.Spec.Lifecycle == porchapi.Draft || object.Spec.Lifecycle == porchapi.Proposed):
	case ready.Reason == reasonPending:
		async.Behind = true
	default:
		// A write makes Porch look at a Draft again, so only another stage has to be waited for.
		async.Behind, async.Problem = object.Spec.Lifecycle != porchapi.Draft, kptfile.HideCredentials(ready.Message)
		async.GaveUp = async.Behind
	}
	return async
}

func contentOf(object *porchapi.RevisionObject) (state porchapi.ContentState, problem string) {
	status, request := object.Status, object.Annotations[porchapi.RenderRequestAnnotation]
	rendered := meta.FindStatusCondition(status.Conditions, porchapi.RenderedCondition)
	failed := rendered != nil && rendered.Status == metav1.ConditionFalse
	switch made := object.Spec.Source == nil || status.CreationSource != ""; {
	case !made && failed:
		return porchapi.CreateFailed, kptfile.HideCredentials(rendered.Message)
	case !made:
		return porchapi.Creating, ""
	case request != "" && request != status.RenderedRequest:
		return porchapi.Rendering, ""
	case failed:
		return porchapi.RenderFailed, kptfile.HideCredentials(rendered.Message)
	case rendered == nil && object.Spec.Source != nil, rendered != nil && rendered.Status != metav1.ConditionTrue:
		return porchapi.Rendering, ""
	}
	return porchapi.Rendered, ""
}

// metadataOf adds the markers that the object has as annotations. Porch shows the Kptfile's only
// after a render that succeeded, and can drop them again.
func metadataOf(object *porchapi.RevisionObject) *porchapi.PackageMetadata {
	metadata := cmp.Or(object.Spec.PackageMetadata, &porchapi.PackageMetadata{})
	for _, key := range []string{v1alpha1.MarkerAnnotation, v1alpha1.RebasedAnnotation} {
		if value := object.Annotations[key]; value != "" && !slices.Contains(strings.Split(metadata.Annotations[key], "/"), object.Name) {
			if metadata.Annotations == nil {
				metadata.Annotations = map[string]string{}
			}
			metadata.Annotations[key] = value
		}
	}
	return metadata
}

func tasksOf(source *porchapi.ObjectSource) []porchapi.Task {
	switch {
	case source == nil:
		return nil
	case source.CloneFrom != nil:
		return []porchapi.Task{{Type: porchapi.TaskClone, Clone: &porchapi.CloneTask{Upstream: *source.CloneFrom}}}
	case source.CopyFrom != nil:
		return []porchapi.Task{{Type: porchapi.TaskEdit, Edit: &porchapi.EditTask{Source: source.CopyFrom}}}
	case source.Upgrade != nil:
		return []porchapi.Task{{Type: porchapi.TaskUpgrade, Upgrade: &porchapi.UpgradeTask{Local: source.Upgrade.CurrentPackage}}}
	}
	return []porchapi.Task{{Type: porchapi.TaskInit, Init: source.Init}}
}

// newObject returns the object that makes a draft. The marker becomes an annotation of the object:
// some versions of Porch never put spec.packageMetadata in the Kptfile, and others do so in a write that races with ours.
func newObject(draft *porchapi.PackageRevision, repository *porchapi.Repository) *porchapi.RevisionObject {
	draft = draft.DeepCopy()
	spec := draft.Spec
	object := &porchapi.RevisionObject{ObjectMeta: draft.ObjectMeta, Spec: porchapi.ObjectSpec{
		Repository: spec.Repository, PackageName: spec.PackageName, WorkspaceName: spec.WorkspaceName, Lifecycle: porchapi.Draft,
		Source: &porchapi.ObjectSource{Init: &porchapi.InitTask{}}, ReadinessGates: spec.ReadinessGates,
	}}
	object.Name, object.OwnerReferences = plan.RevisionName(spec.Repository, spec.PackageName, spec.WorkspaceName), storedOwners(draft.OwnerReferences, ownersAtCreation(draft, repository))
	for _, task := range spec.Tasks {
		switch {
		case task.Clone != nil:
			object.Spec.Source = &porchapi.ObjectSource{CloneFrom: &task.Clone.Upstream}
		case task.Edit != nil:
			object.Spec.Source = &porchapi.ObjectSource{CopyFrom: task.Edit.Source}
		case task.Init != nil:
			object.Spec.Source.Init = task.Init
		}
	}
	if metadata := spec.PackageMetadata; metadata != nil {
		maps.DeleteFunc(metadata.Annotations, func(key, value string) bool {
			isMarker := key == v1alpha1.MarkerAnnotation || key == v1alpha1.RebasedAnnotation
			if isMarker {
				metav1.SetMetaDataAnnotation(&object.ObjectMeta, key, value)
			}
			return isMarker
		})
		if len(metadata.Labels)+len(metadata.Annotations) > 0 {
			object.Spec.PackageMetadata = metadata
		}
	}
	return object
}

func isRepository(owner metav1.OwnerReference) bool {
	return owner.Kind == "Repository" && strings.HasPrefix(owner.APIVersion, v1alpha1.GroupVersion.Group+"/")
}

// ownersAtCreation names the Repository before Porch does, where Porch's reference would block its deletion for good.
func ownersAtCreation(draft *porchapi.PackageRevision, repository *porchapi.Repository) []metav1.OwnerReference {
	if !plan.Anchored(draft) || repository == nil || repository.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Repository", Name: repository.Name, UID: repository.UID, Controller: new(true)}}
}

func blocksRepository(owner metav1.OwnerReference) bool {
	return isRepository(owner) && owner.BlockOwnerDeletion != nil && *owner.BlockOwnerDeletion
}

// shownOwners leaves out the Repository, and makes a variant the controller as it is on v1alpha1.
// An anchor beside a reference that blocks the Repository's deletion is left out too, so that the variant sets both again.
func shownOwners(stored []metav1.OwnerReference) []metav1.OwnerReference {
	var shown []metav1.OwnerReference
	for _, owner := range stored {
		if owner.Kind == v1alpha1.Kind {
			owner.Controller = new(true)
		}
		if !isRepository(owner) && (!plan.IsAnchor(owner) || !slices.ContainsFunc(stored, blocksRepository)) {
			shown = append(shown, owner)
		}
	}
	return shown
}

// storedOwners undoes shownOwners. An object can have one controller, and Porch may need that to be the Repository.
// The garbage collector never comes to an anchored object, so a foreground deletion of the Repository must not wait for one.
func storedOwners(shown, before []metav1.OwnerReference) []metav1.OwnerReference {
	var stored []metav1.OwnerReference
	for _, owner := range shown {
		if owner.Kind == v1alpha1.Kind {
			owner.Controller = nil
		}
		stored = append(stored, owner)
	}
	for _, owner := range before {
		if slices.ContainsFunc(shown, plan.IsAnchor) {
			owner.BlockOwnerDeletion = nil
		}
		if isRepository(owner) {
			stored = append(stored, owner)
		}
	}
	return stored
}
