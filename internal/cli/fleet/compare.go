package fleet

import (
	"cmp"
	"slices"

	"github.com/pkgvar/pkgvar/internal/record"

	"github.com/pkgvar/pkgvar/internal/cli/textdiff"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// compare returns the changes between two packages, modes included and records left out. Either may be nil.
func compare(before, after *folder.Package) []textdiff.Change {
	before, after = shown(before), shown(after)
	// A Secret in one file decides what is hidden in the others.
	inContent, renamed := map[string]textdiff.Change{}, map[string]bool{}
	for _, change := range textdiff.Compare(before.Files, after.Files) {
		inContent[change.Path], renamed[change.From] = change, true
	}
	var changes []textdiff.Change
	for _, path := range slices.DeleteFunc(before.ChangedPaths(after), func(path string) bool { return renamed[path] }) {
		change := cmp.Or(inContent[path], textdiff.Change{Path: path, Action: textdiff.Modified})
		if change.Action != textdiff.Removed && before.Executable(cmp.Or(change.From, path)) != after.Executable(path) {
			change.Mode = "100644"
			if after.Executable(path) {
				change.Mode = "100755"
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func shown(pkg *folder.Package) *folder.Package {
	if pkg == nil {
		return &folder.Package{}
	}
	return &folder.Package{Files: record.Hidden(pkg.Files), Modes: pkg.Modes}
}

func only(files krm.Files, path string) krm.Files {
	if text, found := files[path]; found {
		return krm.Files{path: text}
	}
	return nil
}
