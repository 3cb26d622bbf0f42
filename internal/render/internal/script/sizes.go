package script

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// A value can hold itself, or hold another many times over, and so be endless once it is written out.
const (
	maxOutputDepth  = 200
	maxOutputValues = 2_000_000
)

// extent is the size of values once they are written out.
type extent struct{ values, bytes int }

func (e *extent) add(value starlark.Value, depth int) error {
	if e.values++; depth > maxOutputDepth || e.values > maxOutputValues {
		return fmt.Errorf("holds itself, more than %d levels or more than %d values", maxOutputDepth, maxOutputValues)
	}
	var children []starlark.Value
	switch value := value.(type) {
	case starlark.String:
		if e.bytes += len(value); e.bytes > krm.MaxPackageBytes {
			return fmt.Errorf("holds more than %d MiB of text", krm.MaxPackageBytes>>20)
		}
	case *starlark.Dict:
		for _, entry := range value.Items() {
			children = append(children, entry...)
		}
	case starlark.Tuple:
		children = value
	case *starlark.List:
		for i := range min(value.Len(), maxOutputValues) {
			children = append(children, value.Index(i))
		}
	}
	for _, child := range children {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// measuring makes the functions of a module, which write values out with no limit, refuse endless ones.
func measuring(name string, load loader) loader {
	return func() (starlark.StringDict, error) {
		loaded, err := load()
		module, ok := loaded[name].(starlark.HasAttrs)
		if !ok {
			return loaded, err
		}
		members := starlark.StringDict{}
		for _, member := range module.AttrNames() {
			inner, _ := module.Attr(member) // It has each of its own names.
			members[member] = measured(member, inner)
		}
		return starlark.StringDict{name: &starlarkstruct.Module{Name: name, Members: members}}, nil
	}
}

func measured(name string, inner starlark.Value) starlark.Value {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var size extent
		for _, values := range append([]starlark.Tuple{args}, kwargs...) {
			if err := size.add(values, 0); err != nil {
				return nil, fmt.Errorf("%s: the value %w", name, err)
			}
		}
		return starlark.Call(thread, inner, args, kwargs)
	})
}

// factorName is no identifier, so a script cannot take it for something else.
const factorName = "*"

// boundRepetition makes the right side of each multiplication a factor. One such step can ask for gigabytes,
// and the guard looks only between steps.
func boundRepetition(file *syntax.File) {
	wrap := func(side syntax.Expr, at syntax.Position) syntax.Expr {
		return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: factorName}, Lparen: at, Args: []syntax.Expr{side}, Rparen: at}
	}
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryExpr:
			if node.Op == syntax.STAR {
				node.Y = wrap(node.Y, node.OpPos)
			}
		case *syntax.AssignStmt:
			if node.Op == syntax.STAR_EQ {
				node.RHS = wrap(node.RHS, node.OpPos)
			}
		case *syntax.WhileStmt: // Walk does not know it.
			syntax.Walk(&syntax.IfStmt{Cond: node.Cond, True: node.Body}, visit)
			return false
		}
		return true
	}
	syntax.Walk(file, visit)
}

// factor is the right side of a multiplication.
type factor struct{ starlark.Value }

func newFactor(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return factor{args[0]}, nil
}

// Binary multiplies, unless the result would be more than a script may hold.
func (f factor) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if repeatsTooOften(left, f.Value) || repeatsTooOften(f.Value, left) {
		return nil, fmt.Errorf("the result of * would need more than %d MiB of memory", maxHeldBytes>>20)
	}
	return starlark.Binary(op, left, f.Value)
}

func repeatsTooOften(sequence, count starlark.Value) bool {
	const bytesPerElement = 16
	size := starlark.Len(sequence)
	switch sequence.(type) {
	case *starlark.List, starlark.Tuple:
		size *= bytesPerElement
	}
	times, isCount := count.(starlark.Int)
	return isCount && size > 0 && float64(size)*float64(times.Float()) > maxHeldBytes
}
