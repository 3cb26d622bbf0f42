package builtin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kptdev/krm-functions-catalog/functions/go/apply-replacements/replacements"
	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// targetChoice returns the targets of a replacement that are to be written.
type targetChoice func([]*types.TargetSelector, []*yaml.RNode) []*types.TargetSelector

func applyReplacements(choose targetChoice) editor {
	return func(in function.Input) error {
		var config replacements.Replacements
		if err := config.Config(function.Object(in.Config)); err != nil {
			return err
		}
		return typed(in.Items, func() error {
			// A replacement may select by the annotations that locate a resource.
			roots := in.Annotated()
			nodes := make([]*yaml.RNode, len(roots))
			for i := range roots {
				roots[i] = yaml.CopyYNode(roots[i])
				nodes[i] = yaml.NewRNode(roots[i])
			}
			var given yamledit.Growth
			for _, root := range roots {
				given.Allow(root)
			}
			// One at a time, because a replacement may create the field that the next one needs.
			for i, next := range config.Replacements {
				next.Targets = choose(next.Targets, nodes)
				if _, err := (replacement.Filter{Replacements: []types.Replacement{next}}).Filter(nodes); err != nil {
					return fmt.Errorf("replacements[%d]: %w", i, err)
				}
				growth := given
				for _, root := range roots {
					dropMarks(root)
					if err := growth.Add(root); err != nil {
						return fmt.Errorf("replacements[%d]: %w", i, err)
					}
				}
			}
			for _, root := range roots {
				yamlnode.Walk(root, dropNullTag)
			}
			_, err := in.Returned(roots)
			return err
		})
	}
}

// dropNullTag is needed because kustomize keeps the tag of a null that it fills.
func dropNullTag(n *yaml.Node) {
	if n.Tag == yaml.NodeTagNull {
		n.Tag = ""
	}
}

func allTargets(targets []*types.TargetSelector, _ []*yaml.RNode) []*types.TargetSelector {
	return targets
}

// lacksPrefix starts the annotations that mark, during one replacement, the resources which lack
// a target's field. kustomize parses a selector anew for each resource, so it cannot list them.
const lacksPrefix = "internal.config.kubernetes.io/lacks-field-"

// presentTargets gives each field a target of its own, which rejects the resources that lack it.
// Versions up to v0.1.1 pass over those, and published packages rely on it.
func presentTargets(targets []*types.TargetSelector, nodes []*yaml.RNode) []*types.TargetSelector {
	var narrowed []*types.TargetSelector
	for _, target := range targets {
		if len(target.FieldPaths) == 0 || target.Options != nil && target.Options.Create {
			narrowed = append(narrowed, target)
			continue
		}
		for _, fieldPath := range target.FieldPaths {
			one, mark := *target, lacksPrefix+strconv.Itoa(len(narrowed))
			one.FieldPaths = []string{fieldPath}
			one.Reject = append(slices.Clip(target.Reject), &types.Selector{AnnotationSelector: mark})
			markLacking(nodes, fieldPath, mark)
			narrowed = append(narrowed, &one)
		}
	}
	return narrowed
}

func markLacking(nodes []*yaml.RNode, fieldPath, mark string) {
	path := utils.SmarterPathSplitter(fieldPath, ".")
	for _, node := range nodes {
		if found, err := node.Pipe(&yaml.PathMatcher{Path: path}); err == nil && len(found.Content()) == 0 {
			yamlnode.Put(node.YNode(), yamledit.String("true"), yaml.MetadataField, yaml.AnnotationsField, mark)
		}
	}
}

// dropMarks looks everywhere, because a replacement may have copied a resource's annotations.
func dropMarks(root *yaml.Node) {
	yamlnode.Walk(root, func(n *yaml.Node) {
		for i := len(n.Content) - 2; yamlnode.IsMap(n) && i >= 0; i -= 2 {
			if strings.HasPrefix(n.Content[i].Value, lacksPrefix) {
				n.Content = slices.Delete(n.Content, i, i+2)
			}
		}
	})
}
