package script

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/qri-io/starlib/util"
	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// converter turns YAML into a script's values, and those into YAML again.
type converter struct {
	// dates holds how each date was spelt, by its timestamp.
	dates  map[string]string
	growth yamledit.Growth
}

// toStarlark keeps the order of keys, so that a script that loops over them gives the same
// result on every run.
func (c *converter) toStarlark(node *yaml.Node) (starlark.Value, error) {
	if node.Kind == yaml.ScalarNode {
		return c.scalar(node)
	}
	children := make([]starlark.Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if children[i], err = c.toStarlark(child); err != nil {
			return nil, err
		}
	}
	if node.Kind == yaml.SequenceNode {
		return starlark.NewList(children), nil
	}
	dict := starlark.NewDict(len(children) / 2)
	for i := 0; i < len(children); i += 2 {
		key, spelling := children[i], node.Content[i].Value
		if _, isText := key.(starlark.String); !isText && strings.ToLower(key.String()) != spelling {
			key = starlark.String(spelling) // 1.10 would come back as another key
		}
		if err := dict.SetKey(key, children[i+1]); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

func (c *converter) scalar(node *yaml.Node) (starlark.Value, error) {
	if node.Tag == yaml.NodeTagString {
		return starlark.String(node.Value), nil
	}
	var scalar any
	if err := node.Decode(&scalar); err != nil {
		return nil, err
	}
	if date, ok := scalar.(time.Time); ok {
		c.dates[date.Format(time.RFC3339Nano)] = node.Value
	}
	return util.Marshal(scalar)
}

// encode refuses a value that holds itself, or another many times over, and so is endless once it is written out.
func (c *converter) encode(value starlark.Value, depth int) (*yaml.Node, error) {
	if depth > yamledit.MaxDepth {
		return nil, fmt.Errorf("a value holds itself, or more than %d levels", yamledit.MaxDepth)
	}
	text, _ := starlark.AsString(value)
	if number, ok := value.(starlark.Int); ok {
		text = number.String()
	}
	if err := c.growth.AddValue(text); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case starlark.String:
		return yamledit.String(text), nil
	case starlark.NoneType:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case starlark.Int:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}, nil
	case starlark.Bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(bool(value))}, nil
	case starlark.Float:
		node := &yaml.Node{}
		return node, node.Encode(float64(value))
	case startime.Time:
		timestamp := time.Time(value).Format(time.RFC3339Nano)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: cmp.Or(c.dates[timestamp], timestamp)}, nil
	case *starlark.Dict:
		var children []starlark.Value
		for _, entry := range value.Items() {
			children = append(children, entry...)
		}
		return c.encodeAll(yaml.MappingNode, starlark.Tuple(children), depth)
	case *starlark.List:
		return c.encodeAll(yaml.SequenceNode, value, depth)
	case starlark.Tuple:
		return c.encodeAll(yaml.SequenceNode, value, depth)
	}
	return nil, fmt.Errorf("a %s cannot be written as YAML", value.Type())
}

func (c *converter) encodeAll(kind yaml.Kind, children starlark.Indexable, depth int) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind}
	for i := range children.Len() {
		child, err := c.encode(children.Index(i), depth+1)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	return node, nil
}
