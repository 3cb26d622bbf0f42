package folder

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// An update in place first puts each file's old and new content in journalDir. While
// journalSteps exists the package may be mixed, and undo makes it old again.
const (
	journalDir   = stateDir + "-journal"
	journalSteps = journalDir + "/steps"
)

// step is the change of one file.
type step struct {
	Path    string `json:"path"`
	Existed bool   `json:"existed"`
	Remains bool   `json:"remains"`
	// Sums are the digests of the file's old and new content. Any other is somebody's later work.
	Sums []string `json:"sums"`
}

func oldCopy(i int) string { return fmt.Sprintf("%s/%d.old", journalDir, i) }
func newCopy(i int) string { return fmt.Sprintf("%s/%d.new", journalDir, i) }

func updateInPlace(root *os.Root, current, next *Package) error {
	steps := stepsBetween(current, next)
	if len(steps) == 0 {
		return nil
	}
	err := writeJournal(root, steps, current, next)
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i].do(root, i)
	}
	if err == nil {
		err = root.Remove(journalSteps)
	}
	return errors.Join(err, recoverUpdate(root, ReadWrite))
}

// stepsBetween puts removals first, so that a folder can take the name of a file.
func stepsBetween(current, next *Package) []step {
	var removals, writes []step
	for _, name := range current.ChangedPaths(next) {
		oldText, existed := current.Files[name]
		if newText, remains := next.Files[name]; remains {
			writes = append(writes, step{name, existed, true, []string{sum(oldText), sum(newText)}})
		} else {
			removals = append(removals, step{Path: name, Existed: true})
		}
	}
	return append(removals, writes...)
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func writeJournal(root *os.Root, steps []step, current, next *Package) error {
	if err := root.Mkdir(journalDir, 0o700); err != nil {
		return err
	}
	for i, s := range steps {
		if s.Existed {
			if err := createFile(root, oldCopy(i), current.Files[s.Path], current.Modes[s.Path]); err != nil {
				return err
			}
		}
		if s.Remains {
			if err := createFile(root, newCopy(i), next.Files[s.Path], next.Modes[s.Path]); err != nil {
				return err
			}
		}
	}
	data, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	if err := createFile(root, journalSteps+".new", string(data), 0); err != nil {
		return err
	}
	return root.Rename(journalSteps+".new", journalSteps)
}

func (s step) do(root *os.Root, i int) error {
	if s.Remains {
		return moveInto(root, newCopy(i), s.Path)
	}
	return removeWithEmptyParents(root, s.Path)
}

// undo reverts the step if it was done. It can be repeated.
func (s step) undo(root *os.Root, i int) error {
	switch {
	case s.Remains && exists(root, newCopy(i)), !s.Remains && isFile(root, s.Path):
		return nil
	case s.Existed && exists(root, oldCopy(i)):
		removeEmptyFolders(root, s.Path)
		return moveInto(root, oldCopy(i), s.Path)
	case !s.Existed && isFile(root, s.Path):
		return removeWithEmptyParents(root, s.Path)
	}
	return nil
}

// checkUndo refuses to undo a write over what a person has saved since.
func (s step) checkUndo(root *os.Root, i int) error {
	if err := errors.Join(checkPath(s.Path), checkNoSymlink(root, s.Path)); err != nil {
		return err
	}
	if !s.Remains || exists(root, newCopy(i)) || !isFile(root, s.Path) {
		return nil
	}
	text, err := root.ReadFile(s.Path)
	if err == nil && !slices.Contains(s.Sums, sum(string(text))) {
		err = fmt.Errorf("%s was edited since; check that the package is as you want it, and delete that folder", s.Path)
	}
	return err
}

// recoverUpdate undoes an update that did not finish, and removes its journal.
func recoverUpdate(root *os.Root, access Access) error {
	info, err := root.Lstat(journalDir)
	if err != nil || !info.IsDir() {
		return nil
	}
	data, err := root.ReadFile(journalSteps)
	unfinished := !errors.Is(err, fs.ErrNotExist)
	switch {
	case access == ReadOnly && unfinished:
		return errors.New("an earlier write was cut short; a command that writes this package undoes it first")
	case access == ReadOnly:
		return nil
	case unfinished:
		if err == nil {
			err = undoAll(root, data)
		}
		if err != nil {
			return fmt.Errorf("cannot undo the unfinished write recorded in %s: %w", journalDir, err)
		}
	}
	return root.RemoveAll(journalDir)
}

func undoAll(root *os.Root, journal []byte) error {
	var steps []step
	if err := json.Unmarshal(journal, &steps); err != nil {
		return err
	}
	for i, s := range steps {
		if err := s.checkUndo(root, i); err != nil {
			return err
		}
	}
	for i, s := range slices.Backward(steps) {
		if err := s.undo(root, i); err != nil {
			return err
		}
	}
	return root.Remove(journalSteps)
}
