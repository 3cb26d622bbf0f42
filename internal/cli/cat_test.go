package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// asFlux builds a folder that has no kustomization as Flux does: it lists each folder that has one, and all other YAML files.
func asFlux(t *testing.T, dir string) (string, error) {
	files, entries := testfiles.Read(t, dir), "resources:\n"
	for _, name := range files.Paths() {
		switch pkg, _, _ := strings.Cut(name, "/"); {
		case name == pkg+"/kustomization.yaml":
			entries += "- " + pkg + "\n"
		case files[pkg+"/kustomization.yaml"] == "" && filepath.Ext(name) == ".yaml":
			entries += "- " + name + "\n"
		}
	}
	files["kustomization.yaml"] = entries
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), testfiles.Dir(t, files))
	if err != nil {
		return "", err
	}
	text, err := built.AsYaml()
	return string(text), err
}

func kindsIn(stream string) []string {
	return regexp.MustCompile(`(?m)^kind: .*`).FindAllString(stream, -1)
}

func TestFluxAndCatApplyTheSameOfASiteWithTwoPackages(t *testing.T) {
	e := buildExample(t)
	site := filepath.Join(e.dir, "repos/berlin")
	require.NoError(t, os.CopyFS(filepath.Join(e.dir, "repos/catalog/api"), os.DirFS(filepath.Join(e.dir, "repos/catalog/web"))))
	testfiles.Write(t, e.dir, krm.Files{"fleet/api.yaml": strings.ReplaceAll(testfiles.Read(t, e.dir)["fleet/set.yaml"], "web", "api") +
		"        resources: [{name: key, template: '{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {password: swordfish}}'}]\n"})
	got := e.run("build")
	require.Equal(t, result{ExitOK, got.out, ""}, got)

	flux, err := asFlux(t, site)
	require.NoError(t, err)
	assert.Equal(t, []string{"kind: ConfigMap", "kind: ConfigMap", "kind: Secret", "kind: Deployment", "kind: Deployment"}, kindsIn(flux))
	ours := regexp.MustCompile(`(?m)^  annotations:\n(    \S*kpt\.dev/.*\n)+`)
	printed := result{ExitOK, ours.ReplaceAllString(flux, ""), ""}
	assert.Equal(t, printed, run(t, "", "cat", site))
	assert.Contains(t, printed.out, "password: swordfish")

	e.edit("fleet/set.yaml", "kustomizationPolicy: generate", "")
	e.edit("fleet/api.yaml", "kustomizationPolicy: generate", "")
	assert.Contains(t, e.run("build").err, "the folder berlin (and 2 more) would not deploy")
	_, err = asFlux(t, site)
	require.ErrorContains(t, err, "kptfile.kpt.dev")
	assert.Equal(t, printed, run(t, "", "cat", site), "cat needs no kustomization")
}

func TestCat(t *testing.T) {
	t.Parallel()
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
	dir := testfiles.Dir(t, krm.Files{
		"plain/a.yaml": "\uFEFF" + strings.ReplaceAll(configMap, "\n", "\r\n"), "plain/values.yaml": "a: b\n",
		"overlay/kustomization.yaml": "namePrefix: x-\nresources: [a.yaml]\n", "overlay/a.yaml": configMap, "overlay/unlisted.yaml": configMap,
		"sops/a.yaml": configMap, "sops/s.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nsops:\n  mac: ENC[AES256_GCM,data:x]\n",
		"env/kustomization.yaml": "secretGenerator: [{name: s, envs: [s.env]}]\n", "env/s.env": "sops_mac=ENC[AES256_GCM,data:x]\n",
		"file/kustomization.yaml": "secretGenerator: [{name: s, files: [s.ini]}]\n", "file/s.ini": "[sops]\nmac = ENC[AES256_GCM,data:" + strings.Repeat("x", 99) + "]\n",
		"broken/a.yaml": configMap, "broken/b.yaml": configMap + "data: [\n",
		"twice/a.yaml": configMap, "twice/b.yaml": configMap, "empty/README.md": "",
	})
	cat := func(names ...string) result {
		for i := range names {
			names[i] = filepath.Join(dir, names[i])
		}
		return run(t, "", append([]string{"cat"}, names...)...)
	}
	assert.Equal(t, result{ExitOK, configMap + "---\n" + strings.Replace(configMap, "name: a", "name: x-a", 1), ""}, cat("plain", "overlay"))
	assert.Equal(t, result{ExitOK, configMap, "warning: " + filepath.Join(dir, "sops") + ": left out Secret \"s\", which SOPS has encrypted\n"},
		run(t, "", "cat", "--skip-encrypted", filepath.Join(dir, "sops")))
	for name, want := range map[string]string{
		"broken": "b.yaml:", "twice": "already registered", "empty": "no resource to apply", "gone": "gone", "plain/a.yaml": "not directory",
		"sops": `encrypted Secret "s"`, "env": `encrypted Secret "s-`, "file": `encrypted Secret "s-`,
	} {
		got := cat("plain", name)
		assert.Equal(t, result{ExitError, "", got.err}, got, "half a stream would be applied")
		assert.Contains(t, got.err, want)
	}
}
