// Package memfs shows a package to kpt as a file system. kyaml's own refuses many
// ordinary file names, such as those with a space.
package memfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Root is the package's folder. Nothing exists outside it.
const Root = "/package"

// FS is the part of filesys.FileSystem that kpt's renderer uses, for one render.
type FS struct {
	files   krm.Files
	folders map[string]map[string]bool // the names in each folder; the root is "."
	hidden  map[string]bool
	read    map[string]bool
}

var _ filesys.FileSystem = (*FS)(nil)

// New returns a file system with a copy of files. A walk skips the hidden ones.
func New(files krm.Files, hidden map[string]bool) *FS {
	f := &FS{files: make(krm.Files, len(files)), folders: map[string]map[string]bool{}, hidden: hidden, read: map[string]bool{}}
	for name, text := range files {
		f.add(name, text)
	}
	return f
}

// Files returns the package as it now stands.
func (f *FS) Files() krm.Files { return f.files }

func (f *FS) add(name, text string) {
	f.files[name] = text
	for ; name != path.Dir(name); name = path.Dir(name) {
		folder := path.Dir(name)
		if f.folders[folder] == nil {
			f.folders[folder] = map[string]bool{}
		}
		f.folders[folder][path.Base(name)] = true
	}
}

// relative returns a path's name within the package, or "" for a path outside it.
func relative(absolute string) string {
	absolute = path.Clean(filepath.ToSlash(absolute))
	if absolute == Root {
		return "."
	}
	if name, ok := strings.CutPrefix(absolute, Root+"/"); ok {
		return name
	}
	return ""
}

func (f *FS) isFile(name string) bool {
	_, ok := f.files[name]
	return ok
}

// IsDir reports whether the path is a folder.
func (f *FS) IsDir(absolute string) bool { return f.folders[relative(absolute)] != nil }

// Exists reports whether the path is a file or a folder.
func (f *FS) Exists(absolute string) bool { return f.isFile(relative(absolute)) || f.IsDir(absolute) }

// CleanedAbs splits a path into its folder and, for a file, its name.
func (f *FS) CleanedAbs(absolute string) (filesys.ConfirmedDir, string, error) {
	switch {
	case f.IsDir(absolute):
		return filesys.ConfirmedDir(path.Clean(absolute)), "", nil
	case f.Exists(absolute):
		return filesys.ConfirmedDir(path.Dir(absolute)), path.Base(absolute), nil
	}
	return "", "", &fs.PathError{Op: "stat", Path: absolute, Err: fs.ErrNotExist}
}

// Open opens a file for reading.
func (f *FS) Open(absolute string) (filesys.File, error) {
	name := relative(absolute)
	if !f.isFile(name) {
		return nil, &fs.PathError{Op: "open", Path: absolute, Err: fs.ErrNotExist}
	}
	f.read[name] = true
	return file{Reader: strings.NewReader(f.files[name]), info: f.info(name)}, nil
}

// WriteFile stores a file. It refuses to replace one that the functions were never shown.
func (f *FS) WriteFile(absolute string, data []byte) error {
	name := relative(absolute)
	if !fs.ValidPath(name) || strings.ContainsAny(name, "\\\x00") || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return fmt.Errorf("a function may not write to %q", absolute)
	}
	if f.isFile(name) && !f.read[name] && f.files[name] != string(data) {
		return fmt.Errorf("a function would overwrite %q, which is not one of the package's resource files", name)
	}
	if f.IsDir(absolute) {
		return fmt.Errorf("a function would overwrite the folder %q", name)
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if f.isFile(folder) {
			return fmt.Errorf("a function would write %q, but %q is a file", name, folder)
		}
	}
	f.add(name, string(data))
	return nil
}

// RemoveAll removes a file; kpt never removes a folder.
func (f *FS) RemoveAll(absolute string) error {
	if f.IsDir(absolute) {
		return errors.ErrUnsupported
	}
	name := relative(absolute)
	delete(f.files, name)
	delete(f.folders[path.Dir(name)], path.Base(name))
	return nil
}

// Walk visits a folder's tree in the order of filepath.Walk.
func (f *FS) Walk(absolute string, visit filepath.WalkFunc) error {
	name := relative(absolute)
	if f.hidden[name] {
		return nil
	}
	if err := visit(absolute, f.info(name), nil); errors.Is(err, filepath.SkipDir) {
		return nil
	} else if err != nil {
		return err
	}
	for _, child := range slices.Sorted(maps.Keys(f.folders[name])) {
		if err := f.Walk(path.Join(absolute, child), visit); err != nil {
			return err
		}
	}
	return nil
}

// MkdirAll has nothing to do: a folder exists through its files.
func (*FS) MkdirAll(string) error { return nil }

// Mkdir is not supported.
func (*FS) Mkdir(string) error { return errors.ErrUnsupported }

// Create is not supported.
func (*FS) Create(string) (filesys.File, error) { return nil, errors.ErrUnsupported }

// ReadFile is not supported.
func (*FS) ReadFile(string) ([]byte, error) { return nil, errors.ErrUnsupported }

// ReadDir is not supported.
func (*FS) ReadDir(string) ([]string, error) { return nil, errors.ErrUnsupported }

// Glob is not supported.
func (*FS) Glob(string) ([]string, error) { return nil, errors.ErrUnsupported }
