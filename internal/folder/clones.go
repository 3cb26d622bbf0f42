package folder

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/pkgvar/pkgvar/internal/git"
)

// NoteAddress says that a folder, if it is a clone, is one of this address whatever its remotes say.
// Call it before the first call of Repository.
func (r *Repos) NoteAddress(folder, address string) {
	if address != "" {
		r.addresses[folder] = git.AddressKey(address)
	}
}

// namedClone is a folder that is a clone.
type namedClone struct {
	folder   string
	checkout *git.Checkout
}

func (r *Repos) findClones() (clones []namedClone) {
	names, _ := r.Names() // A folder that cannot be read fails when it is used.
	for _, name := range names {
		if own, _ := r.checkout(name); own != nil {
			clones = append(clones, namedClone{name, own})
		}
	}
	return clones
}

// cloneOf returns the folder that is a clone of an address, or "". Among several, the first by name wins.
func (r *Repos) cloneOf(address string) string {
	folder, _ := r.cloneFolders.Get(address, func() (string, error) {
		key := git.AddressKey(address)
		for _, clone := range r.clones() {
			if r.addresses[clone.folder] == key || clone.checkout.HasRemote(key) {
				return clone.folder, nil
			}
		}
		return "", nil
	})
	return folder
}

// checkoutFor returns a repository's own clone, or else the checkout that holds the folder of repositories.
func (r *Repos) checkoutFor(folder string) (checkedOut, error) {
	if folder == sharedHome {
		return r.enclosing()
	}
	if own, err := r.checkout(folder); own != nil || err != nil {
		return checkedOut{checkout: own}, err
	}
	around, err := r.enclosing()
	return checkedOut{around.checkout, path.Join(around.dir, folder)}, err
}

// refsOf returns no refs for a folder that is in no checkout.
func (r *Repos) refsOf(folder string) (checkedOut, *git.Refs, error) {
	at, err := r.checkoutFor(folder)
	if at.checkout == nil {
		return at, &git.Refs{}, err
	}
	refs, err := at.checkout.Refs()
	if err != nil {
		return at, &git.Refs{}, fmt.Errorf("read the git data of %s: %w", folder, err)
	}
	return at, refs, nil
}

func (r *Repos) findEnclosing() (checkedOut, error) { return checkoutAround(&r.git, r.root.Name()) }

// checkoutAround returns where a folder is in the nearest checkout that holds it.
func checkoutAround(reader *git.Reader, dir string) (checkedOut, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return checkedOut{}, err
	}
	top := dir
	for !fileExists(filepath.Join(top, gitDir)) {
		if top == filepath.Dir(top) {
			return checkedOut{}, nil
		}
		top = filepath.Dir(top)
	}
	prefix, err := filepath.Rel(top, dir)
	return checkedOut{reader.Checkout(top), filepath.ToSlash(prefix)}, err
}

func fileExists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
