package render_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/render"
)

func eachCorpusPackage(t *testing.T, check func(*testing.T, krm.Files)) {
	t.Helper()
	corpus := os.Getenv("CORPUS_DIR")
	if corpus == "" {
		t.Skip("CORPUS_DIR is not set")
	}
	programs(t, nil)
	root, packages := filepath.Join(corpus, "packages"), 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == krm.KptfileName {
			packages++
			t.Run(name, func(t *testing.T) { check(t, testfiles.Read(t, filepath.Join(root, filepath.Dir(name)))) })
		}
		return err
	}))
	require.NotZero(t, packages)
}

func TestCorpusRendersOrNamesAnImage(t *testing.T) {
	eachCorpusPackage(t, func(t *testing.T, files krm.Files) {
		_, err := render.New(render.Options{}).Render(t.Context(), files)
		assert.True(t, err == nil || errors.Is(err, render.ErrCannotRun), "%v", err)
	})
}

func TestShortcutMatchesKptOnTheCorpus(t *testing.T) {
	eachCorpusPackage(t, func(t *testing.T, files krm.Files) {
		for name := range files {
			if filepath.Base(name) == krm.KptfileName {
				delete(files, name)
			}
		}
		files[krm.KptfileName] = kptfile(setNamespace,
			`{image: "set-labels:v0.1.5", configMap: {a: "on", app: "1"}}`, `{image: "set-labels:v0.2.0", configMap: {a: b}}`,
			`{image: "set-annotations:v0.1.4", configMap: {note: "two\nlines"}}`, `{image: "apply-setters:v0.2.0", configMap: {namespace: "3"}}`)

		rendered, err := render.New(render.Options{}).Render(t.Context(), files)
		reference, referenceErr := throughKpt(t, render.Options{}, files)

		require.Equal(t, referenceErr == nil, err == nil, "%v\n%v", referenceErr, err)
		require.Equal(t, reference.Paths(), rendered.Paths())
		for name := range rendered {
			if !krm.Equal(krm.Files{name: reference[name]}, krm.Files{name: rendered[name]}) {
				assert.Equal(t, reference[name], rendered[name], name)
			}
		}
	})
}
