package engine

import (
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/internal/merge"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Reimported is an imported package at its next release.
type Reimported struct {
	Files krm.Files
	// Conflicts describe what both the owner and the release have changed.
	Conflicts []string
	// Notes describe the owner's deletions that stay, and the renames that their edits have followed.
	Notes []string
}

// Reimport moves what a package's owner has changed from one release onto the next. The side settles conflicts.
func Reimport(release, next, current krm.Files, side Side) (Reimported, error) {
	switch {
	case maps.Equal(release, current):
		return Reimported{Files: next.Clone()}, nil
	case maps.Equal(release, next):
		return Reimported{Files: current.Clone()}, nil
	}
	merged, err := merge.Upgrade(merge.Request{Base: release, Upstream: next, Local: current, LocalWins: side == TakeLocal})
	if err != nil {
		return Reimported{}, err
	}
	// A merge writes in the layout of the local file. One that nobody has edited gets the release's very bytes.
	for name, text := range merged.Files {
		wanted, isReleased := next[name]
		if isReleased && text != wanted && current[name] == release[name] && len(merge.Differences(krm.Files{name: wanted}, krm.Files{name: text})) == 0 {
			merged.Files[name] = wanted
		}
	}
	result := Reimported{Files: merged.Files, Notes: slices.Concat(merged.Kept, merged.Renamed)}
	for _, conflict := range merged.Conflicts {
		result.Conflicts = append(result.Conflicts, conflict.Text)
	}
	return result, nil
}

// DifferingFields names the fields in which two renders differ, without their values.
func DifferingFields(a, b krm.Files) (fields []string) {
	for _, difference := range merge.Differences(a, b) {
		field := difference.File
		if difference.Document != nil {
			field = difference.Document.String()
		}
		if len(difference.Path) > 0 {
			field += ": " + difference.Path.String()
		}
		fields = append(fields, field)
	}
	return slices.Compact(fields)
}
