package variant

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	utilwait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/pkgvar/pkgvar/internal/controller/metrics"
)

// memory is what the controller keeps of a variant between passes. Losing it costs one early retry.
type memory struct {
	state         metrics.State
	notReadySince time.Time
	warnedOfCRDs  bool
	// reported is true once this process has checked the variant and reported the outcome.
	reported bool
	// finalized is the variant whose finalizer is gone, though the cache may show it a while longer.
	finalized types.UID
	// recheckOwnersAt is when the last removal of an owner can be checked for good.
	recheckOwnersAt time.Time

	// A failed pass is not repeated before retryAt unless what it saw has changed:
	// its own writes wake it, and would otherwise make a tight loop.
	failures int
	failedOn string
	retryAt  time.Time
	// failedDraft is a revision whose create failed, which Porch announces all the same.
	failedDraft string
}

func (m *memory) backOff(seen string, retry backoff) time.Duration {
	delay := utilwait.Jitter(min(retry.first<<min(m.failures, 16), retry.most), 0.2)
	m.failures++
	m.failedOn, m.retryAt = seen, time.Now().Add(delay)
	return delay
}

func (m *memory) recovered() {
	m.failures, m.failedOn, m.failedDraft = 0, "", ""
}

func (m *memory) count(state metrics.State) {
	metrics.MoveVariant(m.state, state)
	m.state = state
}

// memories needs no lock on an entry, because a variant is in one pass at a time.
type memories struct {
	entries sync.Map
}

func (m *memories) of(key types.NamespacedName) *memory {
	entry, _ := m.entries.LoadOrStore(key, &memory{})
	return entry.(*memory)
}

func (m *memories) forget(key types.NamespacedName) {
	if entry, found := m.entries.LoadAndDelete(key); found {
		entry.(*memory).count(metrics.Uncounted)
	}
}
