package folder

import (
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/internal/archive"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestEveryKindOfCloneHasItsTags(t *testing.T) {
	for name, c := range map[string]struct {
		format   string
		commands [][]string
	}{
		"shared":    {"sha1", [][]string{{"clone", "--shared", "origin", "repos/cat"}}},
		"reference": {"sha1", [][]string{{"clone", "--no-local", "--reference=origin", "origin", "repos/cat"}}},
		"SHA-256":   {"sha256", [][]string{{"clone", "origin", "repos/cat"}}},
		"linked":    {"sha1", [][]string{{"-C", "origin", "worktree", "add", "--detach", "../repos/cat"}}},
		"submodule": {"sha1", [][]string{{"init"}, {"-c", "protocol.file.allow=always", "submodule", "add", "./origin", "repos/cat"}}},
		"reftable":  {"sha1", [][]string{{"clone", "--ref-format=reftable", "origin", "repos/cat"}}},
		"maintained": {"sha1", [][]string{
			{"clone", "origin", "repos/cat"},
			{"-C", "repos/cat", "maintenance", "run", "--task=loose-objects"},
			{"-C", "repos/cat", "maintenance", "run", "--task=loose-objects"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "reftable" {
				testfiles.NeedGit(t, "git 2.45 or later", "init", "--ref-format=reftable")
			}
			top := testfiles.Dir(t, krm.Files{"origin/app/Kptfile": "one"})
			testfiles.Git(t, top+"/origin", "init", "--initial-branch=main", "--object-format="+c.format)
			testfiles.Commit(t, top+"/origin", "one", "app/v1")
			for _, command := range c.commands {
				testfiles.Git(t, top, command...)
			}
			repo, err := openRepos(t, top+"/repos").Repository("cat", nil)
			require.NoError(t, err)
			assert.Equal(t, map[string]string{"main": "as it stands", "v1": "one"}, workspaces(t, repo))
		})
	}
}

func TestAPullRequestsMergeCommitStandsForTheBranch(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"cat/app/Kptfile": "one"})
	testfiles.Commit(t, dir+"/cat", "one")
	testfiles.Git(t, dir+"/cat", "switch", "--detach")
	testfiles.Commit(t, dir+"/cat", "proposed")
	testfiles.Git(t, dir+"/cat", "update-ref", "refs/remotes/pull/7/merge", "HEAD")
	repo, err := openRepos(t, dir).Repository("cat", &porch.Repository{Spec: porch.RepositorySpec{Git: &porch.GitRepository{Branch: "main"}}})
	require.NoError(t, err)
	assert.True(t, repo.IsCheckedOut())
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"cat/app/Kptfile": "k", "cat/app/a/x": "", "cat/app/b/x": "", "cat/app2/Kptfile": "k"})
	testfiles.Commit(t, dir+"/cat", "one")
	testfiles.Git(t, dir+"/cat", "sparse-checkout", "set", "--cone", "app/a", "app2")
	repos := openRepos(t, dir)
	_, err := repos.Read("cat/app")
	require.ErrorContains(t, err, "sparse checkout leaves out app/b/x")
	_, err = repos.Read("cat/app2")
	require.NoError(t, err)
}

func TestLineEndingsAreGits(t *testing.T) {
	files := krm.Files{"Kptfile": "a\nb\n", "run.bat": "a\r\n", "binary": "\x00\r\n"}
	top := t.TempDir()
	testfiles.Write(t, top+"/origin/app", files)
	testfiles.Commit(t, top+"/origin", "one")
	testfiles.Git(t, top, "clone", "-c", "core.autocrlf=true", "origin", "repos/cat")
	require.Equal(t, "a\r\nb\r\n", testfiles.Read(t, top+"/repos/cat/app")["Kptfile"])
	pkg, err := openRepos(t, top+"/repos").Read("cat/app")
	require.NoError(t, err)
	assert.Equal(t, files, pkg.Files)
}

