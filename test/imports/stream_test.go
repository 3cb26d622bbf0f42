package imports

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAStreamIsSplitAlikeHoweverItIsWritten(t *testing.T) {
	clean := deployment("1") + "---\n" + account
	for reason, stream := range map[string]string{
		"clean":           clean,
		"from Windows":    "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"empty documents": "---\n" + deployment("1") + "---\n# nothing\n---\n---\n" + account + "---\n",
		"another order":   account + "---\n" + deployment("1"),
		"repeated":        clean + "---\n" + account,
		"JSON":            deployment("1") + `---` + "\n" + `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "web"}}`,
		"a List":          deployment("1") + "---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}\n",
	} {
		t.Run(reason, func(t *testing.T) {
			begin(t)
			importsStream(t, stream)
			assert.Equal(t, krm.Files{"deployment_web.yaml": deployment("1"), "serviceaccount_web.yaml": account}, content(t))
			leavesAlone(t, cli.ExitOK, clean, "--from", "-")
		})
	}
}

func TestNamesStayInsideTheFolderAndApart(t *testing.T) {
	begin(t)
	var stream strings.Builder
	names := []string{"system:web", "system-web", "System-Web", "../../web", strings.Repeat("a", 253), strings.Repeat("a", 252)}
	for _, name := range names {
		fmt.Fprintf(&stream, "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: %q}\n", name)
	}
	importsStream(t, stream.String())
	assert.Len(t, content(t), len(names))
	for name := range content(t) {
		assert.Regexp(t, `^clusterrole_[a-z0-9._-]+$`, name)
	}
}

func TestAResourceThatGitWouldIgnoreIsRefused(t *testing.T) {
	begin(t)
	require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "--quiet").Run())
	testfiles.Write(t, ".", krm.Files{".gitignore": "*account*\n"})
	const want = "git ignores " + app + "/serviceaccount_web.yaml by the rule at .gitignore:1"
	assert.Contains(t, leavesAlone(t, cli.ExitError, account, "--from", "-"), want)

	importsStream(t, deployment("1"))
	testfiles.Write(t, app, krm.Files{"my-account.yaml": strings.Replace(account, "web", "mine", 1)})
	importsStream(t, deployment("2"))
	assert.Contains(t, leavesAlone(t, cli.ExitError, account, "--from", "-"), want)
}

func TestABadStreamChangesNothing(t *testing.T) {
	begin(t)
	importsStream(t, account)
	sealed := "sops:\n  mac: ENC[AES256_GCM,data:x,type:str]\n  version: 3.9.0\n"
	for stream, want := range map[string]string{
		"": "it holds no resources",
		account + sealed + "---\n" + deployment("1") + sealed: "SOPS has encrypted it",
		"<html>Sign in</html>":                                "line 1: this is no Kubernetes resource",
		account + "---\na: b: c":                              "line 6",
		"apiVersion: v1\nkind: Pod\n":                         "the Pod has no metadata.name",
		deployment("1") + "---\n" + deployment("2"):           "Deployment web is there twice",
	} {
		assert.Contains(t, leavesAlone(t, cli.ExitError, stream, "--from", "-"), want)
	}
	assert.Contains(t, leavesAlone(t, cli.ExitError, account), "give --from again")
}

func TestAConflictWaitsForASide(t *testing.T) {
	for side, image := range map[string]string{"local": "web:fixed", "upstream": "web:2"} {
		t.Run(side, func(t *testing.T) {
			begin(t)
			importsStream(t, deployment("1"))
			edit(t, app+"/deployment_web.yaml", "web:1", "web:fixed")
			next := deployment("2") + "---\n" + account
			assert.Regexp(t, `conflict: .*image.*web:2.*web:fixed`, leavesAlone(t, cli.ExitNeedsPerson, next, "--from", "-"))
			importsStream(t, next, "--take", side)
			assert.Contains(t, content(t)["deployment_web.yaml"], image)
			assert.Contains(t, content(t), "serviceaccount_web.yaml")
			leavesAlone(t, cli.ExitOK, next, "--from", "-")
		})
	}
}

