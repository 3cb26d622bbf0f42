//go:build !linux && !darwin

package folder

import (
	"errors"
	"os"
)

func lockedByAnother(*os.File) bool { return false }

func unlock(*os.File) {}

func exchange(*os.Root, string, string) error { return errors.ErrUnsupported }

func linkAt(_, _ *os.File, _ string) error { return errors.ErrUnsupported }
