package folder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// workspaces returns the Kptfile of each revision of app, or "as it stands".
func workspaces(t *testing.T, repo *Repository) map[string]string {
	t.Helper()
	revisions, err := repo.Revisions("app")
	require.NoError(t, err)
	got := map[string]string{}
	for _, revision := range revisions {
		got[revision.Spec.WorkspaceName] = "as it stands"
		if lock := revision.Status.SelfLock.Git; lock.Commit != "" {
			pkg, err := repo.ReadCommit(*lock)
			require.NoError(t, err)
			got[revision.Spec.WorkspaceName] = pkg.Files[krm.KptfileName]
		}
	}
	return got
}

func TestOneCloneServesEveryBranchAndDirectory(t *testing.T) {
	origin := testfiles.Dir(t, krm.Files{"gcp/app/Kptfile": "gcp 5", "sandbox/app/Kptfile": "sandbox 5"})
	testfiles.Commit(t, origin, "five", "gcp/app/v1.2.0")
	testfiles.Git(t, origin, "branch", "v5")
	testfiles.Write(t, origin, krm.Files{"gcp/app/Kptfile": "gcp 6"})
	testfiles.Commit(t, origin, "six")
	dir := t.TempDir()
	testfiles.Git(t, dir, "clone", "--quiet", origin, "clone")
	testfiles.Git(t, dir+"/clone", "remote", "set-url", "origin", "git@example.com:org/catalog")
	t.Chdir(dir + "/clone")
	open := func(name, branch, directory string) *Repository {
		git := &porch.GitRepository{Repo: "https://example.com/org/catalog.git", Branch: branch, Directory: directory}
		repos, err := Open("..", ReadOnly)
		require.NoError(t, err)
		t.Cleanup(repos.Close)
		repo, err := repos.Repository(name, &porch.Repository{Spec: porch.RepositorySpec{Git: git}})
		require.NoError(t, err)
		return repo
	}

	assert.Equal(t, map[string]string{"main": "as it stands", "v1.2.0": "gcp 5"}, workspaces(t, open("gcp", "main", "/gcp")))
	assert.Equal(t, map[string]string{"v5": "gcp 5", "v1.2.0": "gcp 5"}, workspaces(t, open("gcp", "v5", "/gcp")))
	assert.Equal(t, map[string]string{"v5": "sandbox 5"}, workspaces(t, open("sandbox", "v5", "sandbox")))
	_, err := open("gcp", "v7", "gcp").Revisions("app")
	require.ErrorContains(t, err, "has no git branch v7")

	testfiles.Git(t, dir+"/clone", "switch", "--quiet", "--detach", "origin/v5")
	assert.Equal(t, "gcp 6", workspaces(t, open("clone", "main", "gcp"))["main"], "the tip of another branch is not main")
	testfiles.Commit(t, dir+"/clone", "a pull request's merge")
	assert.Equal(t, "as it stands", workspaces(t, open("clone", "main", "gcp"))["main"])
}

func TestTagsOfTheCheckoutAroundTheFolder(t *testing.T) {
	top := testfiles.Dir(t, krm.Files{"repos/cat/app/Kptfile": "one", "repos/site/app/Kptfile": "built"})
	testfiles.Commit(t, top, "one", "repos/cat/app/v1", "cat/app/v1", "cat/app/v2.0.0", "app/v3")
	repos := openRepos(t, filepath.Join(top, "repos"))
	for name, want := range map[string]map[string]string{
		"cat":  {"main": "as it stands", "v1": "one", "v2.0.0": "one"},
		"site": {"main": "as it stands"},
	} {
		repo, err := repos.Repository(name, nil)
		require.NoError(t, err)
		assert.Equal(t, want, workspaces(t, repo))
	}
}

func TestAnUpstreamHasTheFilesThatGitSees(t *testing.T) {
	home := testfiles.Dir(t, krm.Files{".config/git/ignore": "*.swp\n"})
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, checkout := range []string{"repos/cat", "."} {
		top := testfiles.Dir(t, krm.Files{"repos/cat/app/Kptfile": "k", "repos/cat/app/old.log": "committed", "repos/cat/app/out/kept": "committed"})
		checkout, app := filepath.Join(top, checkout), filepath.Join(top, "repos/cat/app")
		testfiles.Commit(t, checkout, "one")
		testfiles.Write(t, checkout, krm.Files{".gitignore": "\ufeff.env\r\n# logs\r\n*.log\r\nout/\r\nvenv\r\n", ".git/info/exclude": "notes\n"})
		testfiles.Write(t, app, krm.Files{
			".env": "", "a.swp": "", "new.log": "", "new.yaml": "", "notes": "", "out/new": "", "venv/lib": "",
			"sub/.gitignore": "!keep.log\n/local\n", "sub/keep.log": "", "sub/local": "", "sub/deep/local": "", "sub/.env": "",
		})
		require.NoError(t, os.Symlink("lib", filepath.Join(app, "venv/link")))

		pkg, err := openRepos(t, filepath.Join(top, "repos")).ReadUpstream("cat/app")
		require.NoError(t, err)
		assert.ElementsMatch(t, strings.Fields(testfiles.Git(t, app, "ls-files", "--cached", "--others", "--exclude-standard")), pkg.Files.Paths())
		assert.NotContains(t, pkg.Files, ".env")
	}
}

func TestAPackageThatIsIgnoredAsAWholeKeepsItsFiles(t *testing.T) {
	top := testfiles.Dir(t, krm.Files{".gitignore": "repos/\n", "repos/cat/app/Kptfile": "k", "repos/cat/app/app.yaml": ""})
	testfiles.Commit(t, top, "one")
	pkg, err := openRepos(t, filepath.Join(top, "repos")).ReadUpstream("cat/app")
	require.NoError(t, err)
	assert.Equal(t, []string{"Kptfile", "app.yaml"}, pkg.Files.Paths())
}
