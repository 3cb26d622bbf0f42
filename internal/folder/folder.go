package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

var errNoKptfile = errors.New("no Kptfile, so it is not a kpt package")

// Access says whether a folder is opened to be changed.
type Access bool

// The kinds of access. ReadWrite keeps other pkgvar processes from writing the folder, and
// clears up after one that was killed.
const (
	ReadOnly  Access = false
	ReadWrite Access = true
)

// Folder is one package on disk, which is changed in place.
type Folder struct {
	folder
	current *Package
}

// OpenFolder reads the package in dir. The caller closes it.
func OpenFolder(dir string, access Access) (*Folder, error) {
	opened, err := openFolder(dir, access)
	if err != nil {
		return nil, err
	}
	current, err := readPackage(opened.root, access)
	if err != nil {
		opened.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &Folder{opened, current}, nil
}

// Files returns the package's files. The caller does not change them.
func (f *Folder) Files() krm.Files { return f.current.Files }

// Write makes files the package's content, all or nothing. Files that stay the same are not
// touched, and changed ones keep their permissions. If the process is killed half-way, the next
// OpenFolder for writing puts the old content back.
func (f *Folder) Write(files krm.Files) error {
	next := &Package{Files: files, Modes: f.current.Modes}
	if err := f.replace(next); err != nil {
		return fmt.Errorf("%s: %w", f.root.Name(), err)
	}
	f.current = next
	return nil
}

func (f *Folder) replace(next *Package) error {
	if err := errors.Join(f.checkWritable(), next.Check()); err != nil {
		return err
	}
	now, err := readPackage(f.root, f.access)
	if err != nil {
		return err
	}
	if err := f.current.checkUnchanged(now); err != nil {
		return err
	}
	return updateInPlace(f.root, f.current, next)
}

// folder is an open directory, locked when it is to be written.
type folder struct {
	root   *os.Root
	lock   *os.File
	access Access
}

func openFolder(dir string, access Access) (folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder{}, err
	}
	opened := folder{root: root, access: access}
	if access == ReadOnly {
		return opened, nil
	}
	if opened.lock, err = root.Open("."); err == nil && lockedByAnother(opened.lock) {
		err = fmt.Errorf("another pkgvar is writing to %s; try again when it has finished", dir)
	}
	if err != nil {
		opened.Close()
		return folder{}, err
	}
	return opened, nil
}

// Close unlocks and closes the folder.
func (f folder) Close() {
	if f.lock != nil {
		unlock(f.lock)
		_ = f.lock.Close()
	}
	_ = f.root.Close()
}

func (f folder) checkWritable() error {
	if f.access == ReadOnly {
		return errors.New("the folder is open for reading only")
	}
	return nil
}

func readPackage(root *os.Root, access Access) (*Package, error) {
	return readPackageWithout(root, access, nil, nil)
}

func readPackageWithout(root *os.Root, access Access, ignores ignoreFunc, earlier *Package) (*Package, error) {
	if err := recoverUpdate(root, access); err != nil {
		return nil, err
	}
	// Look first, so that a wrong folder is refused without a walk through all of it.
	if info, err := root.Lstat(krm.KptfileName); errors.Is(err, fs.ErrNotExist) || (err == nil && info.IsDir()) {
		return nil, errNoKptfile
	}
	files := newCollector()
	files.dirs, files.settled, files.ignores, files.earlier = map[string]fs.FileMode{}, map[string]settledFile{}, ignores, cmp.Or(earlier, &Package{})
	if err := files.addFolder(root, "."); err != nil {
		return nil, err
	}
	return &files.Package, nil
}

func (c *collector) addFolder(root *os.Root, dir string) error {
	folder, err := openToRead(root, dir)
	if err != nil {
		return err
	}
	self, statErr := folder.Stat()
	children, err := folder.Readdir(-1)
	if err := errors.Join(statErr, err, folder.Close()); err != nil {
		return err
	}
	c.dirs[dir] = self.Mode().Perm() | self.Mode()&fs.ModeSetgid
	c.hasExtras = c.hasExtras || len(children) == 0
	for _, info := range children {
		name := info.Name()
		if dir != "." {
			name = dir + "/" + name
		}
		rule, err := c.ignores.rule(name)
		switch {
		case err != nil:
		case isReserved(info.Name()):
			c.hasExtras = true
		case rule != "":
			c.hasExtras, c.hasIgnored = true, true
		case info.IsDir():
			err = c.addFolder(root, name)
		default:
			err = c.addFile(root, name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settledFile is a file that was too old, when it was read, for a later write to leave its time as it is. Git's index relies on the same.
type settledFile struct {
	info fs.FileInfo
	text string
}

// addFile reads a file, unless it has not been touched since the earlier reading.
func (c *collector) addFile(root *os.Root, name string, info fs.FileInfo) error {
	// The coarsest file systems count in two seconds, and the others in at most a hundredth of one.
	tick := 50 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	isSettled := time.Since(info.ModTime()) > tick
	err := c.add(name, info.Mode(), info.Size(), func() (io.ReadCloser, error) {
		if was, found := c.earlier.settled[name]; found && os.SameFile(was.info, info) && was.info.Size() == info.Size() && was.info.ModTime().Equal(info.ModTime()) {
			return io.NopCloser(strings.NewReader(was.text)), nil
		}
		return openToRead(root, name)
	})
	if isSettled {
		c.settled[name] = settledFile{info, c.Files[name]}
	}
	return err
}
