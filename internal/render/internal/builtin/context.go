package builtin

import (
	"context"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// ContextImage is the name of kpt's own function that makes each package's context afresh.
const ContextImage = "builtins/gen-pkg-context"

// GenerateContext is that function.
func GenerateContext(_ context.Context, in function.Input) (output function.Output, err error) {
	var generated []*function.Item
	for _, item := range in.Items {
		if item.Is("v1", "ConfigMap") && item.Name() == kpt.ContextName {
			continue
		}
		if output.Items = append(output.Items, item); item.Path != kpt.KptfileName {
			continue
		}
		node := yaml.MustParse(kpt.EmptyContext).YNode()
		if err := putText(node, item.Name(), "data", kpt.ContextNameKey); err != nil {
			return output, err
		}
		generated = append(generated, &function.Item{Node: node, Location: function.Location{Package: item.Package, Path: kpt.ContextFile, Index: function.NoIndex}})
	}
	output.Items = append(output.Items, generated...)
	return output, nil
}
