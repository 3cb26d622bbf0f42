package manifests

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkgvar/pkgvar/internal/cli/memory"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
	"github.com/pkgvar/pkgvar/pkg/yamledit/charset"
)

const stdinName = "<stdin>"

// reader finds the files that -f names and hands each to inputs, once.
type reader struct {
	inputs *Inputs
	stdin  io.Reader
	skip   []fs.FileInfo
	seen   map[string]bool
	// kept is the memory that the files read so far take.
	kept int64
}

func (r *reader) readPath(name string) {
	if name == "-" {
		r.readFile(stdinName, func() (io.ReadCloser, error) { return io.NopCloser(r.stdin), nil })
		return
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		r.readFolder(name)
		return
	}
	r.readFile(name, func() (io.ReadCloser, error) { return os.Open(name) })
}

// readFolder reads through an os.Root, so that no symlink leads out of the folder.
func (r *reader) readFolder(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		r.fail(dir, err)
		return
	}
	defer func() { _ = root.Close() }()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		shown := filepath.Join(dir, filepath.FromSlash(name))
		switch {
		case err != nil:
			r.fail(shown, err)
		case name != "." && r.skips(entry):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && kpt.HasManifestExtension(strings.ToLower(name)):
			r.readFile(shown, func() (io.ReadCloser, error) { return openRegular(root, name) })
		case entry.Type()&fs.ModeSymlink != 0:
			// Passed over in silence, its variants would look deleted to --prune.
			if target, err := os.Stat(shown); err == nil && target.IsDir() && !r.isSkipped(target) {
				r.fail(shown, errors.New("is a link to a folder, which is not followed; move it, and give the folder to -f"))
			}
		}
		return nil
	})
}

func (r *reader) skips(entry fs.DirEntry) bool {
	if strings.HasPrefix(entry.Name(), ".") {
		return true
	}
	if !entry.IsDir() {
		return false
	}
	info, err := entry.Info()
	return err == nil && r.isSkipped(info)
}

func (r *reader) isSkipped(folder fs.FileInfo) bool {
	return slices.ContainsFunc(r.skip, func(s fs.FileInfo) bool { return os.SameFile(s, folder) })
}

// openRegular refuses pipes and devices, which would block a walk for ever.
func openRegular(root *os.Root, name string) (io.ReadCloser, error) {
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	}
	return root.Open(name)
}

func (r *reader) readFile(name string, open func() (io.ReadCloser, error)) {
	key, err := filepath.Abs(name)
	if err != nil {
		r.fail(name, err)
		return
	}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	text, err := readText(open)
	if err != nil {
		r.fail(name, err)
		return
	}
	need := memory.ToKeep(text)
	if r.kept+need > memory.Usable()/2 {
		r.fail(name, fmt.Errorf("with this file the input needs over half of the %d MiB of memory that can be used here; give -f less, or raise the memory limit", memory.Usable()>>20))
		return
	}
	r.kept += need
	r.inputs.addFile(name, text)
}

func readText(open func() (io.ReadCloser, error)) (string, error) {
	file, err := open()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, krm.MaxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > krm.MaxFileBytes {
		return "", fmt.Errorf("is larger than the limit of %d MiB a file", krm.MaxFileBytes>>20)
	}
	return charset.Decode(string(data)), nil
}

func (r *reader) fail(name string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.inputs.Unreadable = append(r.inputs.Unreadable, Mistake{Position: Position{File: name}, Message: err.Error()})
}
