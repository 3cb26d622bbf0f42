package script

import (
	"fmt"

	catalogruntime "github.com/kptdev/krm-functions-catalog/functions/go/starlark/third_party/sigs.k8s.io/kustomize/kyaml/fn/runtime/starlark"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
)

// maxRangeLength bounds range, which is long without taking memory. A built-in such as max would walk it without counting steps.
const maxRangeLength = 10_000_000

// dialect has the extensions that the catalog's function enables.
var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

func execute(thread *starlark.Thread, name, source string, resourceList starlark.Value) (err error) {
	defer function.Recover(&err)
	names := starlark.StringDict{
		"ctx": starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{
			"resource_list": resourceList,
			"open_api":      &catalogruntime.LazyInitializationOpenapi{},
			"environment":   starlark.NewDict(0),
		}),
		"range": starlark.NewBuiltin("range", boundedRange),
	}
	_, program, err := starlark.SourceProgramOptions(dialect, name, source, names.Has)
	if err != nil {
		return err
	}
	_, err = program.Init(thread, names)
	return err
}

func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	value, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err == nil && (starlark.Len(value) > maxRangeLength || starlark.Len(value) < 0) {
		return nil, fmt.Errorf("range: more than %d elements", maxRangeLength)
	}
	return value, err
}
