package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/git"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const maxTreeDepth = 100

// checkout returns the git data of a folder that is a clone, or nil.
func (r *Repos) checkout(name string) (*git.Checkout, error) {
	return r.checkouts.Get(name, func() (*git.Checkout, error) {
		if !exists(r.root, path.Join(name, gitDir)) {
			if exists(r.root, name+"/HEAD") && exists(r.root, name+"/objects") {
				return nil, fmt.Errorf("read the git data of %s: it is a bare repository; clone it to get a checkout", name)
			}
			return nil, nil
		}
		top, err := filepath.Abs(filepath.Join(r.root.Name(), name))
		if err != nil {
			return nil, err
		}
		return r.git.Checkout(top), nil
	})
}

// packageAt lists the package in a folder of a commit, or returns errNoKptfile.
func packageAt(checkout *git.Checkout, hash, dir string) (git.Commit, []git.Entry, error) {
	commit, err := checkout.Commit(hash)
	if err != nil {
		return commit, nil, err
	}
	entries, err := checkout.Folder(commit, dir)
	if err == nil && !slices.ContainsFunc(entries, func(entry git.Entry) bool { return entry.Name == krm.KptfileName }) {
		err = errNoKptfile
	}
	return commit, entries, err
}

func readCommitted(checkout *git.Checkout, hash, dir string) (*Package, error) {
	_, entries, err := packageAt(checkout, hash, dir)
	if err != nil {
		return nil, err
	}
	files := newCollector()
	if err := files.addTree(checkout, entries, ""); err != nil {
		return nil, err
	}
	return &files.Package, nil
}

func (c *collector) addTree(checkout *git.Checkout, entries []git.Entry, prefix string) error {
	if strings.Count(prefix, "/") > maxTreeDepth {
		return fmt.Errorf("folders are nested deeper than the limit of %d", maxTreeDepth)
	}
	for _, entry := range entries {
		var err error
		switch entry.Mode {
		case fs.ModeIrregular:
			err = fmt.Errorf("%s%s is a git submodule; a package holds only files and folders", prefix, entry.Name)
		case fs.ModeDir:
			var inner []git.Entry
			if inner, err = checkout.Tree(entry.Hash); err == nil {
				err = c.addTree(checkout, inner, prefix+entry.Name+"/")
			}
		default:
			err = c.addBlob(checkout, entry, prefix+entry.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) addBlob(checkout *git.Checkout, entry git.Entry, name string) error {
	text, err := checkout.Blob(entry.Hash, krm.MaxFileBytes)
	if err == nil {
		text, err = checkout.FromLFS(text, krm.MaxFileBytes)
	}
	size := int64(len(text))
	if errors.Is(err, git.ErrTooLarge) {
		size = krm.MaxFileBytes + 1
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.add(name, entry.Mode, size, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil })
}
