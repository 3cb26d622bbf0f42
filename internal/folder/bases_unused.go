package folder

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// RemoveUnusedBases removes the bases that no package of the repository is locked to.
func (r *Repos) RemoveUnusedBases(repository string) error {
	return r.removeUnusedBases(repository, []string{repository})
}

// RemoveUnusedSharedBases removes the shared bases that no package of any repository is locked to.
func (r *Repos) RemoveUnusedSharedBases() error {
	names, err := r.Names()
	if err != nil {
		return err
	}
	return r.removeUnusedBases(sharedHome, names)
}

func (r *Repos) removeUnusedBases(home string, users []string) error {
	dir := path.Join(home, basesDir)
	if err := errors.Join(r.checkWritable(), checkNoSymlink(r.root, dir)); err != nil {
		return err
	}
	entries, err := fs.ReadDir(r.root.FS(), dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// The packages outside a sparse checkout may need any of them.
	if tree, err := r.inWorkTree(home); err != nil || tree.checkComplete() != nil {
		return err
	}
	used, err := r.digestsIn(users)
	if err != nil {
		return err
	}
	r.bases.forgetFiles()
	for _, entry := range entries {
		if digest := digestOfBase(entry.Name()); digest != "" && !used[digest] {
			err = errors.Join(err, r.root.Remove(path.Join(dir, entry.Name())))
			removeEmptyParents(r.root, BasePath(home, digest), home)
		}
	}
	if !exists(r.root, dir) {
		for file := range gitRules {
			_ = r.root.Remove(path.Join(home, file)) // Earlier releases wrote none.
		}
		removeEmptyParents(r.root, dir, home)
	}
	return err
}

// digestsIn returns the digests that the repositories' Kptfiles name. It searches their text, so that a broken Kptfile keeps its base.
func (r *Repos) digestsIn(repositories []string) (used map[string]bool, err error) {
	used = map[string]bool{}
	for _, repository := range repositories {
		err = errors.Join(err, r.Kptfiles(repository, func(_, kptfile string) {
			for _, rest := range strings.Split(kptfile, digestPrefix)[1:] {
				used[digestPrefix+rest[:min(len(rest), 64)]] = true
			}
		}))
	}
	return used, err
}
