package render_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	kptfileapi "github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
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

func TestCorpusRendersAsInKpt(t *testing.T) {
	eachCorpusPackage(t, func(t *testing.T, files krm.Files) {
		rendered, err := render.New(render.Options{}).Render(t.Context(), files)
		if errors.Is(err, render.ErrCannotRun) {
			t.Skip(err)
		}
		require.NoError(t, err)
		reference, err := throughKpt(t, files)
		if errors.Is(err, errNoModule) || err != nil && strings.Contains(err.Error(), "unable to find field") {
			t.Skip(err) // The catalog's modules are not every built-in version.
		}
		require.NoError(t, err)
		assertSameMeaning(t, reference, rendered)
	})
}

// Each way of running a function adds lines with a mark. Without those, every file must be as it was.
func TestCorpusKeepsItsBytes(t *testing.T) {
	added := regexp.MustCompile(`(?m)^ *(mark|labels|annotations|metadata): *(MARK|\{\}|\{mark: MARK\})?\r?\n`)
	eachCorpusPackage(t, func(t *testing.T, files krm.Files) {
		programs(t, map[string]string{"echo": "cat"})
		maps.DeleteFunc(files, func(name, _ string) bool { return filepath.Base(name) == krm.KptfileName })
		files[krm.KptfileName] = kptfile(`{exec: echo}`, `{image: "starlark:v0.5.0", configMap: {source: "for r in ctx.resource_list['items']: r['mark'] = 'MARK'"}}`,
			`{image: "set-annotations:v0.1.4", configMap: {mark: MARK}, exclude: [{kind: Kptfile}]}`, `{exec: echo}`)

		rendered := mustRender(t, render.Options{AllowExec: true}, files)

		require.Equal(t, files.Paths(), rendered.Paths())
		require.Contains(t, rendered[krm.KptfileName], "mark: MARK")
		for name, text := range files {
			if !strings.Contains(text, ".cnrm.") {
				assert.Equal(t, added.ReplaceAllString(text+"\n", ""), added.ReplaceAllString(rendered[name]+"\n", ""), name)
			}
		}
	})
}

// TestShareOfCorpusPipelines logs how many pipelines name only functions that are built in.
func TestShareOfCorpusPipelines(t *testing.T) {
	corpus := os.Getenv("CORPUS_DIR")
	if corpus == "" {
		t.Skip("CORPUS_DIR is not set")
	}
	programs(t, nil)
	newest := map[string]string{}
	for _, name := range []string{"set-namespace:v0.4.5", "set-labels:v0.2.1", "set-annotations:v0.1.4", "starlark:v0.5.5", "apply-setters:v0.2.2", "apply-replacements:v0.1.5", "search-replace:v0.2.0"} {
		bare, _, _ := strings.Cut(name, ":")
		newest[bare+":latest"], newest[bare+":unstable"] = name, name
	}
	var pipelines int
	var builtIn [2]int
	for _, text := range testfiles.Read(t, filepath.Join(corpus, "kptfiles")) {
		parsed, err := kptfileapi.Parse(text)
		if err != nil || len(parsed.Mutators)+len(parsed.Validators) == 0 {
			continue
		}
		pipelines++
		for i, options := range []render.Options{{}, {BuiltIns: newest}} {
			if !slices.ContainsFunc(slices.Concat(parsed.Mutators, parsed.Validators), func(f v1alpha1.Function) bool {
				_, err := render.New(options).Render(t.Context(), withMutator(fmt.Sprintf("{image: %q, tag: %q}", f.Image, f.Tag)))
				return f.Image == "" || errors.Is(err, render.ErrCannotRun) || err != nil && strings.Contains(err.Error(), "is not an image")
			}) {
				builtIn[i]++
			}
		}
	}
	t.Logf("of %d pipelines, %d need no container, and %d with latest and unstable mapped", pipelines, builtIn[0], builtIn[1])
	assert.Greater(t, builtIn[1], builtIn[0])
}
