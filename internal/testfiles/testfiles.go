// Package testfiles gives tests folders and git checkouts with known content.
package testfiles

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Dir returns a temporary folder that holds files.
func Dir(t testing.TB, files krm.Files) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, files)
	return dir
}

// Write adds files to dir, or replaces them.
func Write(t testing.TB, dir string, files krm.Files) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

// Read returns the regular files below dir, apart from git's own.
func Read(t testing.TB, dir string) krm.Files {
	t.Helper()
	files, tree := krm.Files{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files[name] = string(data)
		return err
	}))
	return files
}

// Commit commits everything in dir, which becomes a checkout if it is none, and tags the commit.
func Commit(t testing.TB, dir, message string, tags ...string) {
	t.Helper()
	Git(t, dir, "init", "--quiet", "--initial-branch=main")
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--message", message)
	for _, tag := range tags {
		Git(t, dir, "tag", tag)
	}
}

// Git runs git in dir, without the user's configuration, and returns its output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %s: %s", args[0], out)
	return strings.TrimSpace(string(out))
}

// NeedGit skips a test unless git can do something, which the arguments try in an empty folder.
func NeedGit(t testing.TB, needed string, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", t.TempDir()}, args...)...).CombinedOutput(); err != nil {
		t.Skipf("needs %s: %s", needed, out)
	}
}
