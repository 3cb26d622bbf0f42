package parity

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/yamledit"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const (
	siteSource = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: east}\ndata: {zone: a, replicas: '007'}\n"
	everything = `
  packageContext: {data: {region: east, flag: "on"}, removeKeys: [unwanted]}
  injectors: [{name: east}]
  resources:
  - name: extra
    template: "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra, namespace: base}, data: {a: b}}"
  namespaceLabels: [{labels: {team: edge}}]
  pipeline:
    mutators: [{name: ns, image: "set-namespace:v0.4.1", configMap: {namespace: edge}}]
`
	// grow shows how often a package was rendered.
	grow = "[r['data'].update(renders=r['data'].get('renders', '') + 'I') for r in ctx.resource_list['items'] if r['metadata']['name'] == 'app' and 'data' in r]"
)

var richPackage = krm.Files{
	"site.yaml":            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n  namespace: base\n  annotations: {kpt.dev/config-injection: required}\ndata: {zone: none}\n",
	"package-context.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\n  annotations: {config.kubernetes.io/local-config: \"true\"}\ndata: {name: example, tier: silver, unwanted: x}\n",
	"base/namespace.yaml":  "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: base\n",
	"README.md":            "# App\n",
}

func TestBuildAndTheControllerGiveTheSamePackage(t *testing.T) {
	cases := []struct {
		reason, pkg, fields string
		upstream            krm.Files
		localEdit           [2]string
	}{
		{reason: "no changes"},
		{reason: "every mutation, and a local edit", upstream: richPackage, fields: everything, localEdit: [2]string{"size: s", "size: local"}},
		{reason: "a package in a folder", pkg: "team/app", upstream: richPackage},
		{reason: "a conflict", localEdit: [2]string{`version: "1"`, `version: local`}},
	}
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			pkg := cmp.Or(c.pkg, "app")
			both := newTwin(t, pkg, c.upstream)
			both.apply(variant("v1", pkg, c.fields) + siteSource)
			if c.localEdit[0] != "" {
				both.edit(c.localEdit[0], c.localEdit[1])
			}
			both.Ship("v")

			both.release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s"), "new.yaml": testenv.ConfigMap("new", map[string]string{"a": "b"})})
			both.apply(variant("v2", pkg, c.fields) + siteSource)
		})
	}
}

func TestThePipelineRunsOnceOnAFirstRevisionAndOnAnUpgrade(t *testing.T) {
	both := newTwin(t, "app", krm.Files{krm.KptfileName: testenv.Kptfile(testenv.Starlark(grow))})
	both.apply(variant("v1", "app", "\n  packageContext: {data: {region: east}}"))
	renders := func(s *testenv.Space) string { return s.Doc(testenv.AppFile).GetDataMap()["renders"] }
	assert.Equal(t, renders(both.At("bp", "app"))+"I", renders(both.Space))
	both.Ship("v")

	both.release("v2", krm.Files{testenv.AppFile: testenv.App("2", "s")})
	both.apply(variant("v2", "app", "\n  packageContext: {data: {region: east}}"))
	assert.Equal(t, renders(both.At("bp", "app"))+"I", renders(both.Space))
}

// twin is one package, kept both by the controller and by build.
type twin struct {
	*testenv.Space
	t        *testing.T
	pkg, dir string
}

func newTwin(t *testing.T, pkg string, upstream krm.Files) twin {
	w := twin{Space: newSpace(t).At("edge", pkg), t: t, pkg: pkg, dir: testfiles.Dir(t, krm.Files{"edge/README": ""})}
	w.Begin(upstream)
	w.mirror("v1")
	return w
}

// mirror puts an upstream revision on disk as Porch stores it.
func (w twin) mirror(workspace string) {
	checkout := filepath.Join(w.dir, "bp")
	require.NoError(w, os.RemoveAll(filepath.Join(checkout, "app")))
	testfiles.Write(w.t, filepath.Join(checkout, "app"), w.Files("bp.app."+workspace))
	testfiles.Commit(w.t, checkout, "Release", "app/"+workspace)
}

func (w twin) built() krm.Files { return testfiles.Read(w.t, filepath.Join(w.dir, "edge", w.pkg)) }

func (w twin) edit(old, replacement string) {
	w.change(func(files krm.Files) {
		require.Contains(w, files[testenv.AppFile], old)
		files[testenv.AppFile] = strings.Replace(files[testenv.AppFile], old, replacement, 1)
	})
}

// change makes one change to the open draft and to the folder.
func (w twin) change(change func(krm.Files)) {
	w.Edit(w.Newest().Name, change)
	files := w.built()
	change(files)
	testfiles.Write(w.t, filepath.Join(w.dir, "edge", w.pkg), files)
}

func (w twin) apply(input string) {
	code, out := diffCluster(w.Space, input)
	require.Equal(w, cli.ExitDifference, code, out)

	w.Kubectl(input, "apply", "-f", "-")
	code, out = pkgvar(w.Space, input, "build", "--repos", w.dir)
	require.NotEqual(w, cli.ExitError, code, out)
	want := meaningOf(w.t, w.built())
	w.Eventually(func(s *testenv.Space) { assert.Equal(s, want, meaningOf(w.t, s.Files(s.Newest().Name))) })

	code, out = diffCluster(w.Space, input)
	assert.Equal(w, cli.ExitOK, code, out)
}

// meaningOf returns the data of each file, without the lock and the notes of who made the package.
func meaningOf(t *testing.T, files krm.Files) map[string]any {
	files, err := record.Strip(files)
	require.NoError(t, err)
	text := files[krm.KptfileName]
	for _, key := range []string{"upstream", "upstreamLock"} {
		text, err = yamledit.Edit(text, func(f *yamledit.File) error { return f.Delete(0, []string{key}) })
		require.NoError(t, err)
	}
	for _, key := range record.Markers {
		text, err = kptfile.RemoveAnnotation(text, key)
		require.NoError(t, err)
	}
	files[krm.KptfileName] = text

	meaning := map[string]any{}
	for path, text := range files {
		meaning[path] = text
	}
	resources, err := krm.Resources(files)
	require.NoError(t, err)
	for _, resource := range resources {
		data, err := resource.Node.Map()
		require.NoError(t, err)
		documents, _ := meaning[resource.Path].([]map[string]any)
		meaning[resource.Path] = append(documents, data)
	}
	return meaning
}
