// Package imports tests pkgvar import with real git and helm, and servers on loopback.
package imports

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	app, site = "repos/catalog/app", "repos/edge/app"
	password  = "correct-horse"
	account   = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n"
	variant   = `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: edge}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: edge, package: app}
`
)

func deployment(version string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2 # enough for most sites
  template:
    spec:
      containers:
        - name: web
          image: web:` + version + "\n"
}

// begin moves into a folder with a fleet, away from the user's own settings.
func begin(t *testing.T) {
	t.Chdir(testfiles.Dir(t, krm.Files{"fleet/variant.yaml": variant, "repos/edge/README": ""}))
	home := t.TempDir()
	for _, name := range []string{"HOME", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
}

// pkgvar requires an exit code, and returns all that was printed.
func pkgvar(t *testing.T, code int, stdin string, args ...string) string {
	t.Helper()
	var out strings.Builder
	got := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &out})
	require.Equal(t, code, got, "%v: %s", args, &out)
	return out.String()
}

func imports(t *testing.T, flags ...string) string {
	t.Helper()
	return pkgvar(t, cli.ExitOK, "", append([]string{"import", app}, flags...)...)
}

func importsStream(t *testing.T, stream string, flags ...string) string {
	t.Helper()
	return pkgvar(t, cli.ExitOK, stream, append([]string{"import", app, "--from", "-"}, flags...)...)
}

// leavesAlone requires an import to end with a code, and to change no file.
func leavesAlone(t *testing.T, code int, stdin string, flags ...string) string {
	t.Helper()
	before, existed := testfiles.Read(t, "."), exists(app)
	out := pkgvar(t, code, stdin, append([]string{"import", app}, flags...)...)
	require.Equal(t, before, testfiles.Read(t, "."))
	require.Equal(t, existed, exists(app))
	return out
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func fleet(t *testing.T, code int, command string) string {
	t.Helper()
	return pkgvar(t, code, "", command, "-f", "fleet", "--repos", "repos")
}

func versionOf(t *testing.T, dir string) string {
	t.Helper()
	parsed, err := kptfile.Of(testfiles.Read(t, dir))
	require.NoError(t, err)
	return parsed.ImportedVersion()
}

// content returns the package without what import adds to a release.
func content(t *testing.T) krm.Files {
	t.Helper()
	files := testfiles.Read(t, app)
	for name := range files {
		if name == krm.KptfileName || strings.HasPrefix(name, ".pkgvar.") {
			delete(files, name)
		}
	}
	return files
}

func edit(t *testing.T, name, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	require.NoError(t, os.WriteFile(name, []byte(strings.Replace(string(text), old, replacement, 1)), 0o644))
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func behindPassword(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

func withPassword(url string) string { return strings.Replace(url, "://", "://me:"+password+"@", 1) }

func requireNoPassword(t *testing.T, dir, printed string) {
	t.Helper()
	require.NotContains(t, printed, password)
	for name, text := range testfiles.Read(t, dir) {
		require.NotContains(t, text, password, name)
	}
}
