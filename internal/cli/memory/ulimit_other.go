//go:build !linux

package memory

import "errors"

// fromUlimit finds nothing, since other systems do not hold Go's heap to these limits.
func fromUlimit() (uint64, error) { return 0, errors.ErrUnsupported }
