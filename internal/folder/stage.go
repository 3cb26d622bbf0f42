package folder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"strings"
)

// A package is put together in a stage beside the repository's packages, on the same file system.
const (
	stagePrefix  = stateDir + "-stage-"
	stageContent = "content"
)

// withStage gives use a free path in the repository that holds name, and removes what is left there.
func (r *Repos) withStage(name string, use func(staged string) error) error {
	if err := errors.Join(r.checkWritable(), checkNoSymlink(r.root, name)); err != nil {
		return err
	}
	stage := path.Join(repositoryOf(name), stagePrefix+rand.Text())
	if err := r.root.MkdirAll(stage, 0o777); err != nil {
		return err
	}
	defer r.removeStage(stage)
	// What a killed process leaves must not be committed, and then deployed.
	if err := createFile(r.root, stage+"/.gitignore", "*\n", 0); err != nil {
		return err
	}
	return use(path.Join(stage, stageContent))
}

// removeStage removes what it may. A folder that belongs to another user stays, hidden from git,
// and stops nobody: the write has succeeded or failed by now.
func (r *Repos) removeStage(stage string) {
	content := path.Join(stage, stageContent)
	if r.root.RemoveAll(content) != nil {
		_ = fs.WalkDir(r.root.FS(), content, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = r.root.Chmod(name, 0o700)
			}
			return nil
		})
		if r.root.RemoveAll(content) != nil {
			return
		}
	}
	_ = r.root.RemoveAll(stage)
}

// removeStages clears up after processes that were killed.
func (r *Repos) removeStages() error {
	names, err := r.Names()
	for _, name := range names {
		// A repository that cannot be read fails when it is used.
		entries, _ := fs.ReadDir(r.root.FS(), name)
		for _, entry := range entries {
			if entry.IsDir() && strings.HasPrefix(entry.Name(), stagePrefix) {
				r.removeStage(path.Join(name, entry.Name()))
			}
		}
	}
	return err
}
