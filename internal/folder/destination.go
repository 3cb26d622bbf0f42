package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/pkg/krm/kustomization"
)

// ErrOccupied is for a folder that holds files and no package.
var ErrOccupied = errors.New("the folder holds files and no Kptfile")

// ReadDestination returns the package in dir, or nil if the folder is missing or empty.
func ReadDestination(dir string, access Access) (*Package, error) {
	opened, err := openFolder(dir, access)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return opened.readDestination()
}

func (f folder) readDestination() (*Package, error) {
	pkg, err := readPackage(f.root, f.access)
	if !errors.Is(err, errNoKptfile) {
		return pkg, err
	}
	entries, err := fs.ReadDir(f.root.FS(), ".")
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != gitDir }) {
		return nil, ErrOccupied
	}
	return nil, err
}

// WriteDestination replaces current, which ReadDestination returned, with next, all or nothing. It makes the folder if need be.
func WriteDestination(dir string, current, next *Package) (err error) {
	if err := next.Check(); err != nil {
		return err
	}
	var made []string
	for at := filepath.Clean(dir); isMissing(at); at = filepath.Dir(at) {
		made = append(made, at)
	}
	defer func() {
		for i := 0; err != nil && i < len(made); i++ {
			_ = os.Remove(made[i])
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	opened, err := openFolder(dir, ReadWrite)
	if err != nil {
		return err
	}
	defer opened.Close()
	now, err := opened.readDestination()
	if err != nil {
		return err
	}
	current = cmp.Or(current, &Package{})
	if err := current.checkUnchanged(now); err != nil {
		return err
	}
	if err := checkResourcesVisible(dir, current, next); err != nil {
		return err
	}
	return updateInPlace(opened.root, current, next)
}

// checkResourcesVisible refuses a new resource that git would ignore, since every variant would go without it in silence.
func checkResourcesVisible(dir string, current, next *Package) error {
	var reader git.Reader
	defer reader.Close()
	tree, err := checkoutAround(&reader, dir)
	if err != nil || tree.ignores() == nil {
		return err
	}
	check := tree.refuseIgnored(dir, slices.DeleteFunc(next.Files.Paths(), func(name string) bool {
		_, isOld := current.Files[name]
		return isOld || !kustomization.IsManifest(name) || !strings.Contains(next.Files[name], "apiVersion")
	}))
	if !changesRules(current, next) {
		return check(tree.checkout.IgnoredBy)
	}
	return tree.checkout.WithRules(tree.dir, rulesOf(next), next.Files.Paths(), check)
}

func isMissing(name string) bool {
	_, err := os.Lstat(name)
	return errors.Is(err, fs.ErrNotExist) && name != filepath.Dir(name)
}
