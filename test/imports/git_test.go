package imports

import (
	"crypto/rand"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// project is a repository that git's own server serves.
type project struct {
	dir     string
	handler http.Handler
}

func newProject(t *testing.T) project {
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "project")
	return project{dir, &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + dir}}}
}

func (p project) release(t *testing.T, files krm.Files, tags ...string) (commit string) {
	testfiles.Write(t, p.dir, files)
	testfiles.Commit(t, p.dir, "release", tags...)
	return testfiles.Git(t, p.dir, "rev-parse", "HEAD")
}

func TestEachKindOfRef(t *testing.T) {
	p := newProject(t)
	first := p.release(t, krm.Files{"web.yaml": deployment("1")}, "v1.2.0", "chart-4.0.0", "web/v9")
	p.release(t, krm.Files{"web.yaml": deployment("2")}, "chart-4.1.0", "20260101", "web/v10")
	testfiles.Git(t, p.dir, "tag", "--annotate", "--message=release", "v1.10.0")
	head := p.release(t, krm.Files{"web.yaml": deployment("3")}, "v1.11.0-rc.1", "v2.0.0", "v2")
	url := serve(t, p.handler)
	for _, c := range []struct{ ref, version, image string }{
		{"v1.2.0", "v1.2.0", "1"},
		{"v1.10.0", "v1.10.0", "2"},
		{"main", "main@" + head[:12], "3"},
		{first, first[:12], "1"},
		{first[:8], first[:12], "1"},
		{"^1.2", "v1.10.0", "2"},
		{"v1.x", "v1.10.0", "2"},
		{">=1.0.0 <1.3", "v1.2.0", "1"},
		{"*", "v2.0.0", "3"},
		{"web/*", "web/v10", "2"},
		{"chart-^4", "chart-4.1.0", "2"},
	} {
		t.Run(c.ref, func(t *testing.T) {
			begin(t)
			imports(t, "--git", url, "--ref", c.ref)
			assert.Equal(t, c.version, versionOf(t, app))
			assert.Equal(t, krm.Files{"web.yaml": deployment(c.image)}, content(t))
		})
	}
}

