package fleet

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
)

func TestFoldersOfFormatVersion1StayAndUpgrade(t *testing.T) {
	t.Parallel()
	input, err := os.ReadFile("testdata/format1/variants.yaml")
	require.NoError(t, err)
	w := &workspace{t, testfiles.Dir(t, testfiles.Read(t, "testdata/format1/repos")), Options{Renderer: render.New(render.Options{})}}
	before := w.files()
	got := w.build(string(input))
	require.Len(t, got, 4)
	assert.Len(t, got["east/conflict"].Conflicts, 1, "an open conflict stays open")
	for name, text := range before {
		assert.Equal(t, text, w.files()[name], name)
	}

	w.edit("catalog/app/app.yaml", "version: two", "version: three")
	got = w.build(string(input))
	for pkg, want := range map[string][]string{
		"renamed": {"site-app", "base", "small"}, "growing": {"app", "base", "small+"}, "edited": {"app", "east", "large"}, "conflict": {"app", "base", "small"},
	} {
		app := yaml.MustParse(w.files()["east/"+pkg+"/app.yaml"])
		assert.Equal(t, want, []string{app.GetName(), app.GetNamespace(), app.GetDataMap()["size"]}, pkg)
		assert.Equal(t, "three", app.GetDataMap()["version"], pkg)
		assert.Equal(t, pkg == "conflict", len(got["east/"+pkg].Conflicts) > 0, pkg)
		assert.Contains(t, w.files()["east/"+pkg+"/package-context.yaml"], "namespace: upstream-ns", pkg)
	}
}
