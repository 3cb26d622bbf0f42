package fanout

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
)

// CEL charges a call once it has returned, which is too late for one that multiplies its arguments.
const (
	maxWork  = 4 << 20
	maxRange = 1000
)

// multiplying are the functions whose result or work can be far larger than what their arguments cost.
var multiplying = []string{"replace", "regex.replace", "join", "format", "flatten", "distinct"}

// withExtensions adds the string, list and regex functions.
func withExtensions(env *cel.Env) (*cel.Env, error) {
	env, err := env.Extend(ext.Strings(), ext.Lists(ext.ListsMaxRangeSize(maxRange)), ext.Regex())
	if err != nil {
		return nil, err
	}
	var options []cel.EnvOption
	for _, name := range multiplying {
		function := env.Functions()[name]
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range function.OverloadDecls() {
			declare := cel.Overload
			if overload.IsMemberFunction() {
				declare = cel.MemberOverload
			}
			binding := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })]
			options = append(options, cel.Function(name, declare(overload.ID(), overload.ArgTypes(), overload.ResultType(), cel.FunctionBinding(bounded(name, binding)))))
		}
	}
	return env.Extend(options...)
}

// bounded refuses a call before it does too much work.
func bounded(name string, binding *functions.Overload) functions.FunctionOp {
	return func(args ...ref.Val) ref.Val {
		first, last := weight(args[0], maxWork), 1
		if name == "distinct" {
			last = first
		}
		for _, arg := range args[1:] {
			last = max(last, weight(arg, maxWork))
		}
		switch {
		case first*last > maxWork:
			return types.NewErr("cost limit exceeded in %s", name)
		case len(args) == 1 && binding.Unary != nil:
			return binding.Unary(args[0])
		case len(args) == 2 && binding.Binary != nil:
			return binding.Binary(args[0], args[1])
		}
		return binding.Function(args...)
	}
}

// weight counts the bytes and items of a value, and stops soon after limit.
func weight(value ref.Val, limit int) int {
	total := 1
	switch value := value.(type) {
	case types.String:
		total += len(value)
	case types.Bytes:
		total += len(value)
	case traits.Iterable:
		for items := value.Iterator(); total <= limit && items.HasNext() == types.True; {
			item := items.Next()
			total += weight(item, limit-total)
			if entries, isMap := value.(traits.Mapper); isMap {
				total += weight(entries.Get(item), limit-total)
			}
		}
	}
	return total
}
