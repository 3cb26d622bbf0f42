package porchdouble

import (
	"context"
	"time"
)

// SetDown makes every request fail with 503 and ends the watches of a Server, or undoes that.
func (s *Store) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
	for _, sub := range s.subscribers {
		if down && sub.disconnect != nil {
			sub.disconnect()
		}
	}
}

// SetUnreachable cuts a repository off from its git server, or undoes that. Meanwhile
// lists leave its revisions out, and every other request about it fails with 500.
func (s *Store) SetUnreachable(namespace, repository string, unreachable bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).unreachable = unreachable
}

// SetDelay makes each later request that names a repository take that much longer.
func (s *Store) SetDelay(namespace, repository string, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).delay = delay
}

// LoseOwners makes the next creates in a repository, that many, store no owner references,
// labels or annotations. It replaces an earlier count.
func (s *Store) LoseOwners(namespace, repository string, creates int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(namespace, repository).ownersToLose = creates
}

// MissEvents keeps the next events of a namespace, that many, from every watch and subscriber.
// It replaces an earlier count.
func (s *Store) MissEvents(namespace string, events int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eventsToMiss[namespace] = events
}

// OverlappingWrites counts the writes to a repository that began while another was under way.
func (s *Store) OverlappingWrites(namespace, repository string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repository(namespace, repository).overlaps
}

// wait serves a repository's delay, if it has one. The caller holds s.mu.
func (s *Store) wait(ctx context.Context, repo *repository) {
	if repo == nil || repo.delay == 0 {
		return
	}
	over := time.After(repo.delay)
	s.unlocked(func() {
		select {
		case <-over:
		case <-ctx.Done():
		}
	})
}

func (s *Store) isDown() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.down
}
