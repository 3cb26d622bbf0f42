package script

import (
	"errors"
	"fmt"
	"time"

	"github.com/qri-io/starlib/util"
	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// A script can return a list that holds itself, or holds another many times over.
const (
	maxOutputDepth  = 200
	maxOutputValues = 2_000_000
)

// toStarlark keeps the order of keys, so that a script that loops over them gives the same
// result on every run.
func toStarlark(node *yaml.Node) (starlark.Value, error) {
	if node.Kind == yaml.ScalarNode {
		if node.Tag == yaml.NodeTagString {
			return starlark.String(node.Value), nil
		}
		var scalar any
		if err := node.Decode(&scalar); err != nil {
			return nil, err
		}
		return util.Marshal(scalar)
	}
	children := make([]starlark.Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if children[i], err = toStarlark(child); err != nil {
			return nil, err
		}
	}
	if node.Kind == yaml.SequenceNode {
		return starlark.NewList(children), nil
	}
	dict := starlark.NewDict(len(children) / 2)
	for i := 0; i < len(children); i += 2 {
		if err := dict.SetKey(children[i], children[i+1]); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

// encodeItems returns the ResourceList with the items that the script left in resourceList.
func encodeItems(before *yaml.RNode, resourceList starlark.Value) ([]byte, error) {
	list, err := new(encoder).encode(resourceList, 0)
	if err != nil {
		return nil, fmt.Errorf("ctx.resource_list: %w", err)
	}
	items := yaml.NewRNode(list).Field("items")
	if items == nil || items.Value.YNode().Kind != yaml.SequenceNode {
		return nil, errors.New(`ctx.resource_list["items"] is not a list`)
	}
	return function.EncodeItems(before.Field("items").Value.Content(), items.Value.Content())
}

type encoder struct{ values int }

func (e *encoder) encode(value starlark.Value, depth int) (*yaml.Node, error) {
	if e.values++; depth > maxOutputDepth || e.values > maxOutputValues {
		return nil, fmt.Errorf("holds itself, more than %d levels or more than %d values", maxOutputDepth, maxOutputValues)
	}
	switch value := value.(type) {
	case starlark.String:
		return yamledit.String(string(value)), nil
	case starlark.NoneType:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case starlark.Int:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.String()}, nil
	case starlark.Bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(bool(value))}, nil
	case starlark.Float:
		node := &yaml.Node{}
		return node, node.Encode(float64(value))
	case startime.Time:
		node := &yaml.Node{}
		return node, node.Encode(time.Time(value))
	case *starlark.Dict:
		var children []starlark.Value
		for _, entry := range value.Items() {
			children = append(children, entry...)
		}
		return e.encodeAll(yaml.MappingNode, starlark.Tuple(children), depth)
	case *starlark.List:
		return e.encodeAll(yaml.SequenceNode, value, depth)
	case starlark.Tuple:
		return e.encodeAll(yaml.SequenceNode, value, depth)
	}
	return nil, fmt.Errorf("a %s cannot be written as YAML", value.Type())
}

func (e *encoder) encodeAll(kind yaml.Kind, children starlark.Indexable, depth int) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind}
	for i := range children.Len() {
		child, err := e.encode(children.Index(i), depth+1)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	return node, nil
}
