// Package function is what the ways of running a KRM function have in common.
package function

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Func runs a function. It may change the items of its Input. Its Output is of use even when it fails.
type Func func(context.Context, Input) (Output, error)

// Input is what a function is given.
type Input struct {
	Items []*Item
	// Config is nil for a function that has none. It is not one of the items' nodes.
	Config *yaml.Node
	// TimeLimit is how long a script or a program may run.
	TimeLimit time.Duration
}

// StartClock returns a context that ends at the time limit, with a cause that says so.
func (in Input) StartClock(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, in.TimeLimit, OutOfTime(in.TimeLimit))
}

// OutOfTime is the error of a function that was stopped at its time limit.
func OutOfTime(limit time.Duration) error {
	return fmt.Errorf("stopped at the time limit of %v; --fn-timeout raises it", limit)
}

// Output is what a function gave back.
type Output struct {
	// Items are the resources that are to stay. Those that it was given are the same Items.
	Items []*Item
	// Results are the messages that it reported.
	Results fn.Results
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

// Recover turns a panic into an error, when deferred. The catalog's modules and kustomize's
// filters panic on resources of an unexpected shape, and one package must not end the build of a fleet.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("failed: %v", cause)
	}
}

// Object returns a node as the catalog's modules take it, or an empty object for nil. They share the node.
func Object(node *yaml.Node) *fn.KubeObject {
	if node == nil {
		return fn.NewEmptyKubeObject()
	}
	return fn.MoveToKubeObject(yaml.NewRNode(node))
}
