package imports

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func helm(t *testing.T, args ...string) {
	t.Helper()
	out, err := exec.Command("helm", args...).CombinedOutput()
	require.NoError(t, err, "these tests need helm, which make test fetches: %s", out)
}

func writeChart(t *testing.T, version string, more krm.Files) {
	files := krm.Files{
		"Chart.yaml":         "apiVersion: v2\nname: web\nversion: " + version + "\n",
		"values.yaml":        "replicas: 1\n",
		"templates/web.yaml": strings.Replace(deployment("{{ .Chart.Version }}"), "replicas: 2", "replicas: {{ .Values.replicas }}", 1),
	}
	maps.Copy(files, more)
	testfiles.Write(t, "chart", files)
}

func publish(t *testing.T, dir, version string) {
	writeChart(t, version, nil)
	helm(t, "package", "chart", "--destination", dir)
	helm(t, "repo", "index", dir)
}

func TestAChartRepository(t *testing.T) {
	begin(t)
	charts := t.TempDir()
	publish(t, charts, "1.0.0")
	testfiles.Write(t, ".", krm.Files{"a.yaml": "replicas: 3\n", "b.yaml": "replicas: 4\n"})
	imports(t, "--helm", "web", "--repo", serve(t, http.FileServer(http.Dir(charts))), "--version", "^1", "--values", "a.yaml", "--values", "b.yaml")
	require.NoError(t, os.Remove("b.yaml"))
	leavesAlone(t, cli.ExitOK, "", "--check")

	publish(t, charts, "1.1.0")
	publish(t, charts, "2.0.0")
	assert.Contains(t, leavesAlone(t, cli.ExitDifference, "", "--check"), "would write 1.1.0")
	imports(t)
	assert.Regexp(t, `(?s)replicas: 4.*web:1.1.0`, content(t)["deployment_web.yaml"])

	imports(t, "--version", "1.0.0")
	assert.Equal(t, "1.0.0", versionOf(t, app))
	assert.Contains(t, leavesAlone(t, cli.ExitDifference, "", "--check"), "--version 2.0.0")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--version", "9.0.0"), "9.0.0")

	private := withPassword(serve(t, behindPassword(http.FileServer(http.Dir(charts)))))
	assert.NotContains(t, leavesAlone(t, cli.ExitError, "", "--repo", private, "--version", "9.0.0"), password)
	assert.NotContains(t, leavesAlone(t, cli.ExitError, "", "--repo", private+"/nope"), password)
	requireNoPassword(t, app, imports(t, "--repo", private, "--version", "2.0.0"))
}

// registry serves one chart as an OCI registry does.
func registry(t *testing.T, version string) http.Handler {
	dir := t.TempDir()
	publish(t, dir, version)
	content := map[string]string{"list": `{"name": "charts/web", "tags": ["` + version + `"]}`}
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	blob := func(kind, text string) string {
		content[digest(text)] = text
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, kind, digest(text), len(text))
	}
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
		blob("config.v1+json", `{"apiVersion": "v2", "name": "web", "version": "`+version+`"}`),
		blob("chart.content.v1.tar+gzip", testfiles.Read(t, dir)["web-"+version+".tgz"]))
	content[version], content[digest(manifest)] = manifest, manifest
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := content[path.Base(r.URL.Path)]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		w.Header().Set("Docker-Content-Digest", digest(text))
		fmt.Fprint(w, text)
	})
}

func TestAnOCIRegistry(t *testing.T) {
	begin(t)
	imports(t, "--helm", strings.Replace(serve(t, registry(t, "1.2.0")), "http", "oci", 1)+"/charts/web", "--version", "1.2.0", "--plain-http")
	assert.Contains(t, content(t)["deployment_web.yaml"], "web:1.2.0")
	leavesAlone(t, cli.ExitOK, "", "--check")
	imports(t, "--version", "^1")
}

func TestAChartGivesWhatHelmWouldInstall(t *testing.T) {
	begin(t)
	t.Setenv("HELM_NAMESPACE", "the-users-own")
	hook := func(when string) string {
		return "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: " + when + "\n  annotations: {helm.sh/hook: " + when + "}\n"
	}
	writeChart(t, "1.0.0", krm.Files{
		"crds/a.yaml":          "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: shops.example.com}\nspec: {group: example.com, scope: Cluster, names: {kind: Shop}}\n",
		"templates/shop.yaml":  "apiVersion: example.com/v1\nkind: Shop\nmetadata:\n  name: {{ .Release.Name }}-in-{{ .Release.Namespace }}\n",
		"templates/hooks.yaml": hook("pre-install") + hook("pre-delete") + hook("test"),
	})
	assert.Contains(t, imports(t, "--helm", "chart"), "left out: Job pre-delete")
	assert.Contains(t, content(t), "shop_web-in-default.yaml")
	imports(t, "--namespace", "prod", "--release-name", "blue")
	assert.Equal(t, []string{"customresourcedefinition_shops.example.com.yaml", "deployment_prod_web.yaml", "job_prod_pre-install.yaml", "shop_blue-in-prod.yaml"}, content(t).Paths())
	assert.Contains(t, content(t)["deployment_prod_web.yaml"], "  name: web\n  namespace: prod\n")
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--version", "2.0.0"), "the chart has the version 1.0.0")
}

func TestAChartThatRendersRandomValuesIsRefused(t *testing.T) {
	begin(t)
	writeChart(t, "1.0.0", krm.Files{"templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  user: admin
  password: {{ .Values.password | default (printf "` + password + `%s" (randAlpha 16)) }}
  since: {{ .Values.since | default (now | unixEpoch) | quote }}
`})
	out := leavesAlone(t, cli.ExitError, "", "--helm", "chart")
	assert.Contains(t, out, "\n  Secret db: stringData.password\n  Secret db: stringData.since\n")
	assert.NotContains(t, out, password)
	pkgvar(t, cli.ExitOK, "{password: fixed, since: then}", "import", app, "--helm", "chart", "--values", "-")
}

func TestABrokenTemplateOrValuesFileIsNamed(t *testing.T) {
	begin(t)
	writeChart(t, "1.0.0", krm.Files{"templates/twice.yaml": account + "  name: again\n"})
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--helm", "chart"), "web/templates/twice.yaml")
	testfiles.Write(t, ".", krm.Files{"mine.yaml": "- a list\n"})
	assert.Contains(t, leavesAlone(t, cli.ExitError, "", "--helm", "chart", "--values", "mine.yaml"), "mine.yaml:1")
}
