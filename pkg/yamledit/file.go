package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// File is a text open for editing. An edit parses only its own document again, and one
// that fails changes nothing. A File is not safe for concurrent use.
type File struct {
	preamble  string // a byte order mark, and the comments of a text with no document
	lineBreak string
	documents []*document
	// whole is true while the file has every document that Open read.
	whole bool
}

// Open parses text as Parse does.
func Open(text string) (*File, error) {
	body := charset.Body(text)
	known, _, err := recall(body)
	if err != nil {
		return nil, err
	}
	nodes := known.documents
	f := &File{lineBreak: lineBreakOf(body), documents: make([]*document, len(nodes)), whole: true}
	var lines []int
	if len(nodes) > 1 {
		lines = lineOffsets(body)
	}
	end := len(body)
	for i, n := range slices.Backward(nodes) {
		start, line := 0, 1
		if i > 0 {
			start, line = lines[n.Line-1], n.Line
		}
		f.documents[i] = &document{text: body[start:end], firstLine: line, root: n.Content[0], opened: n}
		end = start
	}
	f.preamble = text[:len(text)-len(body)+end]
	return f, nil
}

// Clone returns a File that can be edited without changing f.
func (f *File) Clone() *File {
	clone := &File{preamble: f.preamble, lineBreak: f.lineBreak, documents: make([]*document, len(f.documents)), whole: f.whole}
	for i, d := range f.documents {
		clone.documents[i] = new(*d)
	}
	return clone
}

// Text returns the text with the edits made so far.
func (f *File) Text() string {
	parts := []string{f.preamble}
	for _, d := range f.documents {
		parts = append(parts, d.text)
	}
	text := strings.Join(parts, "")
	f.rememberSwapped(charset.Body(text))
	return text
}

// Roots returns the root node of each document. Callers must not change the nodes; an
// edit replaces those of its document.
func (f *File) Roots() []*yaml.Node {
	roots := make([]*yaml.Node, len(f.documents))
	for i, d := range f.documents {
		roots[i] = d.root
	}
	return roots
}

// Get returns the node at path, through aliases and merge keys, or nil if there is none.
// Callers must not change it.
func (f *File) Get(doc int, path ...string) *yaml.Node {
	if f.check(doc) != nil {
		return nil
	}
	return yamlnode.Lookup(f.documents[doc].root, path...)
}

// Set puts value at path, creating the mappings that are missing. Whatever already means
// the same, at any depth of value, keeps its text. An empty path sets the whole document.
func (f *File) Set(doc int, path []string, value *yaml.Node) error {
	return f.set(doc, path, value, nil)
}

// SetItems makes the list at path hold items. Those that are nodes of that list, as Get
// returned it, keep their text; all others are written anew.
func (f *File) SetItems(doc int, path []string, items []*yaml.Node) error {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: items}
	return f.set(doc, path, list, list)
}

func (f *File) set(doc int, path []string, value, exactList *yaml.Node) error {
	if err := f.check(doc); err != nil {
		return err
	}
	if err := checkWritable(value, len(path)+1); err != nil {
		return fmt.Errorf("setting %s: %w", pathName(path), err)
	}
	if old := f.Get(doc, path...); old != nil && yamlnode.Equal(old, value) {
		return nil
	}
	return f.edit(f.documents[doc], path, value, exactList)
}

// Delete removes the key or item at path, if there is one. Comments above it stay.
func (f *File) Delete(doc int, path []string) error {
	if err := f.check(doc); err != nil {
		return err
	}
	if len(path) == 0 {
		return errors.New("deleting needs a path; RemoveDocument removes a document")
	}
	if f.Get(doc, path...) == nil {
		return nil
	}
	return f.edit(f.documents[doc], path, nil, nil)
}

// DeleteEmpty removes the key at path if its value is null or empty, and then each parent
// that this leaves empty. A key with a comment on its line is somebody's, and stays.
func (f *File) DeleteEmpty(doc int, path []string) error {
	for ; len(path) > 0; path = path[:len(path)-1] {
		value, parent := f.Get(doc, path...), f.Get(doc, path[:len(path)-1]...)
		if value == nil || !yamlnode.IsEmpty(value) || parent.Kind != yaml.MappingNode {
			return f.check(doc)
		}
		if i := ownKey(parent, path[len(path)-1]); i < 0 || parent.Content[i].LineComment+value.LineComment != "" {
			return nil
		}
		if err := f.Delete(doc, path); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) edit(d *document, path []string, value, exactList *yaml.Node) error {
	want, err := withValue(d.root, path, 0, value)
	if err != nil {
		return err
	}
	p := d.newPatch(path, f.lineBreak)
	p.exactList = exactList
	return d.become(want, p, path)
}

func (f *File) check(doc int) error {
	if doc < 0 || doc >= len(f.documents) {
		return fmt.Errorf("there is no document %d in a text of %d", doc, len(f.documents))
	}
	return nil
}
