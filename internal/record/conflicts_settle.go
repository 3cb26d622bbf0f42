package record

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/pkg/yamledit/yamlnode"
)

// Unsettled returns the records whose local value is not back in files.
func Unsettled(files krm.Files, records []Conflict) []Conflict {
	parsed := parsedFiles{files, map[string]*document.File{}}
	return slices.DeleteFunc(slices.Clone(records), func(r Conflict) bool {
		value, found := parsed.lookup(r)
		return found && digest(value) == r.Digest
	})
}

// Reopen undoes the conflicts that it can, so that a merge works them out afresh: local gets back the value that was
// overwritten, and base the one that it was an edit of. It returns the others.
func Reopen(base, local krm.Files, conflicts []Conflict) (_, _ krm.Files, remaining []Conflict, err error) {
	inBase, inLocal := parsedFiles{base, map[string]*document.File{}}, parsedFiles{local, map[string]*document.File{}}
	remaining = slices.DeleteFunc(slices.Clone(conflicts), func(r Conflict) bool {
		written, found := inLocal.lookup(r)
		mine, known := r.localValue()
		_, hasPlace := inBase.lookup(r)
		if !found || !known || !hasPlace || r.NeedsPerson() || len(r.Path) == 0 || !r.wrote(written) {
			return false
		}
		was := parseValue(r.Base)
		if was == nil && !r.Added && written == nil {
			// Format version 2 did not record it. Any value will do that neither side has.
			was = yamledit.String("(not recorded)")
		}
		inLocal.put(r, mine)
		inBase.put(r, was)
		return true
	})
	if base, err = inBase.written(); err == nil {
		local, err = inLocal.written()
	}
	return base, local, remaining, err
}

// PutBack returns files with the local value of a conflict, or false if the record lacks that value or its place.
func (r Conflict) PutBack(files krm.Files) (_ krm.Files, ok bool, _ error) {
	parsed := parsedFiles{files, map[string]*document.File{}}
	_, found := parsed.lookup(r)
	mine, known := r.localValue()
	if !found || !known || len(r.Path) == 0 {
		return files, false, nil
	}
	parsed.put(r, mine)
	files, err := parsed.written()
	return files, true, err
}

// IsOverwritten reports whether the value of a conflict is still the one that the merge wrote, or cannot be found.
func (r Conflict) IsOverwritten(files krm.Files) bool {
	value, found := parsedFiles{files, map[string]*document.File{}}.lookup(r)
	return !found || r.wrote(value)
}

// wrote reports whether value is the one that the merge wrote. Format version 1 has it only in the text.
func (r Conflict) wrote(value *yaml.Node) bool {
	if r.Written != "" {
		return digest(value) == r.Written
	}
	shown := "(deleted)"
	if value != nil {
		shown = yamlnode.OneLine(value)
	}
	return strings.Contains(r.Text, ": upstream has "+shown+", ") || strings.Contains(r.Text, "…")
}

// localValue is nil for a deletion. Format version 1 keeps a short value only at the end of the text.
func (r Conflict) localValue() (value *yaml.Node, known bool) {
	if r.Digest == absentDigest {
		return nil, true
	}
	text := r.Local
	if text == "" {
		_, text, _ = strings.Cut(r.Text, ", local had ")
	}
	value = parseValue(text)
	return value, value != nil && digest(value) == r.Digest
}

func parseValue(text string) *yaml.Node {
	roots, err := yamledit.Parse(text)
	if err != nil || len(roots) != 1 || text == "" {
		return nil
	}
	yamlnode.Walk(roots[0], func(n *yaml.Node) {
		if n.Style &^= yaml.FlowStyle; strings.Contains(n.Value, "\n") {
			n.Style = yaml.LiteralStyle
		}
	})
	return roots[0]
}

// put gives the place of a conflict, which lookup has found, a value. Nil is no value.
func (p parsedFiles) put(r Conflict, value *yaml.Node) {
	old, _ := p.lookup(r)
	parent, _ := r.Path[:len(r.Path)-1].Lookup(p.resource(r).Root())
	switch at := slices.Index(yamlnode.Items(parent), old); {
	case yamlnode.IsMap(parent):
		yamlnode.Put(parent, value, r.Path.Last())
	case at >= 0 && value != nil:
		parent.Content[at] = value
	case at >= 0:
		parent.Content = slices.Delete(parent.Content, at, at+1)
	case value != nil:
		parent.Content = append(parent.Content, value)
	}
}

// written returns the files with what was put in them.
func (p parsedFiles) written() (files krm.Files, err error) {
	files = p.files.Clone()
	for name, file := range p.byName {
		if file != nil && err == nil {
			files[name], err = file.String()
		}
	}
	return files, err
}

// parsedFiles parses each file of a package when it is first needed.
type parsedFiles struct {
	files  krm.Files
	byName map[string]*document.File
}

// resource returns nil unless the record's resource is found for certain.
func (p parsedFiles) resource(r Conflict) *document.Document {
	file, done := p.byName[r.File]
	if !done {
		if parsed, ok := document.Parse(r.File, p.files[r.File]); ok && len(parsed.Documents) > 0 {
			file = parsed
		}
		p.byName[r.File] = file
	}
	if file == nil {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(file.Documents), func(doc *document.Document) bool { return doc.OriginID() != r.Resource })
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

func (p parsedFiles) lookup(r Conflict) (*yaml.Node, bool) {
	doc := p.resource(r)
	if doc == nil {
		return nil, false
	}
	return r.Path.Lookup(doc.Root())
}