func TestAReleaseReachesASiteWithEverybodysEdits(t *testing.T) {
	begin(t)
	p := newProject(t)
	odd := "\uFEFF# odd\r\napiVersion:   v1\r\nkind: Namespace\r\nmetadata: {name: web}\r\n"
	p.release(t, krm.Files{"deploy/web.yaml": deployment("1"), "deploy/old.yaml": account, "deploy/a/odd.yaml": odd, "deploy/logo": "\xff\x00", "other": ""}, "v1.0.0")
	imports(t, "--git", serve(t, p.handler), "--path", "deploy/", "--ref", "v1.0.0")
	pipeline := "pipeline:\n  mutators:\n    - image: set-labels:v0.2.0\n      configMap: {team: shop}\n"
	added := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: mine\n"
	testfiles.Write(t, app, krm.Files{"Kptfile": testfiles.Read(t, app)["Kptfile"] + pipeline, "mine.yaml": added})
	edit(t, app+"/web.yaml", "replicas: 2", "replicas: 3")
	pkgvar(t, cli.ExitOK, "", "build", "-f", "fleet", "--repos", "repos", "--no-render")
	edit(t, site+"/mine.yaml", "kind: ConfigMap", "kind: ConfigMap\nimmutable: true")

	// The first release is gone, and the next has other bytes for the same meaning.
	require.NoError(t, os.RemoveAll(p.dir))
	odd = "# odd\napiVersion: v1\nkind: Namespace\nmetadata:\n    name: web\n"
	testfiles.Write(t, p.dir, krm.Files{"deploy/run.sh": "true"})
	require.NoError(t, os.Chmod(p.dir+"/deploy/run.sh", 0o755))
	p.release(t, krm.Files{"deploy/web.yaml": deployment("2"), "deploy/a/odd.yaml": odd, "deploy/logo": "\xff\x01"}, "v1.1.0")
	assert.Contains(t, imports(t, "--ref", "v1.1.0"), "at v1.1.0, was v1.0.0")

	got := content(t)
	assert.Regexp(t, `(?s)replicas: 3 # enough.*web:2`, got["web.yaml"])
	delete(got, "web.yaml")
	assert.Equal(t, krm.Files{"a/odd.yaml": odd, "logo": "\xff\x01", "mine.yaml": added, "run.sh": "true"}, got)
	assert.Contains(t, testfiles.Read(t, app)["Kptfile"], pipeline)
	info, err := os.Stat(app + "/run.sh")
	require.NoError(t, err)
	assert.NotZero(t, info.Mode()&0o100)
	assert.Contains(t, leavesAlone(t, cli.ExitOK, ""), "unchanged")

	pkgvar(t, cli.ExitOK, "", "build", "-f", "fleet", "--repos", "repos", "--no-render")
	assert.Equal(t, "v1.1.0", versionOf(t, site))
	assert.Contains(t, testfiles.Read(t, site)["mine.yaml"], "immutable: true")
	assert.NoFileExists(t, site+"/old.yaml")
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		reason, ref, file, tag, want string
		code                         int
	}{
		{"a range has a higher release", "^1", "deploy/web.yaml", "v1.1.0", "would write v1.1.0", cli.ExitDifference},
		{"a release outside the range is not wanted", "^1", "deploy/web.yaml", "v2.0.0", "unchanged", cli.ExitOK},
		{"a fixed tag has a successor", "v1.0.0", "deploy/web.yaml", "v2.0.0", "--ref v2.0.0", cli.ExitDifference},
		{"a candidate is no release", "v1.0.0", "deploy/web.yaml", "v2.0.0-rc.1", "unchanged", cli.ExitOK},
		{"another product's tag is no release", "v1.0.0", "deploy/web.yaml", "chart-2.0.0", "unchanged", cli.ExitOK},
		{"a branch has moved", "main", "deploy/web.yaml", "other", "would write main@", cli.ExitDifference},
		{"a branch has moved elsewhere", "main", "README", "other", "unchanged", cli.ExitOK},
	} {
		t.Run(c.reason, func(t *testing.T) {
			begin(t)
			p := newProject(t)
			p.release(t, krm.Files{"deploy/web.yaml": deployment("1")}, "v1.0.0")
			imports(t, "--git", p.dir, "--path", "deploy", "--ref", c.ref)
			leavesAlone(t, cli.ExitOK, "", "--check")
			p.release(t, krm.Files{c.file: deployment("2")}, c.tag)
			assert.Contains(t, leavesAlone(t, c.code, "", "--check"), c.want)
		})
	}
}

func TestAKustomizationIsBuilt(t *testing.T) {
	begin(t)
	p := newProject(t)
	overlay := "namespace: shop\nresources: [../base]\nconfigMapGenerator:\n- name: settings\n  literals: [level="
	p.release(t, krm.Files{"base/web.yaml": deployment("1"), "base/kustomization.yaml": "resources: [web.yaml]", "prod/kustomization.yaml": overlay + "low]"}, "v1")
	p.release(t, krm.Files{"prod/kustomization.yaml": overlay + "high]"}, "v2")
	p.release(t, krm.Files{"base/kustomization.yaml": "resources: [gone.yaml]"}, "v3")
	names := []string{"configmap_shop_settings.yaml", "deployment_shop_web.yaml"}
	imports(t, "--git", serve(t, p.handler), "--path", "prod", "--ref", "v1", "--kustomize")
	assert.Equal(t, names, content(t).Paths())
	imports(t, "--ref", "v2")
	assert.Equal(t, names, content(t).Paths())
	assert.Contains(t, content(t)[names[0]], "level: high")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--ref", "v3"), "gone.yaml")
}

