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
)

// Delete removes a revision and returns it. The package's branch head stays.
func (s *Store) Delete(ctx context.Context, namespace, name string) (*porch.PackageRevision, error) {
	var deleted *porch.PackageRevision
	err := s.modify(ctx, namespace, name, func(rev *revision) error {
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

// CollectGarbage does what Kubernetes does once an owner is gone: it destroys
// every revision that still names it, and returns their names.
func (s *Store) CollectGarbage(owner types.UID) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var destroyed []string
	for _, rev := range slices.SortedFunc(maps.Keys(s.dependents[owner]), byName) {
		if !s.protected(rev) {
			s.destroy(rev)
			destroyed = append(destroyed, rev.name)
		}
	}
	return destroyed
}

func (s *Store) protected(rev *revision) bool {
	return s.options.ProtectPublished && rev.lifecycle == porch.Published
}

func (s *Store) destroy(rev *revision) {
	s.announce(watch.Deleted, rev)
	s.setMetadata(rev, &metav1.ObjectMeta{})
	rev.repo.remove(rev)
}
