package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-catalog/functions/go/apply-replacements/replacements"
	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// replaceWherePresent is apply-replacements up to v0.1.1, which passes over a target that lacks
// the field. Published packages rely on that, and the catalog's module now fails there.
func replaceWherePresent(list *fn.ResourceList) error {
	var config replacements.Replacements
	if err := config.Config(list.FunctionConfig); err != nil {
		return err
	}
	nodes := make([]*yaml.RNode, len(list.Items))
	for i, item := range list.Items {
		nodes[i] = item.MoveToResourceNode()
	}
	// One at a time, because a replacement may create the field that the next one needs.
	for i, next := range config.Replacements {
		next.Targets = presentTargets(next.Targets, nodes)
		if _, err := (replacement.Filter{Replacements: []types.Replacement{next}}).Filter(nodes); err != nil {
			return fmt.Errorf("replacements[%d]: %w", i, err)
		}
	}
	for i, node := range nodes {
		list.Items[i] = fn.MoveToKubeObject(node)
	}
	return nil
}

// presentTargets gives each field a target of its own, which rejects the resources that lack it.
func presentTargets(targets []*types.TargetSelector, nodes []*yaml.RNode) []*types.TargetSelector {
	var narrowed []*types.TargetSelector
	for _, target := range targets {
		if len(target.FieldPaths) == 0 || target.Options != nil && target.Options.Create {
			narrowed = append(narrowed, target)
			continue
		}
		for _, fieldPath := range target.FieldPaths {
			one := *target
			one.FieldPaths = []string{fieldPath}
			if ids := idsLacking(fieldPath, nodes); len(ids) > 0 {
				lacking := &types.Selector{AnnotationSelector: fmt.Sprintf("%s in (%s)", kioutil.IdAnnotation, strings.Join(ids, ","))}
				one.Reject = append(slices.Clip(target.Reject), lacking)
			}
			narrowed = append(narrowed, &one)
		}
	}
	return narrowed
}

func idsLacking(fieldPath string, nodes []*yaml.RNode) []string {
	var ids []string
	for _, node := range nodes {
		found, err := node.Pipe(&yaml.PathMatcher{Path: utils.SmarterPathSplitter(fieldPath, ".")})
		if err == nil && len(found.Content()) == 0 {
			ids = append(ids, node.GetAnnotations(kioutil.IdAnnotation)[kioutil.IdAnnotation])
		}
	}
	return ids
}
