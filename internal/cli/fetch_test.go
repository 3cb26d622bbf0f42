package cli

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// serveCatalog serves a checkout on loopback, to those who know the password that the user's git is given.
func serveCatalog(t *testing.T) (checkout, address string) {
	root := testfiles.Dir(t, krm.Files{"catalog/infra/app/Kptfile": "one"})
	checkout = filepath.Join(root, "catalog")
	testfiles.Commit(t, checkout, "one", "infra/app/v1.0.0")
	testfiles.Git(t, checkout, "branch", "v5")
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	config := testfiles.Dir(t, krm.Files{"config": "[credential]\n\thelper = \"!f() { echo username=u; echo password=sesame; }; f\"\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(config, "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return checkout, server.URL + "/catalog"
}

func repositoryObject(name, address, branch string, deployment bool) string {
	return fmt.Sprintf("---\napiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: %s}\n"+
		"spec: {deployment: %t, git: {repo: %q, branch: %s}}\n", name, deployment, address, branch)
}

func TestFetchClonesOnceAndThenFastForwards(t *testing.T) {
	checkout, address := serveCatalog(t)
	input := repositoryObject("infra", address, "main", false) + repositoryObject("old", address+"/", "v5", false) +
		repositoryObject("site", address+"-site", "main", true)
	repos := filepath.Join(t.TempDir(), "repos")
	clone := filepath.Join(repos, "catalog")
	fetch := func(code int, out string) result {
		t.Helper()
		got := run(t, input, "fetch", "-f", "-", "--repos", repos)
		require.Equal(t, code, got.code, got.err)
		assert.Equal(t, out, got.out)
		return got
	}

	assert.Equal(t, "[1/1] fetching "+address+"\n", fetch(ExitOK, "cloned    catalog\n").err)
	assert.Equal(t, krm.Files{"catalog/infra/app/Kptfile": "one"}, testfiles.Read(t, repos))
	fetch(ExitOK, "unchanged catalog\n")

	testfiles.Git(t, clone, "branch", "v5", "origin/v5")
	testfiles.Write(t, checkout, krm.Files{"infra/app/Kptfile": "two"})
	testfiles.Commit(t, checkout, "two", "infra/app/v2.0.0")
	testfiles.Git(t, checkout, "branch", "--force", "v5")
	fetch(ExitOK, "updated   catalog\n")
	assert.Equal(t, "two", testfiles.Read(t, clone)["infra/app/Kptfile"])
	for _, ref := range []string{"refs/heads/v5", "infra/app/v2.0.0"} {
		assert.Equal(t, testfiles.Git(t, checkout, "rev-parse", "main"), testfiles.Git(t, clone, "rev-parse", ref))
	}

	testfiles.Write(t, clone, krm.Files{"infra/app/Kptfile": "mine"})
	testfiles.Write(t, checkout, krm.Files{"infra/app/Kptfile": "three"})
	testfiles.Commit(t, checkout, "three")
	assert.Contains(t, fetch(ExitError, "").err, "branch main: git merge")
	assert.Equal(t, "mine", testfiles.Read(t, clone)["infra/app/Kptfile"])
}

func TestFetchSparesTheOthersAndHidesPasswords(t *testing.T) {
	_, address := serveCatalog(t)
	repos := testfiles.Dir(t, krm.Files{"vendored/app/Kptfile": "mine"})
	input := repositoryObject("gone", strings.Replace(address, "//", "//u:sesame@", 1)+"-gone", "main", false) +
		repositoryObject("good", address, "main", false) + repositoryObject("vendored", address+"-other", "main", false)

	got := run(t, input, "fetch", "-f", "-", "--repos", repos)
	assert.Equal(t, ExitError, got.code)
	assert.Equal(t, "cloned    good\nskipped   vendored\n  the folder holds files and is no clone\n", got.out)
	assert.Contains(t, got.err, "failed    gone")
	assert.NotContains(t, got.err, "sesame")
	left, err := os.ReadDir(repos)
	require.NoError(t, err)
	assert.Len(t, left, 2, "the failed clone left something")
}
