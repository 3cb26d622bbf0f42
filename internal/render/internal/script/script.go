// Package script runs the catalog's starlark function with no environment, no network, and limits
// on time and memory. The catalog's own runner offers no way to withhold the first two or to stop a script.
package script

import (
	"context"
	"errors"
	"fmt"

	catalog "github.com/kptdev/krm-functions-catalog/functions/go/starlark/starlark"
	catalogruntime "github.com/kptdev/krm-functions-catalog/functions/go/starlark/third_party/sigs.k8s.io/kustomize/kyaml/fn/runtime/starlark"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
)

// A built-in such as max cannot be interrupted, and range is the one value that is long without being large.
const maxRangeLength = 10_000_000

// dialect has the extensions that the catalog's function enables.
var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// Runner runs scripts, and remembers those that ran out of time. Its zero value is ready, and it is safe for concurrent use.
type Runner struct {
	history history
}

// Run runs the script in a function's config on its items.
func (r *Runner) Run(ctx context.Context, in function.Input) (function.Output, error) {
	var config catalog.StarlarkRun
	if err := config.Config(function.Object(in.Config)); err != nil {
		return function.Output{}, err
	}
	output, err := r.attempt(ctx, in, &config, false)
	if errors.Is(err, errMemory) {
		// The heap is the whole process's, so another script may have filled it.
		return r.attempt(ctx, in, &config, true)
	}
	return output, err
}

func (r *Runner) attempt(ctx context.Context, in function.Input, config *catalog.StarlarkRun, alone bool) (function.Output, error) {
	defer takeTurn(alone)()
	c := &converter{dates: map[string]string{}}
	resourceList, err := c.toStarlark(in.ResourceList())
	if err != nil {
		return function.Output{}, err
	}
	// Only now, so that waiting for another script is not held against this one.
	ctx, cancel := in.StartClock(ctx)
	defer cancel()
	var printed function.Tail
	thread := &starlark.Thread{Load: load, Print: func(_ *starlark.Thread, message string) { fmt.Fprintln(&printed, message) }}
	guard := newGuard(thread, r.history.allowance(config.Source), alone)

	done := make(chan error, 1)
	go func() { done <- execute(thread, config, resourceList) }()
	select {
	case err = <-done:
		err = guard.explain(err)
	case <-ctx.Done():
		// The script ends at its next step. Do not wait, in case it is inside a slow built-in.
		thread.Cancel("stopped")
		if err = context.Cause(ctx); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			r.history.timedOut(config.Source, guard.steps.Load())
		}
	}
	var output function.Output
	if err == nil {
		r.history.finished(config.Source, guard.steps.Load())
		output, err = c.output(in, resourceList)
	}
	output.Stderr = printed.String()
	return output, err
}

func execute(thread *starlark.Thread, config *catalog.StarlarkRun, resourceList starlark.Value) (err error) {
	defer function.Recover(&err)
	file, err := dialect.Parse(config.Name, config.Source, 0)
	if err != nil {
		return err
	}
	boundRepetition(file)
	names := predeclared(resourceList)
	program, err := starlark.FileProgram(file, names.Has)
	if err != nil {
		return err
	}
	_, err = program.Init(thread, names)
	return err
}

func predeclared(resourceList starlark.Value) starlark.StringDict {
	return starlark.StringDict{
		"ctx": starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{
			"resource_list": resourceList,
			"open_api":      &catalogruntime.LazyInitializationOpenapi{},
			"environment":   starlark.NewDict(0),
		}),
		"range":    starlark.NewBuiltin("range", boundedRange),
		factorName: starlark.NewBuiltin(factorName, newFactor),
	}
}

func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	value, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err == nil && (starlark.Len(value) > maxRangeLength || starlark.Len(value) < 0) {
		return nil, fmt.Errorf("range: more than %d elements", maxRangeLength)
	}
	return value, err
}
