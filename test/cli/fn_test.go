package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// fnFolder returns a package, a variant and an object to inject, and the path of this binary.
func fnFolder(t *testing.T, moreSpec string) (dir, self string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	return testfiles.Dir(t, krm.Files{
		"app/Kptfile":        testenv.Kptfile(),
		"app/point.yaml":     testenv.ConfigMap("first", nil) + "---\n" + requiredPoint["point.yaml"],
		"site.yaml":          "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata: {zone: north}\n",
		"kustomization.yaml": "resources: [app/point.yaml]\ntransformers: [variant.yaml]\n",
		"variant.yaml": `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: site
  annotations:
    config.kubernetes.io/function: 'exec: {path: "` + self + `", args: [fn, -f, site.yaml]}'
spec:
  upstream: {repo: bp, package: app}
  downstream: {repo: edge, package: app}
  injectors: [{name: site}]
  resources:
  - name: extra
    template: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: extra}}"
` + moreSpec,
	}), self
}

func TestFnUnderKustomize(t *testing.T) {
	dir, _ := fnFolder(t, "")
	options := krusty.MakeDefaultOptions()
	options.PluginConfig = types.EnabledPluginConfig(types.BploUseStaticallyLinked)
	options.PluginConfig.FnpLoadingOptions.EnableExec = true

	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)

	require.NoError(t, err)
	require.Equal(t, 3, built.Size())
	assert.Equal(t, map[string]string{"zone": "north"}, built.Resources()[1].GetDataMap())
	assert.Equal(t, "extra", built.Resources()[2].GetName())
	text, err := built.AsYaml()
	require.NoError(t, err)
	assert.NotContains(t, string(text), "config.kubernetes.io/")
}

func TestFnUnderKptMatchesMutate(t *testing.T) {
	if _, err := exec.LookPath("kpt"); err != nil {
		t.Skip("kpt is not installed")
	}
	dir, self := fnFolder(t, "  pipeline: {mutators: [{image: 'set-labels:v0.2.0', configMap: {a: b}}]}\n")
	t.Chdir(dir)
	testfiles.Write(t, "twin", testfiles.Read(t, "app"))

	output, err := exec.Command("kpt", "fn", "eval", "app", "--exec", self+" fn -f "+filepath.Join(dir, "site.yaml"), "--fn-config", "variant.yaml").CombinedOutput()

	require.NoError(t, err, string(output))
	require.Equal(t, cli.ExitOK, cli.Run(t.Context(), []string{"mutate", "-f", "variant.yaml", "site.yaml", "twin"}, cli.Streams{Out: t.Output(), Err: t.Output()}))
	byKpt, byMutate := testfiles.Read(t, "app"), testfiles.Read(t, "twin")
	assert.True(t, krm.Equal(byKpt, byMutate), "kpt wrote %v\nmutate wrote %v", byKpt, byMutate)
}
