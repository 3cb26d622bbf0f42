package fleet

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
)

// earlierFleet opens the folders that an earlier release built, and returns them with their input.
func earlierFleet(t *testing.T, format string) (*workspace, string) {
	input, err := os.ReadFile("testdata/" + format + "/variants.yaml")
	require.NoError(t, err)
	return &workspace{t, testfiles.Dir(t, testfiles.Read(t, "testdata/"+format+"/repos")), Options{Renderer: render.New(render.Options{})}}, string(input)
}

func TestFoldersOfEarlierFormatsStayAndUpgrade(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) {
			w, input := earlierFleet(t, format)
			before := w.files()
			assert.Len(t, w.build(input)["east/conflict"].Conflicts, 1, "an open conflict stays open")
			for name, text := range before {
				assert.Equal(t, text, w.files()[name], name)
			}

			w.edit("catalog/app/app.yaml", "version: two", "version: three")
			got := w.build(input)
			for pkg, want := range map[string][]string{
				"renamed": {"site-app", "base", "small"}, "growing": {"app", "base", "small+"}, "edited": {"app", "east", "large"}, "conflict": {"app", "base", "small"},
			} {
				app := yaml.MustParse(w.files()["east/"+pkg+"/app.yaml"])
				assert.Equal(t, want, []string{app.GetName(), app.GetNamespace(), app.GetDataMap()["size"]}, pkg)
				assert.Equal(t, "three", app.GetDataMap()["version"], pkg)
				assert.Equal(t, pkg == "conflict", len(got["east/"+pkg].Conflicts) > 0, pkg)
				assert.Equal(t, format == "format1", strings.Contains(w.files()["east/"+pkg+"/package-context.yaml"], "namespace: upstream-ns"), pkg)
			}
		})
	}
}

func TestStaleOutputOfFormatVersion2GoesWithTheNextChange(t *testing.T) {
	t.Parallel()
	w, input := earlierFleet(t, "format2")
	w.build(input)
	assert.Equal(t, "gone", yaml.MustParse(w.files()["east/stale/app.yaml"]).GetNamespace())

	w.build(input + "  packageContext: {data: {unused: key}}\n")
	assert.Equal(t, "base", yaml.MustParse(w.files()["east/stale/app.yaml"]).GetNamespace())
}
