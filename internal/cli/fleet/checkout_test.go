package fleet

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestTheSitesOfACheckoutShareABase(t *testing.T) {
	w := newWorkspace(t)
	w.write(krm.Files{".gitignore": "*.tar\n*.gz\n.env\n"})
	testfiles.Commit(t, w.dir, "catalog")
	w.write(krm.Files{"catalog/app/README": "not committed"})
	east, west := variant("east", "catalog/app", "east/app"), variant("west", "catalog/app", "west/app")
	bases := func() []string {
		names, err := filepath.Glob(w.path(".pkgvar/bases/*"))
		require.NoError(t, err)
		return names
	}
	w.expect(map[string]Action{"east/app": Created, "west/app": Created}, east, west)
	assert.Len(t, bases(), 1)
	assert.NoDirExists(t, w.path("east/.pkgvar"))
	assert.Contains(t, testfiles.Git(t, w.dir, "ls-files", "--others", "--exclude-standard"), filepath.Base(bases()[0]))

	w.write(krm.Files{"west/app/.env": "secret"})
	w.expect(map[string]Action{"east/app": Unchanged, "west/app": Unchanged}, east, west)
	w.edit("west/app/app.yaml", "size: small", "size: mine")
	w.edit("catalog/app/app.yaml", "version: one", "version: two")
	w.expect(map[string]Action{"east/app": Upgraded}, east)
	assert.Len(t, bases(), 2, "west needs the old one")
	w.expect(map[string]Action{"east/app": Unchanged, "west/app": Upgraded}, east, west)
	assert.Len(t, bases(), 1)
	assert.Contains(t, w.files()["west/app/app.yaml"], "size: mine")
	assert.Equal(t, "secret", w.files()["west/app/.env"])
}

func TestGitMustKeepWhatIsBuilt(t *testing.T) {
	for _, rule := range []string{".pkgvar/", "app.yaml"} {
		t.Run(rule, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(krm.Files{"east/.gitignore": rule})
			testfiles.Commit(t, w.path("east"), "rules")
			w.expect(map[string]Action{"east/app": Failed}, variant("east", "catalog/app", "east/app"))
			assert.NoDirExists(t, w.path("east/app"))
		})
	}
}
