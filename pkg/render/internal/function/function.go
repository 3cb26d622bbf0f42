// Package function is what the ways of running a KRM function have in common.
package function

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/kptdev/krm-functions-sdk/go/fn"
)

// Func runs a function on a ResourceList. Its Output is of use even when it fails.
type Func func(ctx context.Context, resourceList io.Reader) (Output, error)

// Output is what a function gave back.
type Output struct {
	// ResourceList is the function's output, when it succeeded.
	ResourceList []byte
	// Results are the messages that it reported, when it failed.
	Results []string
	// Stderr is the end of its standard error.
	Stderr string
}

const maxTailBytes = 8 << 10

// Tail is a writer that keeps only the end of what it is given. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - maxTailBytes; excess > 0 {
		t.kept, t.cut = t.kept[excess:], true
	}
	return len(data), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cut {
		return "..." + string(t.kept)
	}
	return string(t.kept)
}

// Messages returns results as lines for people.
func Messages(results fn.Results) []string {
	var messages []string
	for _, result := range results {
		if result != nil {
			messages = append(messages, result.String())
		}
	}
	return messages
}

// Recover turns a panic into an error, when deferred. The catalog's functions panic on
// resources of an unexpected shape.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("failed: %v", cause)
	}
}
