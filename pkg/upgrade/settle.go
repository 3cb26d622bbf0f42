package upgrade

import (
	"slices"

	"github.com/pkgvar/pkgvar/internal/escape"
	"github.com/pkgvar/pkgvar/internal/merge/document"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Settle drops each recorded conflict whose local value is back in the rendered package, because a
// function or a person wrote it again, and lifts the gate if none is left. It describes the
// conflicts that still wait for a person. Unless changed is true, files is rendered itself.
func Settle(rendered krm.Files) (files krm.Files, open []string, changed bool, err error) {
	records, err := openRecords(rendered)
	if err != nil {
		return nil, nil, false, err
	}
	parsed := map[string][]*document.Document{}
	remaining := slices.DeleteFunc(slices.Clone(records), func(r record) bool {
		if _, done := parsed[r.File]; !done {
			parsed[r.File] = nil
			if file, ok := document.Parse(r.File, rendered[r.File]); ok {
				parsed[r.File] = file.Documents
			}
		}
		return r.restoredIn(parsed[r.File])
	})
	for _, text := range texts(remaining) {
		open = append(open, escape.Line(text))
	}
	if len(remaining) == len(records) {
		return rendered, open, false, nil
	}
	files = rendered.Clone()
	if err := writeRecords(files, remaining); err != nil {
		return nil, nil, false, err
	}
	return files, open, true, nil
}

// restoredIn reports whether the local value is there. A place that cannot be found for certain is not.
func (r record) restoredIn(documents []*document.Document) bool {
	candidates := slices.DeleteFunc(slices.Clone(documents), func(doc *document.Document) bool { return doc.OriginID() != r.Resource })
	if len(candidates) != 1 {
		return false
	}
	value, found := r.Path.Lookup(candidates[0].Root())
	return found && digest(value) == r.Digest
}
