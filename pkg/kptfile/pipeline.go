package kptfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

const (
	pipelineKey   = "pipeline"
	mutatorsKey   = "mutators"
	validatorsKey = "validators"
)

// SetPipeline replaces the functions that variant put in the pipeline with those of p; nil
// removes them. Every other function keeps its place and text, and so does a function of
// the variant's that is already right. A list or pipeline that this empties is removed.
func SetPipeline(text, variant string, p *v1alpha1.Pipeline) (string, error) {
	if p == nil {
		p = &v1alpha1.Pipeline{}
	}
	if err := checkPipeline(variant, p); err != nil {
		return "", err
	}
	lists := []functionList{{mutatorsKey, p.Mutators}, {validatorsKey, p.Validators}}
	if len(p.Mutators) == 0 {
		slices.Reverse(lists) // fill before emptying, so that `pipeline` stays where it is
	}
	return edit(text, func(e editor) error {
		for _, list := range lists {
			if err := e.setFunctions(list, variant, p.Position); err != nil {
				return err
			}
		}
		return nil
	})
}

// functionList is a variant's mutators or its validators.
type functionList struct {
	key       string
	functions []v1alpha1.Function
}

// checkPipeline refuses what would write functions that the next pass cannot recognise.
func checkPipeline(variant string, p *v1alpha1.Pipeline) error {
	if variant == "" {
		return errors.New("the variant has no name")
	}
	if p.Position != "" && p.Position != v1alpha1.Prepend && p.Position != v1alpha1.Append {
		return fmt.Errorf("pipeline.position: %q is neither %s nor %s", p.Position, v1alpha1.Prepend, v1alpha1.Append)
	}
	for _, list := range []functionList{{mutatorsKey, p.Mutators}, {validatorsKey, p.Validators}} {
		for i, fn := range list.functions {
			if strings.Contains(fn.Name, ".") {
				return fmt.Errorf("pipeline.%s[%d].name: %q must not contain a dot", list.key, i, fn.Name)
			}
		}
	}
	return nil
}

func (e editor) setFunctions(list functionList, variant string, position v1alpha1.Position) error {
	path := []string{pipelineKey, list.key}
	old, err := e.items(path)
	if err != nil {
		return err
	}
	owned := func(fn *yaml.Node) bool { return OwnedBy(yamlnode.Text(fn, "name"), variant) }
	others := slices.DeleteFunc(slices.Clone(old), owned)
	// Only a function at the proper end of the list can stay where it is.
	var ours, inPlace []*yaml.Node
	for i, fn := range list.functions {
		ours = append(ours, functionNode(fn, functionName(variant, fn.Name, i)))
	}
	if position == v1alpha1.Append {
		inPlace = old[len(old)-leading(reversed(old), owned):]
	} else {
		inPlace = old[:leading(old, owned)]
	}
	for i := range min(len(ours), len(inPlace)) {
		if yamlnode.Equal(ours[i], inPlace[i]) {
			ours[i] = inPlace[i]
		}
	}
	items := slices.Concat(ours, others)
	if position == v1alpha1.Append {
		items = slices.Concat(others, ours)
	}
	if slices.Equal(old, items) {
		return nil
	}
	if pipeline := e.file.Get(e.doc, pipelineKey); list.key == mutatorsKey && !yamlnode.IsEmpty(pipeline) && e.file.Get(e.doc, path...) == nil {
		// Mutators run first, so a new list of them goes above the validators.
		first := mapping(field{mutatorsKey, &yaml.Node{Kind: yaml.SequenceNode, Content: items}})
		first.Content = append(first.Content, pipeline.Content...)
		return e.file.Set(e.doc, []string{pipelineKey}, first)
	}
	return e.setItems(path, items)
}

// leading counts the items at the start that match.
func leading(items []*yaml.Node, match func(*yaml.Node) bool) int {
	n := 0
	for n < len(items) && match(items[n]) {
		n++
	}
	return n
}

func reversed(items []*yaml.Node) []*yaml.Node {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

// KeepMutators removes the mutators whose name is not kept.
func KeepMutators(text string, kept func(name string) bool) (string, error) {
	return edit(text, func(e editor) error {
		path := []string{pipelineKey, mutatorsKey}
		functions, err := e.items(path)
		remaining := slices.DeleteFunc(slices.Clone(functions), func(fn *yaml.Node) bool { return !kept(yamlnode.Text(fn, "name")) })
		if len(remaining) == len(functions) {
			return err
		}
		return e.setItems(path, remaining)
	})
}
