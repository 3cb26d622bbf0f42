package script

import (
	"errors"
	"fmt"
	"sync/atomic"

	"go.starlark.net/starlark"
)

const (
	stepsBetweenChecks = 64
	maxCallDepth       = 10_000
	// A script may fail with a message of any length.
	maxMessageLength = 64 << 10
)

var (
	errDepth     = fmt.Errorf("calls are nested more than %d deep", maxCallDepth)
	errAllowance = errors.New("stopped early, because this script has already reached the time limit on another package; --fn-timeout raises it")
)

// guard counts a script's steps, and stops it between two of them, where its line is known.
type guard struct {
	thread *starlark.Thread
	steps  atomic.Uint64
	cause  atomic.Pointer[error]
}

func newGuard(thread *starlark.Thread, allowance uint64) *guard {
	g := &guard{thread: thread}
	thread.SetMaxExecutionSteps(stepsBetweenChecks)
	thread.OnMaxSteps = func(*starlark.Thread) {
		steps := thread.ExecutionSteps()
		g.steps.Store(steps)
		switch {
		case thread.CallStackDepth() > maxCallDepth:
			g.stop(errDepth)
		case steps > allowance:
			g.stop(errAllowance)
		}
		thread.SetMaxExecutionSteps(steps + stepsBetweenChecks)
	}
	return g
}

func (g *guard) stop(cause error) {
	g.cause.Store(&cause)
	g.thread.Cancel(cause.Error())
}

// locate puts the script's line in front of an error, and names the limit that caused it.
func (g *guard) locate(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return err
	}
	if cause := g.cause.Load(); cause != nil {
		err = *cause
	}
	for depth := range failure.CallStack {
		if position := failure.CallStack.At(depth).Pos; position.Line > 0 {
			return fmt.Errorf("%s: %.*s", position, maxMessageLength, err.Error())
		}
	}
	return err
}
