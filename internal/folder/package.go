// Package folder reads and writes kpt packages in folders and git checkouts.
// Every access goes through an os.Root, so no name or symlink leads out of the given folder.
package folder

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	gitDir = ".git"
	// stateDir holds what pkgvar keeps in a repository. Its other names start the same way.
	stateDir = ".pkgvar"
	// maxFiles stops a tree of countless empty files, which the byte limits would let through.
	maxFiles = 100_000
)

// Package is the files of a package and their permissions.
type Package struct {
	Files krm.Files
	// Modes has the permission bits by path. A file with no entry gets the default.
	Modes map[string]fs.FileMode

	// dirs has the permissions of the folders of a package that was read from disk.
	dirs map[string]fs.FileMode
	// settled has the files of such a package that need not be read again.
	settled map[string]settledFile
	// hasExtras is set when that folder holds more than Files: a .git, an empty folder or what git ignores.
	hasExtras bool
	// hasIgnored is set for the last of these.
	hasIgnored bool
}

// Executable reports whether a file has the one permission that git records.
func (p *Package) Executable(path string) bool {
	return p.Modes[path]&0o100 != 0
}

func (p *Package) has(path, text string, mode fs.FileMode) bool {
	if p == nil {
		return false
	}
	old, found := p.Files[path]
	return found && old == text && p.Modes[path] == mode
}

// Digest identifies the bytes of the files and which of them are executable.
func (p *Package) Digest() string {
	hash := sha256.New()
	for _, path := range p.Files.Paths() {
		fmt.Fprintf(hash, "%q %t %d\n", path, p.Executable(path), len(p.Files[path]))
		_, _ = io.WriteString(hash, p.Files[path])
	}
	return digestPrefix + hex.EncodeToString(hash.Sum(nil))
}

// ChangedPaths lists, in order, the files that are added, removed or different in next.
func (p *Package) ChangedPaths(next *Package) []string {
	var paths []string
	for path, text := range p.Files {
		if nextText, kept := next.Files[path]; !kept || nextText != text || next.Executable(path) != p.Executable(path) {
			paths = append(paths, path)
		}
	}
	for path := range next.Files {
		if _, existed := p.Files[path]; !existed {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// checkUnchanged keeps a write from undoing what somebody saved while a pipeline ran.
func (p *Package) checkUnchanged(now *Package) error {
	if changed := p.ChangedPaths(cmp.Or(now, &Package{})); len(changed) > 0 {
		return fmt.Errorf("%s changed while pkgvar was working, so nothing was written; run it again", changed[0])
	}
	return nil
}

// Check refuses a package that could not be written, or not read back.
func (p *Package) Check() error {
	for path := range p.Files {
		if err := checkPath(path); err != nil {
			return err
		}
	}
	return krm.CheckLimits(p.Files)
}

// checkPath accepts a relative path in its shortest form that keeps clear of git's files and ours.
func checkPath(path string) error {
	if _, err := filepath.Localize(path); err != nil || path == "." {
		return fmt.Errorf("the path %q does not stay inside its folder", path)
	}
	for name := range strings.SplitSeq(path, "/") {
		if isReserved(name) {
			return fmt.Errorf("the path %q uses the reserved name %q", path, name)
		}
	}
	return nil
}

func isReserved(name string) bool {
	name = strings.ToLower(name)
	return name == gitDir || name == stateDir || strings.HasPrefix(name, stateDir+"-")
}

// collector gathers a package's files, and refuses those past the limits before it reads them.
type collector struct {
	Package
	bytes int64
	// ignores, if set, names the files and folders to pass over.
	ignores ignoreFunc
	earlier *Package
}

func newCollector() *collector {
	return &collector{Package: Package{Files: krm.Files{}, Modes: map[string]fs.FileMode{}}}
}

func (c *collector) add(path string, mode fs.FileMode, size int64, open func() (io.ReadCloser, error)) error {
	c.bytes += size
	switch {
	case mode&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a symbolic link; a package holds only files and folders", path)
	case !mode.IsRegular():
		return fmt.Errorf("%s is not a regular file; a package holds only files and folders", path)
	case size > krm.MaxFileBytes:
		return fmt.Errorf("%s is larger than the limit of %d MiB a file", path, krm.MaxFileBytes>>20)
	case c.bytes > krm.MaxPackageBytes:
		return fmt.Errorf("the package is larger than the limit of %d MiB", krm.MaxPackageBytes>>20)
	case len(c.Files) == maxFiles:
		return fmt.Errorf("the package has more than the limit of %d files", maxFiles)
	}
	if err := checkPath(path); err != nil {
		return err
	}
	file, err := open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	c.Files[path], c.Modes[path] = string(data), mode.Perm()
	return nil
}
