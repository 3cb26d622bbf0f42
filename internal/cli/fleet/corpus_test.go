package fleet

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// Each package is cloned with a function added. The versions of one package follow each other as upgrades.
func TestCorpusPackagesBuildOrFailOnANamedImage(t *testing.T) {
	if os.Getenv("CORPUS_DIR") == "" {
		t.Skip("CORPUS_DIR is not set")
	}
	t.Setenv("PATH", t.TempDir()) // no container engine, so that the outcome is the same everywhere
	corpus := os.DirFS(filepath.Join(os.Getenv("CORPUS_DIR"), "packages"))
	w := &workspace{t, t.TempDir(), Options{Renderer: render.New(render.Options{})}}
	require.NoError(t, os.CopyFS(w.path("catalog"), corpus))
	w.write(krm.Files{"east/README": ""})

	built := 0
	for _, pattern := range []string{"*/Kptfile", "*/*/Kptfile"} {
		kptfiles, err := fs.Glob(corpus, pattern)
		require.NoError(t, err)
		for _, kptfile := range kptfiles {
			name, _, _ := strings.Cut(kptfile, "/")
			if _, err := fs.Stat(corpus, name+"/Kptfile"); err == nil && path.Dir(kptfile) != name {
				continue // a subpackage
			}
			result := w.build(variant(name, "catalog/"+path.Dir(kptfile), "east/"+name, inNamespace("edge")))["east/"+name]
			t.Logf("%s: %s %s", path.Dir(kptfile), result.Action, result.Error)
			if result.Action == Failed {
				assert.Regexp(t, `\S+/\S+:\S+.*`+render.ErrCannotRun.Error(), result.Error)
			} else {
				built++
				assert.Empty(t, result.Conflicts, kptfile)
			}
		}
	}
	assert.Positive(t, built)
}
