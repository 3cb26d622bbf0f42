package lanes_test

import (
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pkgvar/pkgvar/internal/controller/lanes"
)

// simulate sends writes to a server that takes longer the more of them it has, and returns the most
// that ran at once and the longest that one took.
func simulate(t *testing.T, workers int, answer error, takes func(running int) time.Duration) (most int, longest time.Duration) {
	synctest.Test(t, func(*testing.T) {
		q := lanes.New(strconv.Itoa, workers)
		for item := range 500 {
			q.Add(item)
		}
		var running atomic.Int32
		started := make(chan int, q.Len())
		for range workers {
			go func() {
				for item, stop := q.Get(); !stop; item, stop = q.Get() {
					now := int(running.Add(1))
					started <- now
					time.Sleep(takes(now))
					running.Add(-1)
					q.Pace(takes(now), answer)
					q.Done(item)
				}
			}()
		}
		for range cap(started) {
			now := <-started
			most, longest = max(most, now), max(longest, takes(now))
		}
		q.ShutDownWithDrain()
	})
	return most, longest
}

func TestAServerThatKeepsUpGetsEveryWorker(t *testing.T) {
	for _, workers := range []int{2, 32} {
		most, _ := simulate(t, workers, nil, func(int) time.Duration { return time.Second })
		assert.Equal(t, workers, most)
	}
}

func TestAnOverloadedServerIsNotDrivenIntoTimeouts(t *testing.T) {
	for _, each := range []time.Duration{time.Second, 2 * time.Second, 3 * time.Second} {
		most, longest := simulate(t, 32, nil, func(running int) time.Duration { return time.Duration(running) * each })
		assert.Less(t, longest, 34*time.Second, "%s a write", each)
		assert.GreaterOrEqual(t, most, 8, "%s a write", each)
	}
}

func TestQuickRefusalsAddNoWorkers(t *testing.T) {
	for _, refusal := range []error{errors.New("connection refused"), apierrors.NewTooManyRequests("busy", 1)} {
		most, _ := simulate(t, 32, refusal, func(int) time.Duration { return time.Millisecond })
		assert.Equal(t, 8, most, "%v", refusal)
	}
}
