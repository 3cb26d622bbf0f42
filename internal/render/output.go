package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render/internal/function"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// write returns the package with items in place of the resources that were read.
func (in *input) write(items []*function.Item) (krm.Files, error) {
	byFile := map[string][]*function.Item{}
	for _, item := range in.inLists(items) {
		name := item.File()
		byFile[name] = append(byFile[name], item)
	}
	result := in.files.Clone()
	maps.DeleteFunc(result, func(name, _ string) bool { return in.texts[name] != nil })
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		text, err := in.writeFile(name, inOrder(byFile[name]))
		if err != nil {
			return nil, fmt.Errorf("writing what the functions changed: %w", krm.InFile(name, err))
		}
		result[name] = text
	}
	if _, ok := result[krm.KptfileName]; !ok {
		return nil, errors.New("the pipeline removed the Kptfile: a mutator must print every resource that is to stay")
	}
	return result, in.checkNewFiles(byFile, result)
}

// checkNewFiles refuses a file that cannot be written, or that replaces one which the functions were never shown.
func (in *input) checkNewFiles(written map[string][]*function.Item, result krm.Files) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(name string) bool { return in.texts[name] != nil })
	if len(names) == 0 {
		return nil
	}
	folders := map[string]bool{".": true}
	for name := range in.files {
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, name := range names {
		switch _, exists := in.files[name]; {
		case !fs.ValidPath(name) || strings.ContainsAny(name, "\\\x00") || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
			return fmt.Errorf("a function may not write to %q", name)
		case exists && !in.isBlank(name):
			return fmt.Errorf("a function would overwrite %q, which is not one of the package's resource files", name)
		case folders[name]:
			return fmt.Errorf("a function would overwrite the folder %q", name)
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, isFile := result[folder]; isFile {
				return fmt.Errorf("a function would write %q, but %q is a file", name, folder)
			}
		}
	}
	return nil
}

func (in *input) isBlank(name string) bool {
	return mayContainResources(name) && strings.TrimSpace(in.files[name]) == ""
}

// inOrder sorts a file's items. Those with no index are numbered as kpt does: from the highest there is.
func inOrder(items []*function.Item) []*function.Item {
	next := 0
	for _, item := range items {
		next = max(next, item.Index)
	}
	for _, item := range items {
		if item.Index == function.NoIndex {
			item.Index, next = next, next+1
		}
	}
	slices.SortStableFunc(items, func(a, b *function.Item) int { return cmp.Compare(a.Index, b.Index) })
	return items
}

// writeFile edits the documents that keep their order where they stand, and appends the others.
func (in *input) writeFile(name string, items []*function.Item) (string, error) {
	if in.encrypted[name] != nil {
		return in.files[name], nil
	}
	original := in.texts[name]
	if original == nil && kpt.IsJSON(name) && len(items) == 1 {
		return asJSON(items[0].Node)
	}
	if original == nil {
		original, _ = yamledit.Open("") // no text has no mistake
	}
	recognize(name, original, items)
	file, stays, last := original.Clone(), map[int]bool{}, -1
	for ; len(items) > 0 && items[0].Origin.File == name && items[0].Origin.Document > last; items = items[1:] {
		last = items[0].Origin.Document
		stays[last] = true
		if err := file.Rewrite(last, items[0].Node); err != nil {
			return "", err
		}
	}
	// A document of comments alone stays.
	for document, root := range slices.Backward(original.Roots()) {
		if !stays[document] && !yamlnode.IsNull(root) {
			if err := file.RemoveDocument(document); err != nil {
				return "", err
			}
		}
	}
	for _, item := range items {
		if err := in.appendItem(file, item); err != nil {
			return "", err
		}
	}
	return file.Text(), nil
}

// appendItem brings along the text of a resource that was moved or copied.
func (in *input) appendItem(file *yamledit.File, item *function.Item) error {
	source := in.texts[item.Origin.File]
	if source == nil || kpt.IsJSON(item.Origin.File) != kpt.IsJSON(item.Path) {
		return file.AppendDocument(item.Node)
	}
	edited := source.Extract(item.Origin.Document)
	if err := edited.Rewrite(0, item.Node); err != nil {
		return err
	}
	return file.AppendCopy(edited, 0)
}

// recognize takes a resource that a generator made anew for the one of that name which its file had.
func recognize(name string, original *yamledit.File, items []*function.Item) {
	isNew := func(item *function.Item) bool { return item.Origin == function.Origin{} }
	if !slices.ContainsFunc(items, isNew) {
		return
	}
	id := func(item *function.Item) [3]string { return [3]string{item.Kind(), item.Namespace(), item.Name()} }
	documents := map[[3]string]int{}
	for document, root := range original.Roots() {
		documents[id(&function.Item{Node: root})] = document
	}
	for _, item := range items {
		if document, found := documents[id(item)]; found && isNew(item) {
			item.Origin = function.Origin{File: name, Document: document}
			function.RestoreForm(function.Expand(original.Get(document)), item.Node)
		}
	}
}

func asJSON(resource *yaml.Node) (string, error) {
	compact, err := yaml.NewRNode(resource).MarshalJSON()
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	err = json.Indent(&text, compact, "", "  ")
	return text.String() + "\n", err
}
