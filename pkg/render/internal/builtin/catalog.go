// Package builtin runs the catalog's common functions in process.
package builtin

import (
	"slices"
	"strings"

	"github.com/kptdev/krm-functions-catalog/functions/go/apply-replacements/replacements"
	setnamespace "github.com/kptdev/krm-functions-catalog/functions/go/set-namespace/transformer"
	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/pkgvar/pkgvar/pkg/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/render/internal/script"
)

// standIn is code that behaves as some versions of one of the catalog's images.
type standIn struct {
	name   string
	tags   []string
	digest string // the one that Porch also runs in process
	// One of edit and run is set.
	edit Editor
	run  function.Func
}

// Other versions behave differently, and "latest" may come to. docs/rendering.md lists these.
var standIns = []standIn{
	{
		name: "set-namespace", tags: []string{"v0.4", "v0.4.1", "v0.4.5"},
		digest: "sha256:f930d9248001fa763799cc81cf2d89bbf83954fc65de0db20ab038a21784f323",
		edit:   fromSDK(setnamespace.Run),
	},
	{
		name: "apply-replacements", tags: []string{"v0.1", "v0.1.0", "v0.1.1"},
		digest: "sha256:85913d4ec8db62053eb060ff1b7e26d13ff8853b75cae4d0461b8a1c7ddd4947",
		run:    inProcess(replaceWherePresent, nil),
	},
	{name: "apply-replacements", tags: []string{"v0.1.5"}, run: inProcess(fromSDK(replacements.ApplyReplacements), nil)},
	{
		name: "starlark", tags: []string{"v0.4", "v0.4.3", "v0.5", "v0.5.0", "v0.5.5"},
		digest: "sha256:6ba3971c64abcd6c3d93039d45721bb5ab496c7fbbc9ac1e685b11577f368ce0",
		run:    script.Run,
	},
	{name: "apply-setters", tags: []string{"v0.2", "v0.2.0", "v0.2.2"}, edit: applySetters},
	{name: "set-annotations", tags: []string{"v0.1", "v0.1.4"}, edit: setAnnotations},
	{name: "set-labels", tags: []string{"v0.1", "v0.1.5"}, edit: setLabelsV1},
	{name: "set-labels", tags: []string{"v0.2", "v0.2.0"}, edit: setLabelsV2},
}

// Find returns the stand-in for a catalog image, or nil. The version is ":tag" or "@digest".
func Find(name, version string) function.Func {
	found := find(name, version)
	if found.edit != nil {
		return found.edit.With(nil)
	}
	return found.run
}

// FindEditor is Find for the stand-ins that are Editors.
func FindEditor(name, version string) Editor { return find(name, version).edit }

func find(name, version string) standIn {
	tag, isTag := strings.CutPrefix(version, ":")
	for _, candidate := range standIns {
		if candidate.name == name && (isTag && slices.Contains(candidate.tags, tag) || version == "@"+candidate.digest) {
			return candidate
		}
	}
	return standIn{}
}

// Tags returns the tags of a catalog image that have a stand-in.
func Tags(name string) []string {
	var tags []string
	for _, candidate := range standIns {
		if candidate.name == name {
			tags = append(tags, candidate.tags...)
		}
	}
	return tags
}

func fromSDK(process fn.ResourceListProcessorFunc) func(*fn.ResourceList) error {
	return func(list *fn.ResourceList) error {
		ok, err := process(list)
		// set-namespace reports a bad config as an error result, and yet claims success.
		if err == nil && (!ok || list.Results.ExitCode() != 0) {
			return errFailed
		}
		return err
	}
}
