package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Read returns the package at a path from Repository.Path, or nil if its place is free.
// A place inside another package, or one that holds other files, is an error.
// In a checkout the package is what git would commit: without the files that it ignores, and with its line endings.
func (r *Repos) Read(dir string) (*Package, error) { return r.readAfter(nil, dir) }

// readAfter is Read for a package of which there may be an earlier reading.
func (r *Repos) readAfter(earlier *Package, dir string) (*Package, error) {
	if err := checkNoSymlink(r.root, dir); err != nil {
		return nil, err
	}
	tree, err := r.inWorkTree(dir)
	if err == nil {
		err = tree.checkComplete()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	pkg, err := r.readWithout(dir, tree.ignores(), earlier)
	if pkg == nil {
		return nil, err
	}
	if err := tree.restoreLineEndings(pkg); err != nil {
		return nil, err
	}
	// A pointer that an earlier release built in place of the file is not in Git LFS, and is read as the text that it is.
	if err := tree.replacePointers(pkg, tree.checkout.IsInLFS); err != nil {
		return nil, fmt.Errorf("%s/%w", dir, err)
	}
	return pkg, nil
}

// HasPackage reports whether a folder has a Kptfile.
func (r *Repos) HasPackage(dir string) bool { return exists(r.root, path.Join(dir, krm.KptfileName)) }

func (r *Repos) readWithout(dir string, ignores ignoreFunc, earlier *Package) (*Package, error) {
	for parent := path.Dir(dir); strings.Contains(parent, "/"); parent = path.Dir(parent) {
		if exists(r.root, path.Join(parent, krm.KptfileName)) {
			return nil, fmt.Errorf("%s is inside the package %s, and packages cannot be nested", dir, parent)
		}
	}
	root, err := r.root.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	pkg, err := readPackageWithout(root, r.access, ignores, earlier)
	if errors.Is(err, errNoKptfile) && isVacant(root, ignores) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return pkg, nil
}

// isVacant reports whether a folder holds no file but those that git ignores.
func isVacant(root *os.Root, ignores ignoreFunc) bool {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		rule, err := ignores.rule(name)
		switch {
		case rule != "" && entry.IsDir():
			return fs.SkipDir
		case rule == "" && (ignores == nil || !entry.IsDir()):
			return fs.ErrExist
		}
		return err
	}) == nil
}

// Write replaces current, which Read returned, with next in one step: even a process that is
// killed leaves the old package or the new one. Where folders cannot be swapped it works as
// Folder.Write does.
func (r *Repos) Write(dir string, current, next *Package) error {
	if err := next.Check(); err != nil {
		return err
	}
	if current != nil {
		var err error
		if current, err = r.reread(dir, current); err != nil {
			return err
		}
	}
	if tree, _ := r.inWorkTree(dir); tree.checkout != nil && changesRules(current, next) {
		defer tree.checkout.RulesChanged()
	}
	if current == nil && r.holdsOnlyIgnored(dir) {
		return r.writeInPlace(dir, &Package{}, next)
	}
	if current != nil && current.hasExtras {
		return r.writeInPlace(dir, current, next)
	}
	return r.withStage(dir, func(staged string) error {
		if err := stagePackage(r.root, staged, dir, current, next); err != nil {
			return err
		}
		if current == nil {
			// An empty folder may hold the place. Remove spares any other.
			if info, err := r.root.Lstat(dir); err == nil && info.IsDir() {
				_ = r.root.Remove(dir)
			}
			return moveInto(r.root, staged, dir)
		}
		if exchange(r.root, staged, dir) != nil {
			return r.writeInPlace(dir, current, next)
		}
		return nil
	})
}

func (r *Repos) holdsOnlyIgnored(dir string) bool {
	if entries, _ := fs.ReadDir(r.root.FS(), dir); len(entries) == 0 {
		return false
	}
	pkg, err := r.Read(dir)
	return pkg == nil && err == nil
}

// Remove removes a package, which Read returned, in one step. Files that git ignores stay, and so do the rules that hide them.
func (r *Repos) Remove(dir string, current *Package) error {
	current, err := r.reread(dir, current)
	if err != nil {
		return err
	}
	if current.hasExtras {
		for inner := range current.dirs {
			if exists(r.root, path.Join(dir, inner, gitDir)) {
				return fmt.Errorf("%s holds a git checkout of its own, so remove it by hand", dir)
			}
		}
	}
	if current.hasIgnored {
		return r.writeInPlace(dir, current, &Package{Files: rulesOf(current), Modes: current.Modes})
	}
	err = r.withStage(dir, func(staged string) error { return r.root.Rename(dir, staged) })
	if err == nil {
		removeEmptyParents(r.root, dir, repositoryOf(dir))
	}
	return err
}

func (r *Repos) reread(dir string, read *Package) (*Package, error) {
	now, err := r.readAfter(read, dir)
	if err != nil {
		return nil, err
	}
	return now, read.checkUnchanged(now)
}

// Kptfiles calls found with the path and the Kptfile of each outermost package of a repository.
// It goes on past what it may not read, and then returns that error.
func (r *Repos) Kptfiles(repository string, found func(dir, kptfile string)) error {
	var denied error
	err := fs.WalkDir(r.root.FS(), repository, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && dir != repository {
			err = r.visitFolder(dir, found)
		}
		if errors.Is(err, fs.ErrPermission) {
			denied = err
			return fs.SkipDir
		}
		return err
	})
	return cmp.Or(err, denied)
}

// visitFolder returns fs.SkipDir for a folder that can hold no outermost package below it.
func (r *Repos) visitFolder(dir string, found func(dir, kptfile string)) error {
	if isReserved(path.Base(dir)) {
		return fs.SkipDir
	}
	name := path.Join(dir, krm.KptfileName)
	info, err := r.root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() && info.Size() <= krm.MaxFileBytes {
		text, err := r.root.ReadFile(name)
		if err != nil {
			return err
		}
		found(dir, string(text))
	}
	return fs.SkipDir
}

func repositoryOf(dir string) string {
	name, _, _ := strings.Cut(dir, "/")
	return name
}

func (r *Repos) writeInPlace(dir string, current, next *Package) error {
	if err := r.checkWritable(); err != nil {
		return err
	}
	root, err := r.root.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return updateInPlace(root, current, next)
}
