package render

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/once"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// conditionCostLimit is kpt's: about a tenth of a second.
const conditionCostLimit = 1_000_000

// conditionEnvironment offers what kpt's does.
var conditionEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("resources", cel.ListType(cel.DynType)),
		cel.DefaultUTCTimeZone(true), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(),
		ext.Strings(), ext.Sets(), ext.Lists(), ext.TwoVarComprehensions(),
	)
})

// conditions evaluates the `when` of functions, and compiles each once.
type conditions struct {
	programs once.Map[string, cel.Program]
}

func (c *conditions) isMet(ctx context.Context, condition string, items []*function.Item) (bool, error) {
	if condition == "" {
		return true, nil
	}
	program, err := c.programs.Get(condition, func() (cel.Program, error) { return compileCondition(condition) })
	if err != nil {
		return false, err
	}
	resources := make([]any, len(items))
	for i, node := range (function.Input{Items: items}).Annotated() {
		// A condition on a name or a namespace is false, and no error, for a resource that has none.
		metadata := yamlnode.Lookup(node, yaml.MetadataField)
		for _, key := range []string{yaml.NameField, yaml.NamespaceField} {
			yamlnode.Put(metadata, yaml.NewStringRNode(yamlnode.Text(metadata, key)).YNode(), key)
		}
		resources[i] = conditionValue(node)
	}
	value, _, err := program.ContextEval(ctx, map[string]any{"resources": resources})
	if err != nil {
		return false, err
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("must be true or false, not a %s", value.Type().TypeName())
	}
	return holds, nil
}

func compileCondition(condition string) (cel.Program, error) {
	environment, err := conditionEnvironment()
	if err != nil {
		return nil, err
	}
	ast, issues := environment.Compile(condition)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s", max(first.Location.Column(), 0)+1, first.Message)
	}
	return environment.Program(ast, cel.CostLimit(conditionCostLimit), cel.InterruptCheckFrequency(100))
}

// conditionValue returns a node as CEL takes data of no known shape.
func conditionValue(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for _, e := range yamlnode.Entries(node) {
			fields[e.Key.Value] = conditionValue(e.Value)
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = conditionValue(item)
		}
		return items
	}
	var value any
	if tag := node.ShortTag(); tag == yaml.NodeTagString || tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}