func TestAFileInLFSIsNeverItsPointer(t *testing.T) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte("large")))
	dir := testfiles.Dir(t, krm.Files{"cat/app/Kptfile": "k", "cat/app/data": "version https://git-lfs.github.com/spec/v1\noid sha256:" + id + "\nsize 5\n"})
	testfiles.Commit(t, dir+"/cat", "one")
	repos := openRepos(t, dir)
	repo, err := repos.Repository("cat", nil)
	require.NoError(t, err)
	for _, read := range []func() (*Package, error){
		func() (*Package, error) { return repos.ReadUpstream("cat/app") },
		func() (*Package, error) { return repo.ReadAt("app", repo.CheckedOut("app").Commit) },
	} {
		require.NoError(t, os.RemoveAll(dir+"/cat/.git/lfs"))
		_, err := read()
		require.ErrorContains(t, err, "data: it is in Git LFS")
		testfiles.Write(t, dir, krm.Files{"cat/.git/lfs/objects/" + id[:2] + "/" + id[2:4] + "/" + id: "large"})
		pkg, err := read()
		require.NoError(t, err)
		assert.Equal(t, "large", pkg.Files["data"])
	}
}

func TestAnIgnoredFileIsNoPartOfABuiltPackage(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{".gitignore": ".env\n", "edge/app/Kptfile": "old", "edge/app/sub/.env": "secret"})
	testfiles.Commit(t, dir, "one")
	repos, left := openRepos(t, dir), krm.Files{"sub/.env": "secret"}
	read := func() *Package {
		pkg, err := repos.Read("edge/app")
		require.NoError(t, err)
		return pkg
	}
	assert.Equal(t, krm.Files{"Kptfile": "old"}, read().Files)
	require.NoError(t, repos.Write("edge/app", read(), &Package{Files: krm.Files{"Kptfile": "new"}}))
	require.NoError(t, repos.Remove("edge/app", read()))
	assert.Equal(t, left, testfiles.Read(t, dir+"/edge/app"))

	require.Nil(t, read())
	require.NoError(t, repos.Write("edge/app", nil, &Package{Files: krm.Files{"Kptfile": "again"}}))
	assert.Equal(t, krm.Files{"Kptfile": "again", "sub/.env": "secret"}, testfiles.Read(t, dir+"/edge/app"))
}

func TestABuiltFileThatGitWouldIgnoreIsRefused(t *testing.T) {
	dir := testfiles.Dir(t, krm.Files{"edge/.gitignore": "build/\n*.log\n", "edge/old/Kptfile": "k", "edge/old/build/x": ""})
	testfiles.Commit(t, dir+"/edge", "one")
	repos := openRepos(t, dir)
	for want, files := range map[string]krm.Files{
		"edge/app/build/x by the rule at .gitignore:1": {"build/x": ""},
		"edge/app/x by the rule at app/.gitignore:1":   {".gitignore": "x\n", "x": ""},
		"edge/app/b.log by the rule at .gitignore:2":   {".gitignore": "!a.log\n", "a.log": "", "b.log": ""},
	} {
		require.ErrorContains(t, repos.CheckVisible("edge/app", nil, &Package{Files: files}, nil), want)
	}
	require.NoError(t, repos.CheckVisible("edge/app", nil, &Package{Files: krm.Files{"Kptfile": "", ":(top)*": "", "--help": ""}}, nil))

	old, err := repos.Read("edge/old")
	require.NoError(t, err)
	require.ErrorContains(t, repos.CheckVisible("edge/old", old, old, &Package{Files: krm.Files{"build/x": ""}}), "edge/old/build/x")
}

