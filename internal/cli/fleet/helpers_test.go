package fleet

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli/manifests"
	"github.com/pkgvar/pkgvar/internal/folder"
	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	plainKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"
	appYAML      = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n  namespace: base\ndata:\n  version: one\n  size: small\n"
)

// workspace is a folder of repositories: catalog, which holds the package app, and the empty east and west.
type workspace struct {
	*testing.T
	dir     string
	options Options
}

func newWorkspace(t *testing.T) *workspace {
	t.Parallel()
	dir := testfiles.Dir(t, krm.Files{"catalog/app/Kptfile": plainKptfile, "catalog/app/app.yaml": appYAML, "east/README": "", "west/README": ""})
	return &workspace{t, dir, Options{Renderer: render.New(render.Options{})}}
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }
func (w *workspace) files() krm.Files        { return testfiles.Read(w, w.dir) }
func (w *workspace) write(files krm.Files)   { testfiles.Write(w, w.dir, files) }

func (w *workspace) edit(name, old, replacement string) {
	w.Helper()
	text := w.files()[name]
	require.Contains(w, text, old)
	w.write(krm.Files{name: strings.Replace(text, old, replacement, 1)})
}

type results map[string]Result

func (r results) actions() map[string]Action {
	actions := map[string]Action{}
	for target, result := range r {
		actions[target] = result.Action
	}
	return actions
}

func (w *workspace) try(access folder.Access, input ...string) (results, error) {
	got, options := results{}, w.options
	options.Report = func(result Result, _ int) { got[result.Target] = result }
	inputs := manifests.Read([]string{"-"}, strings.NewReader(strings.Join(input, "---\n")))
	return got, Build(w.Context(), inputs, w.dir, access, options)
}

// build also checks what every build promises: a diff writes nothing and foretells it, and a
// second run changes no byte.
func (w *workspace) build(input ...string) results {
	w.Helper()
	before := w.files()
	foretold, err := w.try(folder.ReadOnly, input...)
	require.NoError(w, err)
	require.Equal(w, before, w.files(), "a diff wrote something")

	got, err := w.try(folder.ReadWrite, input...)
	require.NoError(w, err)
	require.Equal(w, foretold, got, "the diff foretold something else")

	after := w.files()
	again, err := w.try(folder.ReadWrite, input...)
	require.NoError(w, err)
	require.Equal(w, after, w.files(), "a second run changed something")
	for target, result := range again {
		require.False(w, result.Action.Changes(), "a second run %s %s", result.Action, target)
	}
	return got
}

// expect builds, and checks the action for each package.
func (w *workspace) expect(want map[string]Action, input ...string) results {
	w.Helper()
	got := w.build(input...)
	require.Equal(w, want, got.actions(), "%+v", got)
	return got
}

// variant returns a variant between two "repo/package"s. The upstream may go on with further fields.
func variant(name, from, to string, fields ...string) string {
	fromRepo, fromPackage, _ := strings.Cut(from, "/")
	toRepo, toPackage, _ := strings.Cut(to, "/")
	return fmt.Sprintf("apiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata: {name: %s}\nspec:\n"+
		"  upstream: {repo: %s, package: %s}\n  downstream: {repo: %s, package: %s}\n  %s\n",
		name, fromRepo, fromPackage, toRepo, toPackage, strings.Join(fields, "\n  "))
}

func set(repositories string, fields ...string) string {
	return "apiVersion: config.porch.kpt.dev/v1alpha2\nkind: PackageVariantSet\nmetadata: {name: fleet}\nspec:\n" +
		"  upstream: {repo: catalog, package: app}\n  targets: [{repositories: [" + repositories + "]}]\n  " + strings.Join(fields, "\n  ") + "\n"
}

func inNamespace(namespace string) string {
	return "pipeline: {mutators: [{image: 'set-namespace:v0.4.1', configMap: {namespace: " + namespace + "}}]}"
}

func script(source string) string {
	return fmt.Sprintf("pipeline: {mutators: [{image: 'starlark:v0.4.3', configMap: {source: %q}}]}", source)
}