func TestTheKeptReleaseHasNoSecret(t *testing.T) {
	begin(t)
	secret := "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: " + password + "\n"
	importsStream(t, deployment("1")+secret)
	require.NoError(t, os.Remove(app+"/secret_db.yaml"))
	kept, err := record.ImportedRelease(testfiles.Read(t, app), nil)
	require.NoError(t, err)
	assert.Contains(t, kept["secret_db.yaml"], "password:")
	assert.NotContains(t, kept["secret_db.yaml"], password)
	assert.NotContains(t, importsStream(t, deployment("2")+secret), "stays deleted", "the Secret is known to be unchanged")
	assert.Equal(t, krm.Files{"deployment_web.yaml": deployment("2")}, content(t))
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	for reason, prepare := range map[string]func(t *testing.T){
		"plain files": func(t *testing.T) { testfiles.Write(t, app, krm.Files{"web.yaml": account}) },
		"a package": func(t *testing.T) {
			testfiles.Write(t, app, krm.Files{"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\n"})
		},
		"a variant of an import": func(t *testing.T) {
			importsStream(t, account)
			fleet(t, cli.ExitOK, "build")
			require.NoError(t, os.RemoveAll(app))
			require.NoError(t, os.Rename(site, app))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			begin(t)
			prepare(t)
			assert.Contains(t, leavesAlone(t, cli.ExitError, deployment("1"), "--from", "-"), "did not make this folder")
		})
	}
}

func TestWithoutTheKeptReleaseNothingIsMerged(t *testing.T) {
	begin(t)
	importsStream(t, deployment("1"))
	require.NoError(t, os.Remove(app+"/.pkgvar.import/release"))
	assert.Contains(t, leavesAlone(t, cli.ExitError, deployment("2"), "--from", "-"), "restore it from git")
}

func TestARelativeSourceHoldsFromAnyFolder(t *testing.T) {
	begin(t)
	testfiles.Write(t, ".", krm.Files{"vendor/all.yaml": deployment("1")})
	imports(t, "--from", "vendor/all.yaml")
	edit(t, "vendor/all.yaml", "web:1", "web:2")
	t.Chdir(app)
	pkgvar(t, cli.ExitOK, "", "import", ".")
	assert.Equal(t, deployment("2"), testfiles.Read(t, ".")["deployment_web.yaml"])
	assert.Contains(t, testfiles.Read(t, ".")["Kptfile"], `{"from":"../../../vendor/all.yaml"}`)
}

func TestAURL(t *testing.T) {
	begin(t)
	mux := http.NewServeMux()
	manifests := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, deployment(r.PathValue("version"))) })
	mux.Handle("/{version}/all.yaml", manifests)
	mux.Handle("/private/{version}/all.yaml", behindPassword(manifests))
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for line, err := []byte(strings.Repeat("#\n", 1<<16)), error(nil); err == nil; {
			_, err = w.Write(line)
		}
	})
	url := serve(t, mux)

	assert.Contains(t, imports(t, "--from", url+"/v1.2.3/all.yaml"), "fetching "+url)
	assert.Equal(t, "v1.2.3", versionOf(t, app))
	leavesAlone(t, cli.ExitOK, "", "--check")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--from", url+"/gone"), "404")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--from", url+"/slow", "--timeout", "50ms"), "longer than 50ms")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--from", url+"/endless"), "larger than the limit")

	requireNoPassword(t, app, imports(t, "--from", withPassword(url)+"/private/v1.3.0/all.yaml"))
	assert.Contains(t, leavesAlone(t, cli.ExitError, ""), "401")
	requireNoPassword(t, app, imports(t, "--from", url+"/v1.4.0/all.yaml?token="+password))
	assert.Contains(t, leavesAlone(t, cli.ExitError, ""), "give --from again")
}
