package upgrade

import (
	"github.com/pkgvar/pkgvar/internal/engine/conflicts"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Settle drops each recorded conflict whose local value is back in the rendered package, because a
// function or a person wrote it again, and lifts the gate if none is left. It describes the
// conflicts that still wait for a person. Unless changed is true, files is rendered itself.
func Settle(rendered krm.Files) (files krm.Files, open []string, changed bool, err error) {
	records, err := conflicts.Open(rendered)
	if err != nil {
		return nil, nil, false, err
	}
	remaining := conflicts.Unsettled(rendered, records)
	if len(remaining) == len(records) {
		return rendered, conflicts.Texts(remaining), false, nil
	}
	files = rendered.Clone()
	if err := conflicts.Write(files, remaining); err != nil {
		return nil, nil, false, err
	}
	return files, conflicts.Texts(remaining), true, nil
}
