package porchdouble

import (
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// PushToBranch changes a published package on its branch alone, as a commit with no tag does. Nothing is announced.
// With no edit, only the head's commit moves, as when Porch finds that another package has changed.
func (s *Store) PushToBranch(namespace, repository, pkg string, edit func(krm.Files)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	head, err := s.findFiles(namespace, RevisionName(repository, pkg, s.repository(namespace, repository).branch))
	if err != nil {
		return err
	}
	repo, at := head.repo, head.content
	if head.pushed != "" {
		at = repo.history[gitPlace{pkg, head.pushed}]
	}
	files := at.files.Clone()
	if edit != nil {
		edit(files)
	}
	pushed, err := newContent(files)
	if err != nil {
		return err
	}
	moved := head
	if repo.hidesPushes() {
		moved = &revision{}
	}
	s.commit(moved, pushed)
	head.pushed, repo.history[gitPlace{pkg, moved.commit}] = moved.commit, pushed
	return nil
}
