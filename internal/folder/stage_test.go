//go:build linux || darwin

package folder

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// rerunWithoutRoot runs the test again as a user whom permissions bind, and reports whether it had to.
func rerunWithoutRoot(t *testing.T) bool {
	if os.Getuid() != 0 {
		return false
	}
	const nobody = 65534
	// The test binary's own folder is closed to other users.
	self, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(self)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))
	require.NoError(t, os.Chmod(dir, 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test"), program, 0o755))
	command := exec.Command(filepath.Join(dir, "test"), "-test.run=^"+t.Name()+"$")
	command.Dir, command.Env = dir, []string{"TMPDIR=" + dir}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Skipf("cannot run as another user: %v", err)
	}
	require.NoError(t, err, "%s", output)
	return true
}

func TestAClosedFolderStopsNoOtherPackage(t *testing.T) {
	if rerunWithoutRoot(t) {
		return
	}
	dir := testfiles.Dir(t, krm.Files{
		"edge/app/Kptfile": "one", "edge/app/crds/a.yaml": "one", "edge/closed/Kptfile": "one", "edge/web/Kptfile": "one",
		"west/" + stagePrefix + "left/.gitignore": "*\n", "west/" + stagePrefix + "left/content/a.yaml": "one",
	})
	for name, mode := range map[string]fs.FileMode{"edge/app/crds": 0o555, "edge/closed": 0, "west/" + stagePrefix + "left": 0o555} {
		require.NoError(t, os.Chmod(filepath.Join(dir, name), mode))
		t.Cleanup(func() { assert.NoError(t, os.Chmod(filepath.Join(dir, name), 0o755)) })
	}

	repos, err := Open(dir, ReadWrite)
	require.NoError(t, err, "a stage that cannot be removed")
	defer repos.Close()
	current, err := repos.Read("edge/app")
	require.NoError(t, err)
	require.NoError(t, repos.Write("edge/app", current, &Package{Files: krm.Files{"Kptfile": "two", "crds/a.yaml": "two"}}))
	stages, err := filepath.Glob(filepath.Join(dir, "edge", stagePrefix+"*", stageContent))
	require.NoError(t, err)
	assert.Empty(t, stages, "the old package is removed, its read-only folder too")

	var found []string
	require.ErrorIs(t, repos.Kptfiles("edge", func(dir, _ string) { found = append(found, dir) }), fs.ErrPermission)
	assert.Equal(t, []string{"edge/app", "edge/web"}, found)
}
