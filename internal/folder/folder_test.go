package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

var (
	oldFiles = krm.Files{"Kptfile": "old", "same": "s", "gone/deep/file": "g", "swap": "file", "flip/x": "x"}
	newFiles = krm.Files{"Kptfile": "new", "same": "s", "added/file": "\x00\xff", "swap/x": "x", "flip": "file"}
)

func openForWriting(t *testing.T, dir string) *Folder {
	t.Helper()
	folder, err := OpenFolder(dir, ReadWrite)
	require.NoError(t, err)
	t.Cleanup(folder.Close)
	return folder
}

func modeOf(t *testing.T, name string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(name)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestFolderWriteKeepsModesAndGit(t *testing.T) {
	dir := testfiles.Dir(t, oldFiles)
	testfiles.Write(t, dir, krm.Files{".git/HEAD": "ref"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "Kptfile"), 0o640))
	folder := openForWriting(t, dir)
	assert.Equal(t, oldFiles, folder.Files())

	require.NoError(t, folder.Write(newFiles))

	assert.Equal(t, newFiles, testfiles.Read(t, dir))
	assert.Equal(t, fs.FileMode(0o640), modeOf(t, filepath.Join(dir, "Kptfile")))
	assert.FileExists(t, filepath.Join(dir, ".git/HEAD"))
	assert.NoDirExists(t, filepath.Join(dir, "gone"))
}

// killedWrite returns a folder whose write from oldFiles to newFiles stopped after some steps.
func killedWrite(t *testing.T, done int) string {
	t.Helper()
	dir, next := testfiles.Dir(t, oldFiles), &Package{Files: newFiles}
	folder := openForWriting(t, dir)
	defer folder.Close()
	steps := stepsBetween(folder.current, next)
	require.NoError(t, writeJournal(folder.root, steps, folder.current, next))
	for i, s := range steps[:done] {
		require.NoError(t, s.do(folder.root, i))
	}
	return dir
}

func TestAWriteKilledAtAnyStepIsUndone(t *testing.T) {
	for done := range len(stepsBetween(&Package{Files: oldFiles}, &Package{Files: newFiles})) + 1 {
		dir := killedWrite(t, done)
		_, err := OpenFolder(dir, ReadOnly)
		require.ErrorContains(t, err, "cut short", "a reader never sees a mixed package")
		assert.Equal(t, oldFiles, openForWriting(t, dir).Files(), "killed after %d steps", done)
		assert.Equal(t, oldFiles, testfiles.Read(t, dir))
	}
}

func TestAKillBeforeAFileBecomesAFolderLosesNothing(t *testing.T) {
	dir := killedWrite(t, 3)
	require.NoFileExists(t, filepath.Join(dir, "swap"))
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "swap/deep"), 0o777))
	assert.Equal(t, oldFiles, openForWriting(t, dir).Files())
}

func TestAnUndoSparesLaterWork(t *testing.T) {
	dir := killedWrite(t, 4)
	require.Equal(t, "new", testfiles.Read(t, dir)["Kptfile"])
	testfiles.Write(t, dir, krm.Files{"Kptfile": "mine"})
	before := testfiles.Read(t, dir)
	_, err := OpenFolder(dir, ReadWrite)
	require.ErrorContains(t, err, "Kptfile was edited since")
	assert.Equal(t, before, testfiles.Read(t, dir))

	testfiles.Write(t, dir, krm.Files{"Kptfile": "old"})
	assert.Equal(t, oldFiles, openForWriting(t, dir).Files(), "a file that git has put back is no obstacle")
}

func TestAWriteThatFailsHalfWayIsUndone(t *testing.T) {
	dir := testfiles.Dir(t, oldFiles)
	impossible := newFiles.Clone()
	impossible["same/below-a-file"] = "x"
	require.Error(t, openForWriting(t, dir).Write(impossible))
	assert.Equal(t, oldFiles, testfiles.Read(t, dir))
}

func TestFolderWriteRefusesPaths(t *testing.T) {
	for _, name := range []string{"../out", "/abs", "a/../../b", ".git/config", "a/.GIT/x", ".pkgvar-journal/steps", ""} {
		parent := testfiles.Dir(t, krm.Files{"pkg/Kptfile": "k"})
		require.Error(t, openForWriting(t, filepath.Join(parent, "pkg")).Write(krm.Files{"Kptfile": "new", name: "x"}), name)
		assert.Equal(t, krm.Files{"pkg/Kptfile": "k"}, testfiles.Read(t, parent))
	}
}

func TestOpenFolderRefuses(t *testing.T) {
	large := func(names ...string) func(string) error {
		return func(dir string) (err error) {
			for _, name := range names {
				testfiles.Write(t, dir, krm.Files{name: ""})
				err = os.Truncate(filepath.Join(dir, name), krm.MaxFileBytes+int64(strings.Count(name, "over")))
			}
			return err
		}
	}
	cases := []struct {
		reason  string
		prepare func(dir string) error
		want    string
	}{
		{"no Kptfile", func(dir string) error { return os.Remove(filepath.Join(dir, "Kptfile")) }, "no Kptfile"},
		{"a link could lead out", func(dir string) error { return os.Symlink("../x", filepath.Join(dir, "l")) }, "l is a symbolic link"},
		{"a file past the limit", large("over"), "over is larger than the limit of 16 MiB"},
		{"a package past the limit", large("a", "b", "c", "d"), "larger than the limit of 64 MiB"},
		{"a second writer", func(dir string) error { openForWriting(t, dir); return nil }, "another pkgvar is writing"},
		{"a journal that came with the package", func(dir string) error {
			testfiles.Write(t, dir, krm.Files{journalSteps: `[{"path":".git/config","existed":true}]`, oldCopy(0): "x"})
			return nil
		}, "reserved name"},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			dir := testfiles.Dir(t, krm.Files{"Kptfile": "k"})
			require.NoError(t, c.prepare(dir))
			_, err := OpenFolder(dir, ReadWrite)
			assert.ErrorContains(t, err, c.want)
		})
	}
}
