package porchdouble

import (
	"context"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// Delete removes a revision and returns it. The package's branch head stays.
func (s *Store) Delete(ctx context.Context, namespace, name string) (*porch.PackageRevision, error) {
	var deleted *porch.PackageRevision
	err := s.modify(ctx, namespace, name, s.find, func(rev *revision) error {
		if s.protected(rev) {
			return apierrors.NewForbidden(groupResource(revisionsResource), name,
				errors.New("failed to delete package revision: published PackageRevisions must be proposed for deletion"))
		}
		deleted = rev.object()
		s.destroy(rev)
		return nil
	})
	return deleted, err
}

// CollectGarbage does what Kubernetes does once an owner is gone, or is deleted in the foreground:
// it destroys every revision that still names it, and returns their names. It spares one with
// an owner of a kind that it cannot look up, which here is any but PackageVariant.
func (s *Store) CollectGarbage(owner types.UID) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var destroyed []string
	for _, rev := range slices.SortedFunc(maps.Keys(s.dependents[owner]), byName) {
		unknown := slices.ContainsFunc(rev.owners, func(other metav1.OwnerReference) bool { return other.UID != owner && other.Kind != v1alpha1.Kind })
		// v1alpha1 keeps the owners of a migrated repository's revisions, but neither shows nor deletes those.
		if !unknown && !s.protected(rev) && !rev.repo.migrated {
			s.destroy(rev)
			destroyed = append(destroyed, rev.name)
		}
	}
	return append(destroyed, s.collectObjects("", func(gone metav1.OwnerReference) bool { return gone.UID == owner })...)
}

// collectObjects is CollectGarbage for v1alpha2, where an object that has another owner only loses the one that is gone.
func (s *Store) collectObjects(namespace string, isGone func(metav1.OwnerReference) bool) (deleted []string) {
	unknown := func(owner metav1.OwnerReference) bool {
		return owner.Kind != v1alpha1.Kind && owner.Kind != repositoryKind
	}
	for _, o := range s.sortedObjects() {
		others := slices.DeleteFunc(slices.Clone(o.OwnerReferences), isGone)
		switch {
		case namespace != "" && o.Namespace != namespace, len(others) == len(o.OwnerReferences), slices.ContainsFunc(others, unknown):
		case len(others) > 0:
			s.change(o, func() { o.OwnerReferences = others })
		case s.deleteObject(o) == nil:
			deleted = append(deleted, o.Name)
		}
	}
	return deleted
}

// Terminate does what the deletion of a namespace does to the objects in which Porch keeps metadata:
// every revision becomes terminating, with no event, until its repository is unregistered.
func (s *Store) Terminate(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, repo := range s.namespaces[namespace] {
		for _, rev := range repo.revisions {
			if repo.registered {
				rev.terminating = new(metav1.Now().Rfc3339Copy())
			}
		}
	}
}

func (s *Store) protected(rev *revision) bool {
	return s.options.ProtectPublished && rev.lifecycle == porch.Published
}

func (s *Store) destroy(rev *revision) {
	s.announce(watch.Deleted, rev)
	s.setMetadata(rev, &metav1.ObjectMeta{})
	rev.repo.remove(rev)
}
