package krm

import (
	"fmt"
	"slices"
)

// The largest package that is read.
const (
	// MaxFileBytes is the limit for one file.
	MaxFileBytes = 16 << 20
	// MaxPackageBytes is the limit for all files together.
	MaxPackageBytes = 64 << 20
)

// CheckLimits refuses a package or a file that is too large, without parsing anything.
func CheckLimits(files Files) error {
	total := 0
	var tooLarge []string
	for path, text := range files {
		if total += len(text); len(text) > MaxFileBytes {
			tooLarge = append(tooLarge, path)
		}
	}
	if len(tooLarge) > 0 {
		path := slices.Min(tooLarge)
		return fmt.Errorf("%s: %d bytes is over the limit of %d MiB for a file", path, len(files[path]), MaxFileBytes>>20)
	}
	if total > MaxPackageBytes {
		return fmt.Errorf("%d bytes is over the limit of %d MiB for a package", total, MaxPackageBytes>>20)
	}
	return nil
}
