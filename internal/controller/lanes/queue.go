// Package lanes is a work queue that hands out one item of each lane at a time.
// With a lane for each repository, a slow repository occupies one worker and no more.
package lanes

import (
	"container/list"
	"sync"
	"time"

	"github.com/pkgvar/pkgvar/internal/controller/metrics"
)

// Queue implements workqueue.TypedInterface. Lanes take turns, and urgent items go first.
type Queue[T comparable] struct {
	laneOf func(T) string

	mu       sync.Mutex
	changed  *sync.Cond
	lanes    map[string]*lane
	turns    list.List // of *lane: those that are idle and have work
	waiting  map[T]place
	running  map[T]*lane
	again    map[T]request // asked for while running
	stopping bool
	// limit is how many items may run now. Pace moves it up to most.
	limit, most int
}

type lane struct {
	name         string
	urgent, bulk list.List
	busy         bool
	turn         *list.Element
}

type place struct {
	lane    *lane
	element *list.Element
	urgent  bool
	since   time.Time
}

type request struct {
	lane   string
	urgent bool
}

// New returns a Queue that puts each item in the lane that laneOf names when the item is added.
// At most workers items run at once.
func New[T comparable](laneOf func(T) string, workers int) *Queue[T] {
	q := &Queue[T]{laneOf: laneOf, lanes: map[string]*lane{}, waiting: map[T]place{}, running: map[T]*lane{}, again: map[T]request{}}
	q.limit, q.most = min(steadyLimit, workers), workers
	q.changed = sync.NewCond(&q.mu)
	return q
}

// Add queues an item behind the others of its lane.
func (q *Queue[T]) Add(item T) { q.add(item, request{lane: q.laneOf(item)}) }

// AddUrgent queues an item ahead of all that were queued by Add.
func (q *Queue[T]) AddUrgent(item T) { q.add(item, request{lane: q.laneOf(item), urgent: true}) }

func (q *Queue[T]) add(item T, r request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.stopping:
	case q.running[item] != nil:
		r.urgent = r.urgent || q.again[item].urgent
		q.again[item] = r
	default:
		q.enqueue(item, r)
	}
}

func (q *Queue[T]) enqueue(item T, r request) {
	since := time.Now()
	if old, queued := q.waiting[item]; queued {
		since = old.since
		r.urgent = r.urgent || old.urgent
		if old.lane.name == r.lane && old.urgent == r.urgent {
			return
		}
		old.lane.items(old.urgent).Remove(old.element)
		q.schedule(old.lane)
	}
	l := q.lanes[r.lane]
	if l == nil {
		l = &lane{name: r.lane}
		q.lanes[r.lane] = l
	}
	q.waiting[item] = place{l, l.items(r.urgent).PushBack(item), r.urgent, since}
	metrics.SetQueueDepth(len(q.waiting))
	q.schedule(l)
}

func (l *lane) items(urgent bool) *list.List {
	if urgent {
		return &l.urgent
	}
	return &l.bulk
}

// schedule gives a lane the turn that its state calls for.
func (q *Queue[T]) schedule(l *lane) {
	hasWork := l.urgent.Len()+l.bulk.Len() > 0
	switch {
	case l.busy || !hasWork:
		if l.turn != nil {
			q.turns.Remove(l.turn)
			l.turn = nil
		}
		if !l.busy {
			delete(q.lanes, l.name)
		}
		return
	case l.turn == nil:
		l.turn = q.turns.PushBack(l)
		q.changed.Signal()
	}
	if l.urgent.Len() > 0 {
		q.turns.MoveToFront(l.turn)
	}
}

// Get waits for an item whose lane is idle. The lane stays busy until Done.
func (q *Queue[T]) Get() (item T, shutdown bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for (q.turns.Len() == 0 || len(q.running) >= q.limit) && !q.stopping {
		q.changed.Wait()
	}
	if q.stopping {
		return item, true
	}
	l := q.turns.Front().Value.(*lane)
	items := l.items(l.urgent.Len() > 0)
	item = items.Remove(items.Front()).(T)
	metrics.ObserveQueueWait(time.Since(q.waiting[item].since))
	delete(q.waiting, item)
	metrics.SetQueueDepth(len(q.waiting))
	q.running[item], l.busy = l, true
	q.schedule(l)
	return item, false
}

// Done frees the lane of an item, and queues the item again if it was added meanwhile.
func (q *Queue[T]) Done(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.running[item]
	delete(q.running, item)
	l.busy = false
	q.schedule(l)
	if r, asked := q.again[item]; asked {
		delete(q.again, item)
		q.enqueue(item, r)
	}
	if q.stopping {
		q.changed.Broadcast()
	}
	q.changed.Signal()
}

// Len returns the number of waiting items.
func (q *Queue[T]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// ShutDown stops handing out items.
func (q *Queue[T]) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopping = true
	q.changed.Broadcast()
}

// ShutDownWithDrain stops handing out items, and waits for those that are running.
func (q *Queue[T]) ShutDownWithDrain() {
	q.ShutDown()
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.running) > 0 {
		q.changed.Wait()
	}
}

// ShuttingDown reports whether the queue has been shut down.
func (q *Queue[T]) ShuttingDown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stopping
}
