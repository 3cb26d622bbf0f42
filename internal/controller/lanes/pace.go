package lanes

import "time"

const (
	// steadyLimit is where the limit starts and the least that it falls to, so that a few slow lanes stop no others.
	steadyLimit = 8
	// slowWrite leaves room below the 34 seconds after which an API server gives a write up.
	slowWrite = 10 * time.Second
)

// Pace lets one more item run at once after a quick write, and half as many after a slow one.
// A server that is waiting for git is thereby kept busy, and one that is short of CPU is not driven into timeouts.
func (q *Queue[T]) Pace(took time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if took < slowWrite {
		q.limit++
	} else {
		q.limit /= 2
	}
	q.limit = min(max(q.limit, steadyLimit), q.most)
	q.changed.Signal()
}
