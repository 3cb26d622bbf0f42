package porchdouble

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

// object is a v1alpha2 PackageRevision as kube-apiserver stores it, and what Porch's controller knows of it.
type object struct {
	porch.RevisionObject

	// woken is true while the controller has the object in its queue.
	woken bool
	// mirrorsGates is true while the controller is the field manager of spec.readinessGates.
	mirrorsGates bool
}

// ObjectEvent is a change on the watch of v1alpha2.
type ObjectEvent struct {
	Type   watch.EventType       `json:"type"`
	Object *porch.RevisionObject `json:"object"`
}

// GetObject returns a v1alpha2 object.
func (s *Store) GetObject(_ context.Context, namespace, name string) (*porch.RevisionObject, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, err := s.findObject(namespace, name)
	if err != nil {
		return nil, err
	}
	return o.DeepCopy(), nil
}

func (s *Store) findObject(namespace, name string) (*object, error) {
	if o := s.objects[types.NamespacedName{Namespace: namespace, Name: name}]; o != nil {
		return o, nil
	}
	return nil, errNoRevision(name)
}

// ListObjects returns the v1alpha2 objects of the filter's namespace, repository and package, which match exactly.
func (s *Store) ListObjects(filter Filter) []porch.RevisionObject {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listObjects(filter)
}

func (s *Store) listObjects(filter Filter) []porch.RevisionObject {
	found := []porch.RevisionObject{}
	for _, o := range s.sortedObjects() {
		if cmp.Or(filter.Namespace, o.Namespace) == o.Namespace && cmp.Or(filter.Repository, o.Spec.Repository) == o.Spec.Repository &&
			cmp.Or(filter.Package, o.Spec.PackageName) == o.Spec.PackageName {
			found = append(found, *o.DeepCopy())
		}
	}
	return found
}

