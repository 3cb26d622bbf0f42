package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func openRepos(t *testing.T, dir string) *Repos {
	t.Helper()
	repos, err := Open(dir, ReadWrite)
	require.NoError(t, err)
	t.Cleanup(repos.Close)
	return repos
}

func TestCreateReplaceAndRemove(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"edge/README": "r", "edge/" + stagePrefix + "killed/content/Kptfile": "k"})
	repos, place := openRepos(t, dir), filepath.Join(dir, "edge/team/app")
	read := func() *Package {
		pkg, err := repos.Read("edge/team/app")
		require.NoError(t, err)
		return pkg
	}
	require.Nil(t, read())

	require.NoError(t, repos.Write("edge/team/app", nil, &Package{Files: oldFiles, Modes: map[string]fs.FileMode{"same": 0o750}}))
	require.NoError(t, os.Chmod(place, 0o700))
	require.NoError(t, repos.Write("edge/team/app", read(), &Package{Files: newFiles, Modes: read().Modes}))
	assert.Equal(t, newFiles, testfiles.Read(t, place))
	assert.Equal(t, fs.FileMode(0o750), modeOf(t, filepath.Join(place, "same")))
	assert.Equal(t, fs.FileMode(0o700), modeOf(t, place))

	require.NoError(t, repos.Remove("edge/team/app", read()))
	repos.Close()
	assert.Equal(t, krm.Files{"edge/README": "r"}, testfiles.Read(t, dir), "no stage is left, ours or an earlier one")
	assert.NoDirExists(t, filepath.Join(dir, "edge/team"))
}

func TestACheckoutInsideAPackageSurvives(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "k", "edge/app/.git/HEAD": "ref"})
	repos := openRepos(t, dir)
	current, err := repos.Read("edge/app")
	require.NoError(t, err)
	require.ErrorContains(t, repos.Remove("edge/app", current), "remove it by hand")
	require.NoError(t, repos.Write("edge/app", current, &Package{Files: newFiles}))
	assert.FileExists(t, filepath.Join(dir, "edge/app/.git/HEAD"))
}

func TestReadRefusesAPlace(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "k", "edge/team/x/Kptfile": "k"})
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "edge/out")))
	require.NoError(t, os.Symlink("edge", filepath.Join(dir, "alias")))
	repos := openRepos(t, dir)
	for place, want := range map[string]string{
		"edge/app/inner": "inside the package edge/app",
		"edge/team":      "no Kptfile",
		"edge/out/app":   "edge/out is a symbolic link",
		"alias/app":      "alias is a symbolic link",
	} {
		_, err := repos.Read(place)
		assert.ErrorContains(t, err, want, place)
	}
}

func TestBases(t *testing.T) {
	base := &Package{Files: newFiles, Modes: map[string]fs.FileMode{"same": 0o755}}
	unused := &Package{Files: newFiles}
	dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "commit: " + base.Digest()})
	repos := openRepos(t, dir)
	for _, pkg := range []*Package{base, base, unused} {
		require.NoError(t, repos.KeepBase("edge", pkg.Digest(), pkg))
	}
	require.NoError(t, repos.RemoveUnusedBases("edge"))
	repos.Close()
	assert.Equal(t, []string{"edge/.pkgvar/.gitattributes", "edge/.pkgvar/.gitignore", KeptPath("edge", base.Digest()), "edge/app/Kptfile"}, testfiles.Read(t, dir).Paths())
	repos = openRepos(t, dir)

	assert.Contains(t, testfiles.Read(t, dir)[KeptPath("edge", base.Digest())], newFiles["Kptfile"], "grep finds it")
	read, err := repos.ReadBase("edge", base.Digest())
	require.NoError(t, err)
	assert.Empty(t, base.ChangedPaths(read))

	require.NoError(t, repos.KeepBase("edge", unused.Digest(), &Package{Files: oldFiles}))
	_, err = repos.ReadBase("edge", unused.Digest())
	assert.ErrorContains(t, err, "does not match its name")
}

func TestAnEditSinceTheReadStopsEveryWrite(t *testing.T) {
	for _, edit := range []krm.Files{{"edge/app/same": "saved meanwhile"}, {"edge/app/added": "saved meanwhile"}} {
		dir := testfiles.Dir(t, krm.Files{"edge/app/Kptfile": "old", "edge/app/same": "s"})
		repos, folder := openRepos(t, dir), openForWriting(t, filepath.Join(dir, "edge/app"))
		read, err := repos.Read("edge/app")
		require.NoError(t, err)
		testfiles.Write(t, dir, edit)
		edited, want := testfiles.Read(t, dir), filepath.Base(edit.Paths()[0])+" changed while pkgvar was working"

		require.ErrorContains(t, repos.Write("edge/app", read, &Package{Files: newFiles}), want)
		require.ErrorContains(t, repos.Remove("edge/app", read), want)
		require.ErrorContains(t, folder.Write(newFiles), want)
		assert.Equal(t, edited, testfiles.Read(t, dir))
	}
}

func TestASharedBaseIsStoredAgainAfterItsRemoval(t *testing.T) {
	base := &Package{Files: newFiles}
	repos := openRepos(t, testfiles.Dir(t, krm.Files{"edge/README": "r"}))
	for range 2 {
		require.NoError(t, repos.ShareBase("edge", base.Digest(), base))
		_, err := repos.ReadBase("edge", base.Digest())
		require.NoError(t, err)
		require.NoError(t, repos.RemoveUnusedBases("edge"))
		_, err = repos.ReadBase("edge", base.Digest())
		require.ErrorContains(t, err, "is missing")
	}
}

func TestAPackageIsStagedInItsOwnRepository(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"east/README": "r", "west/README": "r"})
	repos := openRepos(t, dir)
	for _, name := range []string{"east/a", "east/b", "west/a", "east/c"} {
		require.NoError(t, repos.Write(name, nil, &Package{Files: oldFiles}))
		stages, err := filepath.Glob(filepath.Join(dir, "*", stagePrefix+"*"))
		require.NoError(t, err)
		require.Len(t, stages, 1)
		assert.Equal(t, filepath.Join(dir, repositoryOf(name)), filepath.Dir(stages[0]))
	}
}
