package lanes_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/internal/controller/lanes"
)

// An item's lane is its first letter.
func newQueue(items ...string) *lanes.Queue[string] {
	q := lanes.New(func(item string) string { return item[:1] }, 32)
	for _, item := range items {
		q.Add(item)
	}
	return q
}

func drain(q *lanes.Queue[string]) (order []string) {
	for q.Len() > 0 {
		item, _ := q.Get()
		order = append(order, item)
		q.Done(item)
	}
	return order
}

func TestLanesTakeTurns(t *testing.T) {
	assert.Equal(t, []string{"a1", "b1", "a2", "a3"}, drain(newQueue("a1", "a2", "a3", "a1", "b1")))
}

func TestUrgentItemsGoFirst(t *testing.T) {
	q := newQueue("a1", "b1", "b2")
	q.AddUrgent("b2")
	q.Add("b2")
	assert.Equal(t, []string{"b2", "a1", "b1"}, drain(q))
}

func TestABusyLaneHoldsUpNoOther(t *testing.T) {
	q := newQueue("a1", "a2", "b1")
	slow, _ := q.Get()
	q.AddUrgent("a2")
	q.Add(slow)
	next, _ := q.Get()
	assert.Equal(t, "b1", next)
	q.Done(slow)
	assert.Equal(t, []string{"a2", "a1"}, drain(q), "an item added while it runs comes again")
}

func TestALaneHasOneWorkerAtATime(t *testing.T) {
	const items = 2000
	q := newQueue()
	var busy [4]atomic.Int32
	var work, workers sync.WaitGroup
	work.Add(items)
	for range 8 {
		workers.Go(func() {
			for item, stop := q.Get(); !stop; item, stop = q.Get() {
				assert.EqualValues(t, 1, busy[item[0]-'0'].Add(1))
				busy[item[0]-'0'].Add(-1)
				q.Done(item)
				work.Done()
			}
		})
	}
	for i := range items {
		q.Add(fmt.Sprintf("%d-%d", i%len(busy), i))
	}
	work.Wait()
	q.ShutDownWithDrain()
	workers.Wait()
	assert.True(t, q.ShuttingDown())
}
