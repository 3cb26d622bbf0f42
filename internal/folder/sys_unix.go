//go:build linux || darwin

package folder

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// lockedByAnother takes the folder's lock if it is free. The lock ends with the process, and
// leaves no file behind. A file system with no locks does not stop the work.
func lockedByAnother(dir *os.File) bool {
	return errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// unlock gives the lock up. Closing dir is not enough: a child that another goroutine has forked
// holds a copy of every descriptor until it starts its program, and the lock lasts as long as any copy.
func unlock(dir *os.File) {
	_ = unix.Flock(int(dir.Fd()), unix.LOCK_UN)
}

// exchange swaps two folders in one step, where the file system can.
func exchange(root *os.Root, a, b string) error {
	parentA, err := openToRead(root, path.Dir(a))
	if err != nil {
		return err
	}
	defer func() { _ = parentA.Close() }()
	parentB, err := openToRead(root, path.Dir(b))
	if err != nil {
		return err
	}
	defer func() { _ = parentB.Close() }()
	return exchangeAt(int(parentA.Fd()), path.Base(a), int(parentB.Fd()), path.Base(b))
}

// linkAt gives a file of one folder the same name in another.
func linkAt(from, to *os.File, name string) error {
	return unix.Linkat(int(from.Fd()), name, int(to.Fd()), name, 0)
}
