// Package script runs the catalog's starlark function with no environment, no network and a
// time limit. The catalog's own runner offers no way to withhold the first two or to stop a script.
package script

import (
	"context"
	"errors"
	"fmt"
	"io"

	catalog "github.com/kptdev/krm-functions-catalog/functions/go/starlark/starlark"
	catalogruntime "github.com/kptdev/krm-functions-catalog/functions/go/starlark/third_party/sigs.k8s.io/kustomize/kyaml/fn/runtime/starlark"
	"github.com/kptdev/krm-functions-sdk/go/fn"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
)

const (
	// Go cannot recover from a stack overflow, so the depth of calls is checked every few steps.
	maxCallDepth       = 10_000
	stepsBetweenChecks = 1_000
	// A built-in such as max cannot be interrupted, and range is the one value that is long
	// without being large.
	maxRangeLength = 10_000_000
)

// dialect has the extensions that the catalog's function enables.
var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// Run runs the script in a ResourceList's config on its items, until ctx ends.
func Run(ctx context.Context, resourceList io.Reader) (function.Output, error) {
	data, err := io.ReadAll(resourceList)
	if err != nil {
		return function.Output{}, err
	}
	var printed function.Tail
	thread := newThread(&printed)

	type outcome struct {
		resourceList []byte
		err          error
	}
	done := make(chan outcome, 1)
	go func() {
		output, err := execute(thread, string(data))
		done <- outcome{output, err}
	}()
	select {
	case result := <-done:
		return function.Output{ResourceList: result.resourceList, Stderr: printed.String()}, result.err
	case <-ctx.Done():
		// The script ends at its next step. Do not wait, in case it is inside a slow built-in.
		thread.Cancel("stopped")
		return function.Output{Stderr: printed.String()}, ctx.Err()
	}
}

func newThread(stderr io.Writer) *starlark.Thread {
	thread := &starlark.Thread{
		Load:  load,
		Print: func(_ *starlark.Thread, message string) { fmt.Fprintln(stderr, message) },
		OnMaxSteps: func(thread *starlark.Thread) {
			if thread.CallStackDepth() > maxCallDepth {
				thread.Cancel(fmt.Sprintf("calls are nested more than %d deep", maxCallDepth))
			}
			thread.SetMaxExecutionSteps(thread.ExecutionSteps() + stepsBetweenChecks)
		},
	}
	thread.SetMaxExecutionSteps(stepsBetweenChecks)
	return thread
}

func execute(thread *starlark.Thread, input string) (_ []byte, err error) {
	defer function.Recover(&err)
	list, err := yaml.Parse(input)
	if err != nil {
		return nil, err
	}
	if err := list.DeAnchor(); err != nil {
		return nil, err
	}
	config := fn.NewEmptyKubeObject()
	if field := list.Field("functionConfig"); field != nil {
		config = fn.CopyToKubeObject(field.Value)
	}
	var run catalog.StarlarkRun
	if err := run.Config(config); err != nil {
		return nil, err
	}
	value, err := toStarlark(list.YNode())
	if err != nil {
		return nil, err
	}
	if _, err := starlark.ExecFileOptions(dialect, thread, run.Name, run.Source, predeclared(value)); err != nil {
		return nil, withPosition(err)
	}
	return encodeItems(list, value)
}

func predeclared(resourceList starlark.Value) starlark.StringDict {
	return starlark.StringDict{
		"ctx": starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{
			"resource_list": resourceList,
			"open_api":      &catalogruntime.LazyInitializationOpenapi{},
			"environment":   starlark.NewDict(0),
		}),
		"range": starlark.NewBuiltin("range", boundedRange),
	}
}

func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	value, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err == nil && (starlark.Len(value) > maxRangeLength || starlark.Len(value) < 0) {
		return nil, fmt.Errorf("range: more than %d elements", maxRangeLength)
	}
	return value, err
}

// withPosition puts the script's line in front of an error.
func withPosition(err error) error {
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for depth := range failure.CallStack {
			if position := failure.CallStack.At(depth).Pos; position.Line > 0 {
				return fmt.Errorf("%s: %w", position, err)
			}
		}
	}
	return err
}
