package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/internal/render/internal/script"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// standIn is code that behaves as some versions of one of the catalog's images.
type standIn struct {
	name   string
	tags   []string
	digest string // the one that Porch also runs in process
	edit   editor // nil for starlark
}

// Other versions behave differently, and "latest" may come to. docs/rendering.md lists these.
var standIns = []standIn{
	{name: "set-namespace", tags: []string{"v0.1", "v0.1.4"}, edit: setNamespaceV1},
	{name: "set-namespace", tags: []string{"v0.2", "v0.2.0"}, edit: setNamespaceV2},
	{name: "set-namespace", tags: []string{"v0.3.0", "v0.3.1"}, edit: setNamespaceV3("ClusterRoleBinding")},
	{name: "set-namespace", tags: []string{"v0.3", "v0.3.2", "v0.3.3", "v0.3.4"}, edit: setNamespaceV3(bindingKinds...)},
	{name: "set-namespace", tags: []string{"v0.4.0"}, edit: setEveryNamespace},
	{
		name: "set-namespace", tags: []string{"v0.4", "v0.4.1", "v0.4.2", "v0.4.3", "v0.4.4", "v0.4.5"}, edit: setNamespaceV4,
		digest: "sha256:f930d9248001fa763799cc81cf2d89bbf83954fc65de0db20ab038a21784f323",
	},
	{
		name: "apply-replacements", tags: []string{"v0.1", "v0.1.0", "v0.1.1"}, edit: applyReplacements(presentTargets),
		digest: "sha256:85913d4ec8db62053eb060ff1b7e26d13ff8853b75cae4d0461b8a1c7ddd4947",
	},
	{name: "apply-replacements", tags: []string{"v0.1.2", "v0.1.5"}, edit: applyReplacements(allTargets)},
	{
		name: "starlark", tags: []string{"v0.2", "v0.2.1", "v0.2.2", "v0.3", "v0.3.0", "v0.4", "v0.4.0", "v0.4.1", "v0.4.2", "v0.4.3", "v0.5", "v0.5.0", "v0.5.1", "v0.5.2", "v0.5.3", "v0.5.4", "v0.5.5"},
		digest: "sha256:6ba3971c64abcd6c3d93039d45721bb5ab496c7fbbc9ac1e685b11577f368ce0",
	},
	{name: "apply-setters", tags: []string{"v0.1.0"}, edit: setters{skipFlowAndEmpty: true}.apply},
	{name: "apply-setters", tags: []string{"v0.1", "v0.1.1"}, edit: setters{mustMatch: true}.apply},
	{name: "apply-setters", tags: []string{"v0.2", "v0.2.0", "v0.2.1", "v0.2.2"}, edit: setters{}.apply},
	{name: "search-replace", tags: []string{"v0.1", "v0.1.0", "v0.1.1"}, edit: searchReplaceV1},
	{name: "search-replace", tags: []string{"v0.2", "v0.2.0"}, edit: searchReplaceV2},
	{name: "set-annotations", tags: []string{"v0.1", "v0.1.4"}, edit: setAnnotations},
	{name: "set-labels", tags: []string{"v0.1", "v0.1.5"}, edit: setLabelsV1},
	{name: "set-labels", tags: []string{"v0.2", "v0.2.0", "v0.2.1"}, edit: setLabelsV2},
}

// Catalog holds the stand-ins. Its zero value is ready, and it is safe for concurrent use.
type Catalog struct {
	scripts script.Runner
}

// Find returns the stand-in for a catalog image, or nil. The version is ":tag" or "@digest".
func (c *Catalog) Find(name, version string) function.Func {
	tag, isTag := strings.CutPrefix(version, ":")
	for _, s := range standIns {
		if s.name == name && (isTag && slices.Contains(s.tags, tag) || s.digest != "" && version == "@"+s.digest) {
			if s.edit == nil {
				return c.scripts.Run
			}
			return s.edit.run
		}
	}
	return nil
}

// Tags returns the tags of a catalog image that have a stand-in.
func Tags(name string) []string {
	var tags []string
	for _, s := range standIns {
		if s.name == name {
			tags = append(tags, s.tags...)
		}
	}
	slices.Sort(tags)
	return tags
}

// editor changes the fields of its items in place. It adds, removes and moves none.
type editor func(function.Input) error

// warnings are what an editor has to say although it has succeeded.
type warnings []string

func (w warnings) Error() string { return strings.Join(w, "; ") }

func (e editor) run(_ context.Context, in function.Input) (function.Output, error) {
	output, err := function.Output{Items: in.Items}, e(in)
	messages, succeeded := errors.AsType[warnings](err)
	if !succeeded {
		return output, err
	}
	for _, message := range messages {
		output.Results = append(output.Results, fn.GeneralResult(message, fn.Warning))
	}
	return output, nil
}

// each edits every item, and names the one on which that fails.
func each(items []*function.Item, edit func(*function.Item) error) error {
	var growth yamledit.Growth
	for _, item := range items {
		err := func() (err error) {
			defer function.Recover(&err)
			growth.Allow(item.Node)
			if err := edit(item); err != nil {
				return err
			}
			return growth.Add(item.Node)
		}()
		if err != nil {
			return fmt.Errorf("%s: %w", item, err)
		}
	}
	return nil
}

// deployed returns the items that are not local config.
func deployed(items []*function.Item) []*function.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item *function.Item) bool {
		local := item.Annotation(fn.KptLocalConfig)
		return local != "" && local != "false"
	})
}
