package porchdouble

import "k8s.io/apimachinery/pkg/watch"

// LeaveHalfMade stores a draft with no files, owner or annotations,
// as Porch's database cache does when a create dies half-way.
func (s *Store) LeaveHalfMade(namespace, repository, pkg, workspace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repository(namespace, repository)
	draft := newRevision(repo, pkg, workspace)
	s.commit(draft, &content{})
	repo.add(draft)
	s.announce(watch.Added, draft)
}
