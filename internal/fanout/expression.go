package fanout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// The variables of an expression.
const (
	varRepoDefault    = "repoDefault"
	varPackageDefault = "packageDefault"
	varUpstream       = "upstream"
	varRepository     = "repository"
	varTarget         = "target"
	varObject         = "object"
	varPublished      = "published"
)

// environment is what a sort of expression may use.
type environment struct {
	load func() (*cel.Env, error)
	// costLimit bounds one evaluation, in CEL's units: about one an operation, or ten bytes of text.
	costLimit uint64
}

// repoEnvironment is for repoExpr, which runs before the repository is known.
var repoEnvironment = environment{costLimit: 10_000, load: sync.OnceValues(func() (*cel.Env, error) {
	env, err := cel.NewEnv(
		cel.DefaultUTCTimeZone(true),
		cel.OptionalTypes(),
		cel.Variable(varRepoDefault, cel.StringType),
		cel.Variable(varPackageDefault, cel.StringType),
		cel.Variable(varUpstream, cel.DynType),
		cel.Variable(varTarget, cel.DynType),
	)
	if err != nil {
		return nil, err
	}
	return withExtensions(env)
})}

var fullEnvironment = repoEnvironment.extend(10_000, cel.Variable(varRepository, cel.DynType))

// healthEnvironment allows for a search through thousands of commits.
var healthEnvironment = fullEnvironment.extend(200_000, cel.Variable(varObject, cel.DynType), cel.Variable(varPublished, cel.DynType))

func (e environment) extend(costLimit uint64, options ...cel.EnvOption) environment {
	return environment{costLimit: costLimit, load: sync.OnceValues(func() (*cel.Env, error) {
		env, err := e.load()
		if err != nil {
			return nil, err
		}
		return env.Extend(options...)
	})}
}

// program is a compiled expression.
type program struct {
	cel.Program
	// readsContentOf names the variables whose spec or data it may read.
	readsContentOf []string
}

func compileExpression(environment environment, source string, returns *cel.Type) (program, error) {
	env, err := environment.load()
	if err != nil {
		return program{}, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		message := strings.TrimSuffix(first.Message, " (in container '')")
		return program{}, fmt.Errorf("column %d: %s", max(first.Location.Column(), 0)+1, message)
	}
	if output := checked.OutputType(); !output.IsExactType(returns) && !output.IsExactType(cel.DynType) {
		return program{}, wrongType(returns, output.String())
	}
	compiled, err := env.Program(checked, cel.CostLimit(environment.costLimit), cel.CostTracking(concatenationCost{}))
	return program{compiled, contentReads(checked)}, err
}

// contentReads finds the variables whose spec or data an expression may read, so that other sets
// watch only metadata. Any use of a variable counts, but that of another field by its name.
func contentReads(checked *cel.Ast) []string {
	var variables []string
	for _, use := range ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		parent, found := use.Parent()
		if !found || parent.Kind() != ast.SelectKind || parent.AsSelect().FieldName() == fieldSpec || parent.AsSelect().FieldName() == fieldData {
			variables = append(variables, use.AsIdent())
		}
	}
	return variables
}

func (p program) text(variables map[string]any) (string, error) {
	text, err := evaluate[types.String](p, variables, cel.StringType)
	return string(text), err
}

func (p program) truth(variables map[string]any) (bool, error) {
	truth, err := evaluate[types.Bool](p, variables, cel.BoolType)
	return bool(truth), err
}

func evaluate[T ref.Val](p program, variables map[string]any, returns *cel.Type) (result T, err error) {
	value, _, err := p.Eval(variables)
	if err != nil {
		return result, errors.New(strings.TrimPrefix(err.Error(), "operation cancelled: actual "))
	}
	result, ok := value.(T)
	if !ok {
		return result, wrongType(returns, value.Type().TypeName())
	}
	return result, nil
}

func wrongType(want *cel.Type, got string) error {
	return fmt.Errorf("must return a %s, not %s", want, got)
}

// concatenationCost charges +, and the multiplying functions that CEL does not, by the size of its result. CEL charges 1 when the operands are
// dynamic or lists, so a short expression could double a value until memory runs out.
type concatenationCost struct{}

func (concatenationCost) CallCost(function, _ string, _ []ref.Val, result ref.Val) *uint64 {
	sized, ok := result.(traits.Sizer)
	if function != "_+_" && !slices.Contains(multiplying, function) || !ok {
		return nil
	}
	size, _ := sized.Size().(types.Int)
	return new(1 + uint64(size)/10)
}
