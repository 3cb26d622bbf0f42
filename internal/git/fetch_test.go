package git

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// twoReleases returns a repository, the place for its clone, and a function that fetches it.
func twoReleases(t *testing.T) (origin, clone string, fetch func() (Action, error)) {
	t.Helper()
	origin, clone = testfiles.Dir(t, krm.Files{"app/file": "one", "notes": ""}), filepath.Join(t.TempDir(), "clone")
	testfiles.Commit(t, origin, "one", "app/v1", "stable")
	testfiles.Git(t, origin, "branch", "fix")
	testfiles.Write(t, origin, krm.Files{"app/file": "two"})
	testfiles.Commit(t, origin, "two", "app/v2")
	return origin, clone, func() (Action, error) {
		return Client{}.Fetch(t.Context(), clone, Source{Address: "file://" + origin, Branches: []string{"main"}})
	}
}

func TestFetchFollowsWhatTheRepositoryTakesBack(t *testing.T) {
	for _, byHand := range []bool{false, true} {
		origin, clone, fetch := twoReleases(t)
		if byHand {
			testfiles.Git(t, origin, "clone", "--quiet", origin, clone)
		} else {
			_, err := fetch()
			require.NoError(t, err)
		}
		withdrawn := testfiles.Git(t, origin, "rev-parse", "main")
		testfiles.Git(t, origin, "tag", "--delete", "app/v2")
		testfiles.Git(t, origin, "reset", "--hard", "HEAD~")
		testfiles.Git(t, origin, "branch", "--move", "fix", "fix/two")
		testfiles.Commit(t, origin, "three")
		testfiles.Git(t, origin, "tag", "--force", "stable")
		testfiles.Write(t, clone, krm.Files{"notes": "mine"})

		action, said := fetch()
		require.Equal(t, Updated, action, said)
		for _, want := range []string{"tag app/v2 is gone", "tag stable moved", "branch main was rewritten"} {
			require.ErrorContains(t, said, want)
		}
		assert.Equal(t, refsOf(t, origin).Tags, refsOf(t, clone).Tags)
		list := []string{"for-each-ref", "refs/heads/main"}
		if !byHand {
			list = append(list, "refs/tags")
		}
		assert.Equal(t, testfiles.Git(t, origin, list...), testfiles.Git(t, clone, list...))
		assert.Equal(t, krm.Files{"app/file": "one", "notes": "mine"}, testfiles.Read(t, clone))
		assert.Contains(t, testfiles.Git(t, clone, "for-each-ref", formerRefs), withdrawn, "it may be a base")

		action, said = fetch()
		require.NoError(t, said)
		assert.Equal(t, Unchanged, action)
	}
}

func TestFetchKeepsAPersonsWork(t *testing.T) {
	origin, clone, fetch := twoReleases(t)
	_, err := fetch()
	require.NoError(t, err)
	testfiles.Write(t, clone, krm.Files{"app/file": "mine"})
	testfiles.Git(t, origin, "reset", "--hard", "HEAD~")
	action, _ := fetch()
	assert.Equal(t, Failed, action, "the edit is in the way")
	assert.Equal(t, "mine", testfiles.Read(t, clone)["app/file"])

	testfiles.Commit(t, clone, "mine", "app/v9")
	action, said := fetch()
	assert.Equal(t, Updated, action)
	require.ErrorContains(t, said, "branch main is ahead")
	require.ErrorContains(t, said, "tag app/v9 is gone from the repository, or is this clone's own")
	assert.Equal(t, "mine", testfiles.Git(t, clone, "show", "app/v9:app/file"))
	assert.Equal(t, "mine", testfiles.Git(t, clone, "show", "main:app/file"))
}

