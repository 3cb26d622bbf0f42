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
	total := 0
	for _, path := range files.Paths() {
		size := len(files[path])
		if size > MaxFileBytes {
			return fmt.Errorf("%s: %d bytes is over the limit of %d MiB for a file", path, size, MaxFileBytes>>20)
		}
		total += size
	}
	if total > MaxPackageBytes {
		return fmt.Errorf("%d bytes is over the limit of %d MiB for a package", total, MaxPackageBytes>>20)
	}
	return nil
}
