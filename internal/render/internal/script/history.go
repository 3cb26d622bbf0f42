package script

import (
	"math"
	"sync"
)

// history keeps a fleet from waiting for one endless script on every package. The script may be
// endless on some packages only, so it still runs on the others, for a number of steps that is
// ample for a run that ends. Steps, unlike time, do not depend on the machine's load.
type history struct {
	mu      sync.Mutex
	scripts map[string]record // by source
}

// record counts the steps of a script's runs.
type record struct {
	timedOut        bool
	atTimeLimit     uint64
	longestFinished uint64
}

const (
	shareOfTimeLimit = 100
	maxAllowance     = 1_000_000
	marginOverFinish = 10
)

// allowance returns the steps that a script may take.
func (h *history) allowance(source string) uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.scripts[source]
	if !r.timedOut {
		return math.MaxUint64
	}
	return max(min(r.atTimeLimit/shareOfTimeLimit, maxAllowance), r.longestFinished*marginOverFinish)
}

func (h *history) timedOut(source string, steps uint64) {
	h.update(source, func(r *record) { r.timedOut, r.atTimeLimit = true, max(r.atTimeLimit, steps) })
}

func (h *history) finished(source string, steps uint64) {
	h.update(source, func(r *record) { r.longestFinished = max(r.longestFinished, steps) })
}

func (h *history) update(source string, change func(*record)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.scripts == nil {
		h.scripts = map[string]record{}
	}
	r := h.scripts[source]
	change(&r)
	h.scripts[source] = r
}
