package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// noBlocking means nothing for a regular file, and spares the four system calls with which Go
// would set and clear it on each one that it opens.
const noBlocking = syscall.O_NONBLOCK

func openToRead(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|noBlocking, 0)
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}

func isFile(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && !info.IsDir()
}

// createFile writes a new file. A zero mode leaves the permissions to the umask.
func createFile(root *os.Root, name, text string, mode fs.FileMode) error {
	initial := mode
	if mode == 0 {
		initial = 0o666
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noBlocking, initial)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(text); err == nil && mode != 0 {
		err = file.Chmod(mode)
	}
	return errors.Join(err, file.Close())
}

func moveInto(root *os.Root, from, to string) error {
	if err := root.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	return root.Rename(from, to)
}

func removeWithEmptyParents(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil {
		return err
	}
	removeEmptyParents(root, name, ".")
	return nil
}

// removeEmptyParents removes the folders that only held name, up to but not including top.
func removeEmptyParents(root *os.Root, name, top string) {
	for dir := path.Dir(name); dir != top && root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
}

// removeEmptyFolders removes dir if it is a folder with nothing but folders in it.
func removeEmptyFolders(root *os.Root, dir string) {
	entries, err := fs.ReadDir(root.FS(), dir)
	if err != nil {
		return
	}
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmptyFolders(root, path.Join(dir, entry.Name()))
		}
	}
	_ = root.Remove(dir)
}

// checkNoSymlink refuses a path with a link in it, under which one folder would have two names.
func checkNoSymlink(root *os.Root, name string) error {
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		info, err := root.Lstat(name[:end])
		if err != nil {
			return nil // Whoever uses the path reports this.
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link, which pkgvar does not follow", name[:end])
		}
	}
	return nil
}
