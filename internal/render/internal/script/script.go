// Package script runs the catalog's starlark function with no environment, no network, and limits
// on time and memory. The catalog's own runner offers no way to withhold the first two or to stop a script.
//
// Go cannot interrupt a built-in such as join, nor recover from a full stack or heap. So scripts run in
// workers: copies of this program, which are started when needed and kept for the next script.
package script

import (
	"context"
	"errors"
	"fmt"
	"sync"

	catalog "github.com/kptdev/krm-functions-catalog/functions/go/starlark/starlark"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// The memory that a script may take beyond its input, garbage included. One that needs more than
// the usual runs again, and only one at a time does, so that the total hardly grows with the number of cores.
const (
	usualBytes = 64 << 20
	maxBytes   = 512 << 20
)

var largeRun sync.Mutex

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
	task := task{
		Name: config.Name, Source: config.Source, ResourceList: flatten(in.ResourceList()),
		TimeLimit: in.TimeLimit, MaxSteps: r.history.allowance(config.Source), MaxBytes: usualBytes,
	}
	result, err := inWorker(ctx, task)
	if err == nil && result.OutOfMemory {
		task.MaxBytes = maxBytes
		largeRun.Lock()
		result, err = inWorker(ctx, task)
		largeRun.Unlock()
	}
	output := function.Output{Stderr: result.Printed}
	switch {
	case err != nil:
		return output, err
	case result.OutOfTime:
		r.history.timedOut(config.Source, result.Steps)
		return output, function.OutOfTime(in.TimeLimit)
	case result.Failure != "":
		return output, errors.New(result.Failure)
	}
	r.history.finished(config.Source, result.Steps)
	list := result.ResourceList.tree()
	items := yamlnode.Lookup(list, "items")
	if !yamlnode.IsList(items) {
		return output, errors.New(`ctx.resource_list["items"] is not a list`)
	}
	output.Results = function.ReadResults(list)
	if output.Items, err = in.Returned(items.Content); err != nil {
		return output, fmt.Errorf("bad output: %w", err)
	}
	return output, nil
}
