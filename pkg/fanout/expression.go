package fanout

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The variables of an expression.
const (
	varRepoDefault    = "repoDefault"
	varPackageDefault = "packageDefault"
	varUpstream       = "upstream"
	varRepository     = "repository"
	varTarget         = "target"
)

// costLimit bounds one evaluation, in CEL's units: about one an operation, or ten bytes of text.
const costLimit = 10_000

// repoEnvironment is for repoExpr, which runs before the repository is known.
var repoEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.DefaultUTCTimeZone(true),
		cel.Variable(varRepoDefault, cel.StringType),
		cel.Variable(varPackageDefault, cel.StringType),
		cel.Variable(varUpstream, cel.DynType),
		cel.Variable(varTarget, cel.DynType),
	)
})

var fullEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	env, err := repoEnvironment()
	if err != nil {
		return nil, err
	}
	return env.Extend(cel.Variable(varRepository, cel.DynType))
})

func compileExpression(environment func() (*cel.Env, error), source string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		message := strings.TrimSuffix(first.Message, " (in container '')")
		return nil, fmt.Errorf("column %d: %s", max(first.Location.Column(), 0)+1, message)
	}
	if output := ast.OutputType(); !output.IsExactType(cel.StringType) && !output.IsExactType(cel.DynType) {
		return nil, notAString(output.String())
	}
	return env.Program(ast, cel.CostLimit(costLimit), cel.CostTracking(concatenationCost{}))
}

func evaluate(program cel.Program, variables map[string]any) (string, error) {
	value, _, err := program.Eval(variables)
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "operation cancelled: actual "))
	}
	text, ok := value.(types.String)
	if !ok {
		return "", notAString(value.Type().TypeName())
	}
	return string(text), nil
}

func notAString(got string) error {
	return fmt.Errorf("must return a string, not %s", got)
}

// concatenationCost charges + by the size of its result. CEL charges 1 when the operands are
// dynamic or lists, so a short expression could double a value until memory runs out.
type concatenationCost struct{}

func (concatenationCost) CallCost(function, _ string, _ []ref.Val, result ref.Val) *uint64 {
	sized, ok := result.(traits.Sizer)
	if function != "_+_" || !ok {
		return nil
	}
	size, _ := sized.Size().(types.Int)
	return new(1 + uint64(size)/10)
}

// objectVariable shows an expression only what Porch's own controller shows.
func objectVariable(object *metav1.ObjectMeta) map[string]any {
	return map[string]any{
		"name":        object.Name,
		"namespace":   object.Namespace,
		"labels":      object.Labels,
		"annotations": object.Annotations,
	}
}
