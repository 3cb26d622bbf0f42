package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	kptfilev1 "github.com/kptdev/kpt/pkg/api/kptfile/v1"
	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// run is one render on its way through the pipelines.
type run struct {
	*input
	renderer  *Renderer
	pipelines map[*subpackage][]*step
	warnings  []string
	// take, if set, stands in for apply.
	take func(context.Context, *step, *subpackage, []*function.Item) ([]*function.Item, error)
}

// all runs every pipeline, and returns the resources that are left.
func (r *run) all(ctx context.Context) (items []*function.Item, err error) {
	root := r.packages["."]
	r.pipelines = map[*subpackage][]*step{}
	for _, s := range root.family() {
		if r.pipelines[s], err = r.steps(s); err != nil {
			return nil, err
		}
	}
	if strings.EqualFold(yamlnode.Text(root.root, yaml.MetadataField, yaml.AnnotationsField, kptfilev1.BFSRenderAnnotation), "true") {
		items, err = r.parentsFirst(ctx, root)
	} else {
		items, err = r.childrenFirst(ctx, root)
	}
	attribute(items)
	return items, err
}

// family returns a package and all below it, each before its children.
func (s *subpackage) family() []*subpackage {
	family := []*subpackage{s}
	for _, child := range s.children {
		family = append(family, child.family()...)
	}
	return family
}

func (r *run) childrenFirst(ctx context.Context, s *subpackage) ([]*function.Item, error) {
	var items []*function.Item
	for _, child := range s.children {
		rendered, err := r.childrenFirst(ctx, child)
		if err != nil {
			return nil, err
		}
		items = append(items, rendered...)
	}
	return r.pipeline(ctx, s, append(items, s.items...))
}

func (r *run) parentsFirst(ctx context.Context, s *subpackage) ([]*function.Item, error) {
	family := s.family()
	var items []*function.Item
	for _, member := range family {
		items, member.items = append(items, member.items...), nil
	}
	items, err := r.pipeline(ctx, s, items)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		owner := r.packages[item.Package]
		if !slices.Contains(family, owner) {
			owner = s
		}
		owner.items = append(owner.items, item)
	}
	items = s.items
	for _, child := range s.children {
		rendered, err := r.parentsFirst(ctx, child)
		if err != nil {
			return nil, err
		}
		items = append(items, rendered...)
	}
	return items, nil
}

func (r *run) pipeline(ctx context.Context, of *subpackage, items []*function.Item) (_ []*function.Item, err error) {
	take := r.apply
	if r.take != nil {
		take = r.take
	}
	for _, s := range r.pipelines[of] {
		if items, err = take(ctx, s, of, items); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// apply runs one function on the items that it selects, and returns all items.
func (r *run) apply(ctx context.Context, s *step, of *subpackage, items []*function.Item) ([]*function.Item, error) {
	selected := slices.DeleteFunc(slices.Clone(items), func(item *function.Item) bool { return !s.selects(item) })
	if holds, err := r.renderer.conditions.isMet(ctx, s.When, selected); err != nil {
		return nil, fmt.Errorf("%s: when: %w", s.position, err)
	} else if !holds {
		return items, nil
	}
	call, timeout, err := r.renderer.find(s.Function)
	if err != nil {
		return nil, &functionError{Function: s.label(), Err: err}
	}
	if s.isValidator {
		for i, item := range selected {
			selected[i] = &function.Item{Node: yaml.CopyYNode(item.Node), Location: item.Location, Origin: item.Origin}
		}
	}
	config, folder := r.configOf(s, of, items)
	output, err := callSafely(ctx, call, function.Input{Items: selected, Config: config, TimeLimit: cmp.Or(r.renderer.options.Timeout, timeout)})
	if err == nil {
		err = locate(output.Items, of.folder, folder)
	}
	if err != nil {
		return nil, &functionError{Function: s.label(), Results: output.Results, Stderr: output.Stderr, Err: err}
	}
	for _, result := range output.Results {
		if result.Severity != fn.Info && result.Severity != "" {
			r.warnings = append(r.warnings, fmt.Sprintf("function %s: %s", s.label(), describe(result)))
		}
	}
	switch {
	case s.isValidator:
		return items, nil
	case len(s.Selectors)+len(s.Exclude) > 0:
		output.Items = withReturned(items, selected, output.Items)
	}
	if err := r.checkEncrypted(output.Items); err != nil {
		return nil, &functionError{Function: s.label(), Err: err}
	}
	return output.Items, nil
}

func callSafely(ctx context.Context, call function.Func, in function.Input) (_ function.Output, err error) {
	defer function.Recover(&err)
	return call(ctx, in)
}

// locate checks what a function returned. A new resource goes to the function's package, in a
// file that is named after it.
func locate(items []*function.Item, packageFolder, folder string) error {
	taken := make(map[function.Location]bool, len(items))
	for _, item := range items {
		if err := item.TakeLocation(); err != nil {
			return fmt.Errorf("bad output: %w", err)
		}
		item.Package = cmp.Or(item.Package, packageFolder)
		if item.Path == "" {
			item.Path = path.Join(folder, item.Namespace(), strings.ToLower(item.Kind())+"_"+item.NameOrPrefix()+".yaml")
		}
		item.Path = path.Clean(item.Path)
		err := checkResource(item)
		switch {
		case strings.HasPrefix(item.Path+"/", "../"):
			err = errors.New("that is outside of package")
		case taken[item.Location] && item.Index != function.NoIndex:
			err = fmt.Errorf("two resources have the index %d; a copy needs its own path or index annotation", item.Index)
		}
		if err != nil {
			return fmt.Errorf("bad output: %s: %w", item.File(), err)
		}
		taken[item.Location] = true
	}
	return nil
}
