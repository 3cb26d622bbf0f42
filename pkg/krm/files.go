// Package krm holds a kpt package in memory and compares packages by meaning.
package krm

import (
	"maps"
	"slices"

	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// KptfileName is the path of a package's own Kptfile.
const KptfileName = kpt.KptfileName

// Files is a package: the bytes of each file by its slash-separated relative path.
type Files map[string]string

// Clone returns a copy that can be changed without touching f.
func (f Files) Clone() Files {
	clone := make(Files, len(f))
	maps.Copy(clone, f)
	return clone
}

// Paths returns the paths of the files in sorted order.
func (f Files) Paths() []string {
	paths := slices.AppendSeq(make([]string, 0, len(f)), maps.Keys(f))
	slices.Sort(paths)
	return paths
}

// Size returns the bytes of all files.
func (f Files) Size() (bytes int) {
	for _, text := range f {
		bytes += len(text)
	}
	return bytes
}
