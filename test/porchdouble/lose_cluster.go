package porchdouble

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pkgvar/pkgvar/api/porch"
)

// LoseCluster leaves of a namespace only what git has, as if its repositories had been registered on a new cluster.
// It returns the drafts and proposals that are lost: those that the database cache keeps out of git.
func (s *Store) LoseCluster(namespace string) (lost []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.objects, func(name types.NamespacedName, _ *object) bool { return name.Namespace == namespace })
	for _, repo := range s.namespaces[namespace] {
		for _, rev := range repo.sorted() {
			s.setMetadata(rev, &metav1.ObjectMeta{})
			if repo.hidesPushes() && (rev.lifecycle == porch.Draft || rev.lifecycle == porch.Proposed) {
				repo.remove(rev)
				lost = append(lost, rev.name)
			}
		}
	}
	return lost
}