func (s *Store) sortedObjects() []*object {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// CreateObject stores a v1alpha2 object. The controller makes its files later.
func (s *Store) CreateObject(_ context.Context, sent *porch.RevisionObject) (*porch.RevisionObject, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.findObject(sent.Namespace, sent.Name); err == nil {
		return nil, apierrors.NewAlreadyExists(groupResource(revisionsResource), sent.Name)
	}
	if err := s.admit(nil, sent); err != nil {
		return nil, err
	}
	return s.addObject(sent).DeepCopy(), nil
}

func (s *Store) addObject(sent *porch.RevisionObject) *object {
	o := &object{RevisionObject: *sent.DeepCopy()}
	s.versions++
	o.TypeMeta = metav1.TypeMeta{APIVersion: porch.ObjectGroupVersion.String(), Kind: revisionKind}
	o.UID, o.ResourceVersion, o.Generation = types.UID(fmt.Sprint("object-", s.versions)), strconv.Itoa(s.versions), 1
	o.CreationTimestamp, o.Status = metav1.Now().Rfc3339Copy(), porch.ObjectStatus{}
	s.objects[types.NamespacedName{Namespace: o.Namespace, Name: o.Name}] = o
	s.wake(o)
	s.announceObject(watch.Added, o)
	return o
}

// PatchObject applies a JSON patch or a merge patch to a v1alpha2 object.
func (s *Store) PatchObject(_ context.Context, namespace, name string, patch []byte) (*porch.RevisionObject, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, err := s.findObject(namespace, name)
	if err != nil {
		return nil, err
	}
	sent, err := patchWith[porch.RevisionObject](patch)(&o.RevisionObject)
	if err == nil {
		err = s.admit(&o.RevisionObject, sent)
	}
	if err != nil {
		return nil, err
	}
	o.mirrorsGates = o.mirrorsGates && slices.Equal(o.Spec.ReadinessGates, sent.Spec.ReadinessGates)
	s.change(o, func() {
		o.Labels, o.Annotations, o.OwnerReferences, o.Spec = sent.Labels, sent.Annotations, sent.OwnerReferences, sent.Spec
	})
	return o.DeepCopy(), nil
}

// DeleteObject deletes a v1alpha2 object. One with Porch's finalizer stays until the controller has removed its revision.
func (s *Store) DeleteObject(_ context.Context, namespace, name, resourceVersion string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, err := s.findObject(namespace, name)
	if err != nil {
		return err
	}
	if cmp.Or(resourceVersion, o.ResourceVersion) != o.ResourceVersion {
		return apierrors.NewConflict(groupResource(revisionsResource), name, fmt.Errorf("the resourceVersion is %s", o.ResourceVersion))
	}
	return s.deleteObject(o)
}

func (s *Store) deleteObject(o *object) error {
	switch err := s.admit(&o.RevisionObject, nil); {
	case err != nil:
		return err
	case len(o.Finalizers) == 0:
		s.removeObject(o)
	case o.DeletionTimestamp == nil:
		s.change(o, func() { o.DeletionTimestamp, o.Generation = new(metav1.Now().Rfc3339Copy()), o.Generation+1 })
	}
	return nil
}

func (s *Store) removeObject(o *object) {
	delete(s.objects, types.NamespacedName{Namespace: o.Namespace, Name: o.Name})
	s.announceObject(watch.Deleted, o)
}

// change edits an object. Only a new generation or render request wakes the controller.
func (s *Store) change(o *object, edit func()) {
	before := o.DeepCopy()
	edit()
	if equality.Semantic.DeepEqual(before, &o.RevisionObject) {
		return
	}
	if !equality.Semantic.DeepEqual(before.Spec, o.Spec) {
		o.Generation++
	}
	if before.Generation != o.Generation || before.Annotations[porch.RenderRequestAnnotation] != o.Annotations[porch.RenderRequestAnnotation] {
		s.wake(o)
	}
	s.versions++
	o.ResourceVersion = strconv.Itoa(s.versions)
	s.announceObject(watch.Modified, o)
}

// admit is Kubernetes' validation and, from August, Porch's webhook. old is nil for a create, and sent for a delete.
func (s *Store) admit(old, sent *porch.RevisionObject) error {
	if sent != nil && len(controllersOf(sent.OwnerReferences)) > 1 {
		return errInvalid(sent.Name, field.Invalid(field.NewPath("metadata", "ownerReferences"), "", "Only one reference can have Controller set to true"))
	}
	if s.options.Version < August2026 {
		return nil
	}
	subject := cmp.Or(old, sent)
	if why := s.refusal(s.repository(subject.Namespace, subject.Spec.Repository), old, sent); why != "" {
		return apierrors.NewForbidden(groupResource(revisionsResource), subject.Name, fmt.Errorf("admission webhook denied the request: %s", why))
	}
	return nil
}

var lifecycleMoves = map[porch.Lifecycle][]porch.Lifecycle{
	porch.Draft:            {porch.Proposed},
	porch.Proposed:         {porch.Draft, porch.Published},
	porch.Published:        {porch.DeletionProposed},
	porch.DeletionProposed: {porch.Published},
}

func (s *Store) refusal(repo *repository, old, sent *porch.RevisionObject) string {
	switch {
	case old == nil && (!repo.registered || !repo.migrated):
		return "the repository is not enabled for v1alpha2"
	case old == nil:
	case sent == nil && old.Spec.Lifecycle == porch.Published && repo.registered:
		return "cannot delete Published package directly"
	case sent == nil:
		for _, other := range s.objects {
			if source := other.Spec.Source; other.Namespace == old.Namespace && source != nil &&
				(source.CopyFrom != nil && source.CopyFrom.Name == old.Name || source.CloneFrom != nil && source.CloneFrom.Ref != nil && source.CloneFrom.Ref.Name == old.Name) {
				return "PackageRevision referenced by: " + other.Name
			}
		}
	case old.Spec.Lifecycle == sent.Spec.Lifecycle:
	case !slices.Contains(lifecycleMoves[old.Spec.Lifecycle], sent.Spec.Lifecycle):
		return "invalid transition"
	case sent.Spec.Lifecycle != porch.Draft && old.Annotations[porch.RenderRequestAnnotation] != old.Status.RenderedRequest:
		return "cannot change lifecycle until content is rendered"
	}
	return ""
}

func controllersOf(owners []metav1.OwnerReference) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(owners), func(owner metav1.OwnerReference) bool { return owner.Controller == nil || !*owner.Controller })
}

// SubscribeToObjects is Subscribe for v1alpha2.
func (s *Store) SubscribeToObjects(receive func(ObjectEvent)) (cancel func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subscribe(&subscriber{receiveObject: receive})
}

func (s *Store) announceObject(change watch.EventType, o *object) {
	for _, sub := range s.subscribers {
		if sub.receiveObject != nil && cmp.Or(sub.namespace, o.Namespace) == o.Namespace {
			sub.receiveObject(ObjectEvent{change, o.DeepCopy()})
		}
	}
}
