package porchdouble

import (
	"slices"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/pkgvar/pkgvar/api/porch"
)

// Event is a change that Porch announces on its watch. A file write is Added although
// the revision exists, and the branch head's appearance and movement have no event.
type Event struct {
	Type     watch.EventType
	Revision *porch.PackageRevision
}

type subscriber struct {
	namespace string
	// One of the two is set.
	receive       func(Event)
	receiveObject func(ObjectEvent)
	// disconnect, if set, is called when Porch goes down.
	disconnect func()
}

// Subscribe calls receive for every later event, in order, until cancel is called.
// The Store is locked meanwhile, so receive must neither block nor call it.
func (s *Store) Subscribe(receive func(Event)) (cancel func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subscribe(&subscriber{receive: receive})
}

// watch is Subscribe with the present state first. Porch starts every watch so, whatever
// its resourceVersion, which is why a resumed one misses deletions.
func (s *Store) watch(sub *subscriber) (present []porch.PackageRevision, cancel func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, nil, errDown()
	}
	return s.list(Filter{Namespace: sub.namespace}), s.subscribe(sub), nil
}

func (s *Store) subscribe(sub *subscriber) (cancel func()) {
	s.subscribers = append(s.subscribers, sub)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.subscribers = slices.DeleteFunc(s.subscribers, func(other *subscriber) bool { return other == sub })
	}
}

func (s *Store) announce(change watch.EventType, rev *revision) {
	namespace := rev.repo.namespace
	if rev.repo.migrated {
		return
	}
	if s.eventsToMiss[namespace] > 0 {
		s.eventsToMiss[namespace]--
		return
	}
	for _, sub := range s.subscribers {
		if sub.receive != nil && (sub.namespace == "" || sub.namespace == namespace) {
			sub.receive(Event{Type: change, Revision: rev.object()})
		}
	}
}
