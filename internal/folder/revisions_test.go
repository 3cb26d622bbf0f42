package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestPublishedRevisions(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"catalog/pkgs/app/Kptfile": "one", "catalog/pkgs/app/bin/run": "\x00\xff"})
	checkout := filepath.Join(dir, "catalog")
	require.NoError(t, os.Chmod(filepath.Join(checkout, "pkgs/app/bin/run"), 0o755))
	testfiles.Commit(t, checkout, "Approve\n\nkpt:{\"package\":\"other\",\"workspaceName\":\"no\"}\nkpt:{\"package\":\"pkgs/app\",\"workspaceName\":\"1.0.0\"}",
		"pkgs/app/v2", "pkgs/app/latest", "pkgs/app/7", "pkgs/app/inner/v3", "v1")
	testfiles.Write(t, checkout, krm.Files{"pkgs/app/Kptfile": "two"})
	testfiles.Commit(t, checkout, "By hand")
	testfiles.Git(t, checkout, "tag", "--annotate", "--message=release", "pkgs/app/v10")
	testfiles.Git(t, checkout, "gc", "--quiet")
	testfiles.Git(t, checkout, "worktree", "add", "--detach", "../linked")

	object := &porch.Repository{Spec: porch.RepositorySpec{Git: &porch.GitRepository{Repo: "https://example.com/c", Directory: "/pkgs/"}}}
	repos := openRepos(t, dir)
	for _, name := range []string{"catalog", "linked"} {
		repo, err := repos.Repository(name, object)
		require.NoError(t, err)
		revisions, err := repo.Published("app")
		require.NoError(t, err)
		require.Len(t, revisions, 2)
		assert.Equal(t, name+".app.1.0.0", revisions[0].Name, "the workspace comes from the package's own annotation")
		assert.Equal(t, "v10", revisions[1].Spec.WorkspaceName, "or else from the tag")

		lock := *revisions[0].Status.SelfLock.Git
		for _, lock.Directory = range []string{"pkgs/app", "/app"} {
			pkg, err := repo.ReadCommit(lock)
			require.NoError(t, err)
			assert.Equal(t, krm.Files{"Kptfile": "one", "bin/run": "\x00\xff"}, pkg.Files)
			assert.True(t, pkg.Executable("bin/run"))
		}
	}
}

func TestGitDataOutsideTheFolderHasTags(t *testing.T) {
	outside := testfiles.Dir(t, krm.Files{"app/Kptfile": "k"})
	testfiles.Commit(t, outside, "one", "app/v1")
	dir := testfiles.Dir(t, krm.Files{"pointer/.git": "gitdir: " + outside + "/.git\n", "link/README": ""})
	require.NoError(t, os.Symlink(outside+"/.git", filepath.Join(dir, "link/.git")))
	repos := openRepos(t, dir)
	for _, name := range []string{"pointer", "link"} {
		repo, err := repos.Repository(name, nil)
		require.NoError(t, err)
		revisions, err := repo.Published("app")
		require.NoError(t, err)
		assert.Len(t, revisions, 1, name)
	}
}

func TestRepositoryRefuses(t *testing.T) {
	repos := openRepos(t, t.TempDir())
	escaping := &porch.Repository{Spec: porch.RepositorySpec{Git: &porch.GitRepository{Directory: "a/../../b"}}}
	cases := []struct {
		name   string
		object *porch.Repository
		want   string
	}{
		{"..", nil, "cannot be the name"},
		{"a/b", nil, "cannot be the name"},
		{"misspelt", nil, "has no folder"},
		{"edge", escaping, "spec.git.directory"},
	}
	for _, c := range cases {
		_, err := repos.Repository(c.name, c.object)
		assert.ErrorContains(t, err, c.want)
	}
}
