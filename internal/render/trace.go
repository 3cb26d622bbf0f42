package render

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Trace is one render that shows the package after each mutator, with the Kptfile that declares it.
// It leaves out the validators, which change nothing.
func (r *Renderer) Trace(ctx context.Context, files krm.Files, show func(kptfile string, mutator v1alpha1.Function, after krm.Files)) error {
	in, err := readKptfiles(files)
	if err != nil || !in.needsRender() {
		return err
	}
	if err := in.readResources(); err != nil {
		return err
	}
	// A pipeline has only the resources of its own package and of those below it.
	var whole []*function.Item
	for _, s := range in.packages["."].family() {
		whole = append(whole, s.items...)
	}
	run := &run{renderer: r, input: in}
	run.take = func(ctx context.Context, s *step, of *subpackage, items []*function.Item) ([]*function.Item, error) {
		if s.isValidator {
			return items, nil
		}
		whole = slices.DeleteFunc(whole, func(item *function.Item) bool { return slices.Contains(items, item) })
		items, err := run.apply(ctx, s, of, items)
		if err != nil {
			return nil, err
		}
		whole = append(whole, items...)
		after, err := in.writeCopies(whole)
		if err == nil {
			show(of.kptfileName(), s.Function, after)
		}
		return items, err
	}
	_, err = run.all(ctx)
	return err
}

// writeCopies is write for items that further functions are yet to get.
func (in *input) writeCopies(items []*function.Item) (krm.Files, error) {
	copies := make([]*function.Item, len(items))
	for i, item := range items {
		copies[i] = &function.Item{Node: yaml.CopyYNode(item.Node), Location: item.Location, Origin: item.Origin}
	}
	attribute(copies)
	return in.write(copies)
}
