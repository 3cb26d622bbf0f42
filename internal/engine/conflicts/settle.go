package conflicts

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
func Unsettled(files krm.Files, records []Record) []Record {
	parsed := parsedFiles{files, map[string]*document.File{}}
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool {
		value, found := parsed.lookup(r)
		return found && digest(value) == r.Digest
	})
}

// RestoreLocal writes the local values back from the records alone, and returns those for which it cannot.
// A value that a person has changed since the merge stays, and settles its conflict.
func RestoreLocal(files krm.Files, records []Record) (restored krm.Files, remaining []Record, err error) {
	parsed := parsedFiles{files, map[string]*document.File{}}
	remaining = slices.DeleteFunc(slices.Clone(records), func(r Record) bool {
		written, found := parsed.lookup(r)
		if !found || r.NeedsPerson() || len(r.Path) == 0 {
			return false
		}
		if !r.wrote(written) {
			return true
		}
		local, known := r.localValue()
		parent, _ := r.Path[:len(r.Path)-1].Lookup(parsed.resource(r).Root())
		if known {
			replace(parent, r.Path.Last(), written, local)
		}
		return known
	})
	restored = files.Clone()
	for name, file := range parsed.byName {
		if file != nil {
			if restored[name], err = file.String(); err != nil {
				return nil, nil, err
			}
		}
	}
	return restored, remaining, nil
}

// wrote reports whether value is the one that the merge wrote. Format version 1 has it only in the text.
func (r Record) wrote(value *yaml.Node) bool {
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
func (r Record) localValue() (value *yaml.Node, known bool) {
	if r.Digest == absentDigest {
		return nil, true
	}
	text := r.Local
	if text == "" {
		_, text, _ = strings.Cut(r.Text, ", local had ")
	}
	roots, err := yamledit.Parse(text)
	if err != nil || len(roots) != 1 || digest(roots[0]) != r.Digest {
		return nil, false
	}
	yamlnode.Walk(roots[0], func(n *yaml.Node) {
		if n.Style &^= yaml.FlowStyle; strings.Contains(n.Value, "\n") {
			n.Style = yaml.LiteralStyle
		}
	})
	return roots[0], true
}

// replace puts a value in place of old, under a map's key or among a list's items. Nil is no value.
func replace(parent *yaml.Node, key string, old, value *yaml.Node) {
	at := slices.Index(yamlnode.Items(parent), old)
	switch {
	case yamlnode.IsMap(parent):
		yamlnode.Put(parent, value, key)
	case at >= 0 && value != nil:
		parent.Content[at] = value
	case at >= 0:
		parent.Content = slices.Delete(parent.Content, at, at+1)
	case value != nil:
		parent.Content = append(parent.Content, value)
	}
}

// parsedFiles parses each file of a package when it is first needed.
type parsedFiles struct {
	files  krm.Files
	byName map[string]*document.File
}

// resource returns nil unless the record's resource is found for certain.
func (p parsedFiles) resource(r Record) *document.Document {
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

func (p parsedFiles) lookup(r Record) (*yaml.Node, bool) {
	doc := p.resource(r)
	if doc == nil {
		return nil, false
	}
	return r.Path.Lookup(doc.Root())
}