func TestOnlyFetchCompletesAPartialClone(t *testing.T) {
	origin, clone, fetch := twoReleases(t)
	testfiles.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	testfiles.Git(t, origin, "clone", "--quiet", "--filter=blob:none", "file://"+origin, clone)
	read := func() (string, error) {
		var reader Reader
		defer reader.Close()
		return reader.Checkout(clone).Blob(testfiles.Git(t, origin, "rev-parse", "app/v1:app/file"), 100)
	}
	_, err := read()
	require.ErrorIs(t, err, ErrMissing)
	_, err = fetch()
	require.NoError(t, err)
	text, err := read()
	require.NoError(t, err)
	assert.Equal(t, "one", text)
}

func TestAReaderKeepsFewProcessesAndSurvivesARefusal(t *testing.T) {
	origin, _, _ := twoReleases(t)
	var reader Reader
	defer reader.Close()
	hash, first := testfiles.Git(t, origin, "rev-parse", "main:app/file"), reader.Checkout(origin)
	_, err := first.Blob(hash, 2)
	require.ErrorIs(t, err, ErrTooLarge)
	for range maxProcesses + 2 {
		for _, checkout := range []*Checkout{first, reader.Checkout(origin)} {
			text, err := checkout.Blob(hash, 3)
			require.NoError(t, err)
			require.Equal(t, "two", text)
		}
	}
	assert.Len(t, reader.running, maxProcesses)
}

func TestAddressKey(t *testing.T) {
	for _, address := range []string{"https://u:p@Example.com:443/org/c.git/", "git@example.com:org/c", "ssh://git@example.com/org/c.git"} {
		assert.Equal(t, "example.com/org/c", AddressKey(address))
	}
	assert.Equal(t, AddressKey("/srv/c"), AddressKey("file:///srv/c.git"))
}

func refsOf(t *testing.T, dir string) *Refs {
	t.Helper()
	refs, err := new(Reader).Checkout(dir).Refs()
	require.NoError(t, err)
	return refs
}

func TestFetchKeepsOwnTagsAndBuildsPassOverThem(t *testing.T) {
	for _, isFirstFetch := range []bool{true, false} {
		origin, clone, fetch := twoReleases(t)
		testfiles.Git(t, origin, "clone", "--quiet", origin, clone)
		if !isFirstFetch {
			_, err := fetch()
			require.NoError(t, err)
		}
		testfiles.Git(t, origin, "tag", "app/v7")
		testfiles.Git(t, clone, "fetch")
		testfiles.Git(t, origin, "tag", "--delete", "app/v7")
		for _, name := range []string{"app/v3", "app/v4", "db"} {
			testfiles.Git(t, clone, "tag", "--annotate", "--message=mine", name, "HEAD~")
		}
		own := []string{"for-each-ref", "refs/tags/app/v3", "refs/tags/app/v4", "refs/tags/db"}
		before := testfiles.Git(t, clone, own...)
		testfiles.Commit(t, origin, "three", "app/v3", "db/v1")

		action, said := fetch()
		require.Equal(t, Updated, action, said)
		for _, name := range []string{"app/v3", "app/v4", "app/v7", "db"} {
			require.ErrorContains(t, said, "the tag "+name+" ")
		}
		assert.Equal(t, refsOf(t, origin).Tags, refsOf(t, clone).Tags)
		action, said = fetch()
		require.NoError(t, said)
		assert.Equal(t, Unchanged, action)
		assert.Equal(t, before, testfiles.Git(t, clone, own...))

		testfiles.Git(t, clone, "tag", "--delete", "app/v3", "db")
		testfiles.Git(t, clone, "push", "origin", "app/v4")
		_, said = fetch()
		require.NoError(t, said)
		assert.Equal(t, refsOf(t, origin).Tags, refsOf(t, clone).Tags)
		assert.Equal(t, "three", testfiles.Git(t, clone, "log", "-1", "--format=%s", "db/v1"))
	}
}

