package krm

import "fmt"

// The largest package that is read.
const (
	// MaxFileBytes is the limit for one file.
	MaxFileBytes = 16 << 20
	// MaxPackageBytes is the limit for all files together.
	MaxPackageBytes = 64 << 20
)

// CheckLimits refuses a package or a file that is too large, without parsing anything.
func CheckLimits(files Files) error {
	total := files.Size()
	if total <= MaxFileBytes {
		return nil
	}
	for _, path := range files.Paths() {
		if len(files[path]) > MaxFileBytes {
			return fmt.Errorf("%s: %d bytes is over the limit of %d MiB for a file", path, len(files[path]), MaxFileBytes>>20)
		}
	}
	if total > MaxPackageBytes {
		return fmt.Errorf("%d bytes is over the limit of %d MiB for a package", total, MaxPackageBytes>>20)
	}
	return nil
}