func TestABaseSurvivesGit(t *testing.T) {
	base := &Package{Files: krm.Files{"Kptfile": "a\nb\n"}}
	top := testfiles.Dir(t, krm.Files{"edge/.gitignore": "*.tar\n*.gz\n", "edge/.gitattributes": "* text eol=crlf\n", "edge/.pkgvar/.gitattributes": "*.tar -text\n"})
	site := filepath.Join(top, "edge")
	testfiles.Commit(t, site, "rules")
	require.NoError(t, openRepos(t, top).KeepBase("edge", base.Digest(), base))
	testfiles.Commit(t, site, "built")
	clones := t.TempDir()
	testfiles.Git(t, clones, "clone", site, "edge")
	repos := openRepos(t, clones)
	_, err := repos.ReadBase("edge", base.Digest())
	require.NoError(t, err)

	require.NoError(t, repos.RemoveUnusedBases("edge"))
	require.NoDirExists(t, clones+"/edge/.pkgvar")
	testfiles.Commit(t, clones+"/edge", "upgraded on another branch")
	found := repos.FormerBase("edge", base.Digest())
	require.NotNil(t, found)
	assert.Equal(t, base.Files, found.Files)
}

func TestFilesOfRealLFS(t *testing.T) {
	testfiles.NeedGit(t, "git-lfs", "lfs", "version")
	files := krm.Files{"Kptfile": "k", "data.json": "{}\r\n"}
	top := t.TempDir()
	testfiles.Write(t, top+"/origin/app", files)
	testfiles.Git(t, top, "init", "--initial-branch=main", "origin")
	testfiles.Git(t, top+"/origin", "lfs", "install", "--local")
	testfiles.Git(t, top+"/origin", "lfs", "track", "*.json")
	testfiles.Commit(t, top+"/origin", "one")
	for _, storage := range []string{"lfs", "elsewhere", top + "/shared"} {
		dir := t.TempDir()
		testfiles.Git(t, dir, "clone", "-c", "lfs.storage="+storage, "file://"+top+"/origin", "site")
		repos := openRepos(t, dir)
		_, err := repos.Read("site/app")
		require.ErrorContains(t, err, "site/app/data.json: it is in Git LFS", "the pointer is no edit")

		testfiles.Git(t, dir+"/site", "lfs", "fetch")
		for _, read := range []func() (*Package, error){
			func() (*Package, error) { return repos.Read("site/app") },
			func() (*Package, error) {
				return repos.ReadCommitted("site/app", repos.HeadCommit("site/app", "site/app"))
			},
		} {
			pkg, err := read()
			require.NoError(t, err)
			assert.Equal(t, files, pkg.Files)
		}
	}
}

func TestAPlainTarOfAnEarlierReleaseOpens(t *testing.T) {
	base := &Package{Files: krm.Files{"Kptfile": "a\nb\n"}}
	compressed, err := archive.Pack(base.Files, nil)
	require.NoError(t, err)
	reader, err := gzip.NewReader(strings.NewReader(compressed))
	require.NoError(t, err)
	plain, err := io.ReadAll(reader)
	require.NoError(t, err)
	for _, home := range []string{"edge/", ""} {
		files := krm.Files{home + ".pkgvar/bases/" + base.Digest() + ".tar": string(plain), "edge/README": ""}
		dir := testfiles.Dir(t, files)
		testfiles.Commit(t, dir, "built")
		repos := openRepos(t, dir)
		require.NoError(t, repos.ShareBase("edge", base.Digest(), base))
		require.Equal(t, files, testfiles.Read(t, dir), "it is not stored again")
		read, err := repos.ReadBase("edge", base.Digest())
		require.NoError(t, err)
		assert.Equal(t, base.Files, read.Files)

		require.NoError(t, errors.Join(repos.RemoveUnusedBases("edge"), repos.RemoveUnusedSharedBases()))
		require.NoDirExists(t, filepath.Join(dir, home, ".pkgvar"))
		read = repos.FormerBase("edge", base.Digest())
		require.NotNil(t, read)
		assert.Equal(t, base.Files, read.Files)
	}
}
