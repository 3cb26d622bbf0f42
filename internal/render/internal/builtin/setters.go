package builtin

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-catalog/functions/go/apply-setters/applysetters"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// setters is apply-setters, with what tells its versions apart.
type setters struct {
	// mustMatch fails if no field has any of the setters.
	mustMatch bool
	// skipFlowAndEmpty passes over a list in brackets and a field with no value.
	skipFlowAndEmpty bool
}

func (s setters) apply(in function.Input) error {
	data, err := dataOf(in.Config)
	if err != nil {
		return err
	}
	// In order, because one setter's value may name another setter.
	var filter applysetters.ApplySetters
	for _, name := range slices.Sorted(maps.Keys(data)) {
		filter.Setters = append(filter.Setters, applysetters.Setter{Name: name, Value: data[name]})
	}
	var growth yamledit.Growth
	err = typed(in.Items, func() error {
		return each(in.Items, func(item *function.Item) error {
			for _, field := range s.markedFields(item.Node) {
				growth.Allow(field.Value)
				if err := cmp.Or(applyTo(field, &filter), growth.Add(field.Value)); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err == nil && s.mustMatch && len(filter.Results) == 0 {
		return errors.New("no field has any of the setters; v0.2 allows that")
	}
	return err
}

// markedFields returns the fields and list items with a setter's comment. The module takes
// quadratic time over a whole map.
func (s setters) markedFields(node *yaml.Node) (fields []yamlnode.Entry) {
	isMarked := func(n *yaml.Node) bool {
		return strings.HasPrefix(n.LineComment, applysetters.SetterCommentIdentifier)
	}
	for i, value := range node.Content {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: "item"}
		if yamlnode.IsMap(node) {
			if i%2 == 0 {
				continue
			}
			key = node.Content[i-1]
		}
		switch {
		case yamlnode.IsMap(value) || !isMarked(key) && !isMarked(value):
			fields = append(fields, s.markedFields(value)...)
		case !s.skipFlowAndEmpty || !yamlnode.IsEmpty(value) && value.Style != yaml.FlowStyle:
			fields = append(fields, yamlnode.Entry{Key: key, Value: value})
		}
	}
	return fields
}

func applyTo(field yamlnode.Entry, filter *applysetters.ApplySetters) error {
	key, value := *field.Key, field.Value
	comment := value.LineComment
	if yamlnode.IsList(value) {
		// The module looks for a list's comment, and leaves it, in a place that depends on the list's style.
		key.LineComment = cmp.Or(comment, key.LineComment)
		value.LineComment = key.LineComment
	}
	_, err := filter.Filter([]*yaml.RNode{yaml.NewRNode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&key, value}})})
	value.LineComment = comment
	if yamlnode.IsList(value) {
		value.Style &^= yaml.FoldedStyle
		*value = *function.Expand(value) // a setter's value may have aliases
	}
	return err
}
