package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
)

var errFailed = errors.New("failed")

// Editor changes the fields of a list's items in place. It adds, removes and moves none, and
// does not care which file holds which.
type Editor func(*fn.ResourceList) error

// With returns a function that edits the resources in more along with those of its input.
func (e Editor) With(more []*yaml.Node) function.Func { return inProcess(e, more) }

// inProcess makes a function of apply. It does not use the SDK's own entry points:
// one sorts the items, and the other serialises each of them twice more.
func inProcess(apply func(*fn.ResourceList) error, more []*yaml.Node) function.Func {
	return func(_ context.Context, resourceList io.Reader) (output function.Output, err error) {
		defer function.Recover(&err)
		data, err := io.ReadAll(resourceList)
		if err != nil {
			return output, err
		}
		list, err := fn.ParseResourceList(data)
		if err != nil {
			return output, err
		}
		before := make([]*yaml.Node, len(list.Items))
		for i, item := range list.Items {
			before[i] = item.CopyToResourceNode().YNode()
		}
		for _, node := range more {
			list.Items = append(list.Items, fn.MoveToKubeObject(yaml.NewRNode(node)))
		}
		if err := apply(list); err != nil {
			return function.Output{Results: function.Messages(list.Results)}, err
		}
		items := make([]*yaml.Node, len(list.Items)-len(more))
		for i := range items {
			items[i] = list.Items[i].MoveToResourceNode().YNode()
		}
		output.ResourceList, err = function.EncodeItems(before, items)
		return output, err
	}
}

// filterItems runs a kyaml filter that edits resources in place.
func filterItems(items fn.KubeObjects, filter kio.Filter) error {
	for _, item := range items {
		id := fmt.Sprintf("%s %s", item.GetKind(), item.GetName())
		node := item.MoveToResourceNode()
		if _, err := filter.Filter([]*yaml.RNode{node}); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		*item = *fn.MoveToKubeObject(node)
	}
	return nil
}