func TestFetchNamesABareCommitThatIsLeftBehind(t *testing.T) {
	origin, clone, fetch := twoReleases(t)
	_, err := fetch()
	require.NoError(t, err)
	testfiles.Git(t, clone, "switch", "--detach")
	_, err = fetch()
	require.NoError(t, err)
	testfiles.Commit(t, origin, "three")
	_, said := fetch()
	require.ErrorContains(t, said, "no branch's tip")
}

func TestFetchStoresNoTokenAndTakesANewOne(t *testing.T) {
	origin, clone, _ := twoReleases(t)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin, "GIT_HTTP_EXPORT_ALL=1"}}
	var valid atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, token, _ := r.BasicAuth(); token != valid.Load() {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("no_proxy", "127.0.0.1")
	address := func(user string) string { return strings.Replace(server.URL, "://", "://"+user+"@", 1) + "/.git" }
	fetch := func(user string) (Action, error) {
		return Client{}.Fetch(t.Context(), clone, Source{Address: address(user), Branches: []string{"main"}})
	}

	valid.Store("TOKEN1")
	action, err := fetch("TOKEN0")
	require.Equal(t, Failed, action)
	assert.NotContains(t, err.Error(), "TOKEN")
	_, err = fetch("ci:TOKEN1")
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(testfiles.Read(t, clone+"/.git/.")), "TOKEN")

	// Earlier releases left the token in the clone.
	testfiles.Git(t, clone, "remote", "set-url", "origin", address("ci:TOKEN1"))
	valid.Store("TOKEN2")
	testfiles.Commit(t, origin, "three")
	action, err = fetch("ci:TOKEN2")
	require.NoError(t, err)
	assert.Equal(t, Updated, action)
}

func TestFetchGetsEveryFileInLFS(t *testing.T) {
	testfiles.NeedGit(t, "git-lfs", "lfs", "version")
	origin, clone, fetch := twoReleases(t)
	testfiles.Git(t, origin, "lfs", "install", "--local")
	testfiles.Git(t, origin, "lfs", "track", "app/large")
	for _, release := range [][]string{{"v3", "v4"}, {"v5", "v6"}} {
		for _, version := range release {
			testfiles.Write(t, origin, krm.Files{"app/large": version})
			testfiles.Commit(t, origin, version, "app/"+version)
		}
		_, err := fetch()
		require.NoError(t, err)
		pointer := testfiles.Git(t, clone, "show", "app/"+release[0]+":app/large")
		require.True(t, IsLFSPointer(pointer))
		text, err := new(Reader).Checkout(clone).FromLFS(pointer, 100)
		require.NoError(t, err)
		assert.Equal(t, release[0], text)
	}
}

func TestFetchUpdatesAReftableClone(t *testing.T) {
	testfiles.NeedGit(t, "git 2.45 or later", "init", "--ref-format=reftable")
	t.Setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
	TestFetchFollowsWhatTheRepositoryTakesBack(t)
	TestFetchKeepsOwnTagsAndBuildsPassOverThem(t)
	_, clone, fetch := twoReleases(t)
	_, err := fetch()
	require.NoError(t, err)
	assert.DirExists(t, clone+"/.git/reftable")
}

func TestNoNameIsTakenForAnOption(t *testing.T) {
	origin, clone, _ := twoReleases(t)
	action, err := Client{}.Fetch(t.Context(), clone, Source{Address: "--version", Branches: []string{"main"}})
	assert.Equal(t, Failed, action)
	require.ErrorContains(t, err, "repository '--version' does not exist")

	for _, commit := range []string{"main", "main~", "main"} {
		testfiles.Git(t, origin, "update-ref", "refs/heads/--all", commit)
		action, said := Client{}.Fetch(t.Context(), clone, Source{Address: "file://" + origin, Branches: []string{"main", "--all"}})
		require.NotEqual(t, Failed, action, said)
		assert.Equal(t, testfiles.Git(t, origin, "rev-parse", commit), refsOf(t, clone).Branches["--all"])
	}
}
