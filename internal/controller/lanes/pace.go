package lanes

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	// steadyLimit is where the limit starts and the least that it falls to, so that a few slow lanes stop no others.
	steadyLimit = 8
	// slowWrite leaves room below the 34 seconds after which an API server gives a write up.
	slowWrite = 10 * time.Second
)

// Pace lets one more item run at once after a quick write, and half as many after one that was slow or
// turned away for load. A server that is waiting for git is thereby kept busy, and one that is short of
// CPU is not driven into timeouts. Any other quick refusal says nothing of what the server can bear.
func (q *Queue[T]) Pace(took time.Duration, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case took >= slowWrite || apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err):
		q.limit /= 2
	case err == nil:
		q.limit++
	}
	q.limit = min(max(q.limit, steadyLimit), q.most)
	q.changed.Signal()
}