func TestAKptPackageKeepsItsPipelineAndLosesItsLock(t *testing.T) {
	begin(t)
	p := newProject(t)
	lock := "upstreamLock:\n  git: {repo: elsewhere, commit: abc}\n"
	p.release(t, krm.Files{"web.yaml": deployment("1"), "Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: theirs\npipeline: {} # theirs\n" + lock}, "v1")
	imports(t, "--git", p.dir, "--ref", "v1")
	assert.Regexp(t, `(?s)name: app\n.*pipeline: {} # theirs\n$`, testfiles.Read(t, app)["Kptfile"])
	leavesAlone(t, cli.ExitOK, "")
}

func TestGitFailures(t *testing.T) {
	begin(t)
	p := newProject(t)
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)
	p.release(t, krm.Files{"deploy/web.yaml": deployment("1"), "docs/README": "", "broken/web.yaml": account + "  - ["}, "v1.0.0")
	p.release(t, krm.Files{"large": string(large)}, "large")
	url := withPassword(serve(t, behindPassword(p.handler)))
	for want, flags := range map[string][]string{
		`no tag or branch "v9"`:      {"--ref", "v9"},
		`no tag in the range "^9"`:   {"--ref", "^9"},
		"no commit abcdef1":          {"--ref", "abcdef1"},
		"--git needs --ref":          {},
		"there is no folder nope":    {"--ref", "v1.0.0", "--path", "nope"},
		"leads out of":               {"--ref", "v1.0.0", "--path", "../x"},
		"it holds no resources":      {"--ref", "v1.0.0", "--path", "docs"},
		"web.yaml:":                  {"--ref", "v1.0.0", "--path", "broken"},
		"--version does not go with": {"--ref", "v1.0.0", "--version", "1"},
		"limit of 1 MiB":             {"--ref", "large", "--path", "deploy", "--max-download", "1"},
	} {
		out := leavesAlone(t, cli.ExitError, "", append(flags, "--git", url)...)
		assert.Contains(t, out, want)
		assert.NotContains(t, out, password)
	}
	requireNoPassword(t, app, imports(t, "--git", url, "--ref", "v1.0.0", "--path", "deploy"))
}

func TestAFolderOfJSON(t *testing.T) {
	begin(t)
	p := newProject(t)
	files := krm.Files{"web.json": `{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "web"}}`}
	p.release(t, files, "v1")
	imports(t, "--git", p.dir, "--ref", "v1")
	assert.Equal(t, files, content(t))
}

func TestAnUpgradeWithoutEditsEqualsAFreshImport(t *testing.T) {
	begin(t)
	p := newProject(t)
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  config: >-\n    a\n    b\n  user:   'me'\n"
	p.release(t, krm.Files{"secret.yaml": secret}, "v1")
	p.release(t, krm.Files{"secret.yaml": strings.ReplaceAll(secret, "\n  ", "\n    ") + "    more: x\n"}, "v2")
	imports(t, "--git", p.dir, "--ref", "v1")
	imports(t, "--ref", "v2")
	upgraded := testfiles.Read(t, app)
	require.NoError(t, os.RemoveAll(app))
	imports(t, "--git", p.dir, "--ref", "v2")
	assert.Equal(t, testfiles.Read(t, app), upgraded)
}

func TestACheckoutWithOtherLineEndingsIsUnchanged(t *testing.T) {
	begin(t)
	p := newProject(t)
	p.release(t, krm.Files{"web.yaml": deployment("1"), "README": "one\ntwo\n"}, "v1")
	imports(t, "--git", p.dir, "--ref", "v1")
	testfiles.Commit(t, "repos/catalog", "import")
	require.NoError(t, os.RemoveAll(app))
	testfiles.Git(t, "repos/catalog", "-c", "core.autocrlf=true", "checkout", ".")
	require.Equal(t, "one\r\ntwo\r\n", content(t)["README"])
	leavesAlone(t, cli.ExitOK, "", "--check")

	p.release(t, krm.Files{"web.yaml": deployment("2"), "README": "one\nthree\n"}, "v2")
	imports(t, "--ref", "v2")
	assert.Contains(t, content(t)["README"], "three")
	assert.Contains(t, content(t)["web.yaml"], "web:2")
}
