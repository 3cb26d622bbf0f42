package folder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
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
	stage, err := r.takeStage(repositoryOf(name))
	if err != nil {
		return err
	}
	defer r.putStageBack(stage)
	return use(path.Join(stage, stageContent))
}

// takeStage returns an empty stage. The next write is most likely in the repository of the last, and then has its stage.
func (r *Repos) takeStage(repository string) (string, error) {
	select {
	case stage := <-r.idleStages:
		if repositoryOf(stage) == repository {
			return stage, nil
		}
		r.removeEmptyStage(stage)
	default:
	}
	stage := path.Join(repository, stagePrefix+rand.Text())
	if err := r.root.MkdirAll(stage, 0o777); err != nil {
		return "", err
	}
	// What a killed process leaves must not be committed, and then deployed.
	err := createFile(r.root, stage+"/.gitignore", "*\n", 0)
	if err != nil {
		r.removeEmptyStage(stage)
	}
	return stage, err
}

func (r *Repos) putStageBack(stage string) {
	if !r.emptyStage(stage) {
		return
	}
	select {
	case r.idleStages <- stage:
	default:
		r.removeEmptyStage(stage)
	}
}

// emptyStage removes what it may. A folder that belongs to another user stays, hidden from git,
// and stops nobody: the write has succeeded or failed by now.
func (r *Repos) emptyStage(stage string) (isEmpty bool) {
	content := path.Join(stage, stageContent)
	if r.root.RemoveAll(content) == nil {
		return true
	}
	_ = fs.WalkDir(r.root.FS(), content, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = r.root.Chmod(name, 0o700)
		}
		return nil
	})
	return r.root.RemoveAll(content) == nil
}

func (r *Repos) removeEmptyStage(stage string) { _ = r.root.RemoveAll(stage) }

// removeStages clears up after processes that were killed.
func (r *Repos) removeStages() error {
	names, err := r.Names()
	for _, name := range names {
		// A repository that cannot be read fails when it is used.
		entries, _ := fs.ReadDir(r.root.FS(), name)
		for _, entry := range entries {
			if stage := path.Join(name, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), stagePrefix) && r.emptyStage(stage) {
				r.removeEmptyStage(stage)
			}
		}
	}
	return err
}

// stagePackage puts next together at staged. A file that current has in dir is linked where that can be done, and so keeps its times.
func stagePackage(parent *os.Root, staged, dir string, current, next *Package) error {
	if err := parent.Mkdir(staged, 0o777); err != nil {
		return err
	}
	root, err := parent.OpenRoot(staged)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	link := func(string) error { return errors.ErrUnsupported }
	if current != nil {
		from, fromErr := openToRead(parent, dir)
		to, toErr := openToRead(root, ".")
		defer func() { _, _ = from.Close(), to.Close() }()
		if err := errors.Join(fromErr, toErr); err != nil {
			return err
		}
		link = func(name string) error { return linkAt(from, to, name) }
	}
	for name, text := range next.Files {
		if dir := path.Dir(name); dir != "." {
			if err := root.MkdirAll(dir, 0o777); err != nil {
				return err
			}
		}
		if current.has(name, text, next.Modes[name]) && link(name) == nil {
			continue
		}
		if err := createFile(root, name, text, next.Modes[name]); err != nil {
			return err
		}
	}
	if current == nil {
		return nil
	}
	for dir, mode := range current.dirs {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			if err := root.Chmod(dir, mode); err != nil {
				return err
			}
		}
	}
	return nil
}
