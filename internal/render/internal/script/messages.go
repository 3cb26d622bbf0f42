package script

import (
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// task is what a worker is sent.
type task struct {
	Name, Source string
	ResourceList flatTree
	TimeLimit    time.Duration
	MaxSteps     uint64
	MaxBytes     uint64
}

// outcome is what a worker answers.
type outcome struct {
	ResourceList           flatTree
	Failure                string
	OutOfTime, OutOfMemory bool
	Printed                string
	Steps                  uint64
	// Last says that the worker takes no more tasks: its script still runs, or has left much garbage.
	Last bool
}

// flatTree is a tree with no aliases, comments or positions, parents first. It is sent several times faster than nodes are.
type flatTree struct {
	Tags, Values            []string
	Kinds, Styles, Children []uint32
}

func flatten(root *yaml.Node) (f flatTree) {
	yamlnode.Walk(root, func(n *yaml.Node) {
		f.Tags, f.Values = append(f.Tags, n.Tag), append(f.Values, n.Value)
		f.Kinds, f.Styles, f.Children = append(f.Kinds, uint32(n.Kind)), append(f.Styles, uint32(n.Style)), append(f.Children, uint32(len(n.Content)))
	})
	return f
}

func (f flatTree) tree() *yaml.Node {
	nodes, taken := make([]yaml.Node, len(f.Kinds)), 0
	var next func() *yaml.Node
	next = func() *yaml.Node {
		i, n := taken, &nodes[taken]
		taken++
		n.Kind, n.Style, n.Tag, n.Value = yaml.Kind(f.Kinds[i]), yaml.Style(f.Styles[i]), f.Tags[i], f.Values[i]
		if f.Children[i] > 0 {
			n.Content = make([]*yaml.Node, f.Children[i])
		}
		for child := range n.Content {
			n.Content[child] = next()
		}
		return n
	}
	return next()
}
