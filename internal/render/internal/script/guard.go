package script

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"
)

const (
	// Go cannot recover from a stack overflow or from running out of memory, so both are checked
	// every few steps: a loop that doubles a string needs only six for a turn.
	stepsBetweenChecks = 8
	maxCallDepth       = 10_000
	maxHeldBytes       = 256 << 20
	// Asking for the size of the heap takes a lock, and little can be allocated in this time.
	timeBetweenHeapChecks = time.Millisecond
)

var (
	errMemory    = fmt.Errorf("holds more than %d MiB of memory", maxHeldBytes>>20)
	errDepth     = fmt.Errorf("calls are nested more than %d deep", maxCallDepth)
	errAllowance = errors.New("stopped early, because this script has already reached the time limit on another package; --fn-timeout raises it")
)

// turns is shared by every Runner, as the heap is.
var turns sync.RWMutex

// takeTurn waits until a script may run, alone or beside others, and returns what ends its turn.
func takeTurn(alone bool) (end func()) {
	if alone {
		turns.Lock()
		return turns.Unlock
	}
	turns.RLock()
	return turns.RUnlock
}

// guard stops a script that passes a limit.
type guard struct {
	steps     atomic.Uint64
	allowance uint64
	cause     error

	liveAtStart uint64
	// collectAt is the count of bytes ever allocated at which the script could hold too much.
	collectAt uint64
	lastCheck time.Time
}

func newGuard(thread *starlark.Thread, allowance uint64, alone bool) *guard {
	if alone {
		runtime.GC()
	}
	live, allocated := readHeap()
	g := &guard{allowance: allowance, liveAtStart: live, collectAt: allocated + maxHeldBytes, lastCheck: time.Now()}
	thread.SetMaxExecutionSteps(stepsBetweenChecks)
	thread.OnMaxSteps = func(thread *starlark.Thread) {
		if g.cause = g.check(thread); g.cause != nil {
			thread.Cancel(g.cause.Error())
		}
		thread.SetMaxExecutionSteps(thread.ExecutionSteps() + stepsBetweenChecks)
	}
	return g
}

func (g *guard) check(thread *starlark.Thread) error {
	g.steps.Store(thread.ExecutionSteps())
	switch {
	case thread.CallStackDepth() > maxCallDepth:
		return errDepth
	case thread.ExecutionSteps() > g.allowance:
		return errAllowance
	case time.Since(g.lastCheck) < timeBetweenHeapChecks:
		return nil
	}
	g.lastCheck = time.Now()
	if _, allocated := readHeap(); allocated < g.collectAt {
		return nil
	}
	runtime.GC()
	live, allocated := readHeap()
	held := live - min(live, g.liveAtStart)
	if held > maxHeldBytes {
		return errMemory
	}
	g.collectAt = allocated + max(maxHeldBytes-held, maxHeldBytes/8)
	return nil
}

// readHeap returns the bytes that the last collection kept, and the bytes ever allocated.
func readHeap() (live, allocated uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}

// explain puts the script's line in front of an error, and names the limit that caused it.
func (g *guard) explain(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return err
	}
	if g.cause != nil {
		err = g.cause
	}
	for depth := range failure.CallStack {
		if position := failure.CallStack.At(depth).Pos; position.Line > 0 {
			return fmt.Errorf("%s: %w", position, err)
		}
	}
	return err
}
