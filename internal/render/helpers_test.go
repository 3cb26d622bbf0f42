package render_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	kptfileHead = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: app
  annotations:
    config.kubernetes.io/local-config: "true"
`
	configMap = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: old
data:
  level: info
`
	setNamespace = `{image: "set-namespace:v0.4.1", configMap: {namespace: new}}`
)

var movedConfigMap = strings.Replace(configMap, "old", "new", 1)

// kptfile returns a Kptfile with the given mutators, each in flow style.
func kptfile(mutators ...string) string {
	return kptfileHead + "pipeline:\n  mutators:\n  - " + strings.Join(mutators, "\n  - ") + "\n"
}

// withMutator returns a package of one ConfigMap and one function.
func withMutator(mutator string) krm.Files {
	return krm.Files{"Kptfile": kptfile(mutator), "cm.yaml": configMap}
}

// withScript returns a package of one ConfigMap whose pipeline is a starlark script.
func withScript(source string) krm.Files {
	files := withMutator(`{image: "starlark:v0.4.3", configPath: script.yaml}`)
	files["script.yaml"] = "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: script\nsource: |\n  " +
		strings.ReplaceAll(strings.TrimSpace(source), "\n", "\n  ") + "\n"
	return files
}

// onKind returns a script that runs one statement on each resource r of a kind.
func onKind(kind, statement string) string {
	return "for r in ctx.resource_list['items']:\n  if r['kind'] == '" + kind + "':\n    " + statement
}

// mustRender renders, and checks that the input stays as it was.
func mustRender(t *testing.T, options render.Options, files krm.Files) krm.Files {
	t.Helper()
	before := files.Clone()
	rendered, err := render.New(options).Render(t.Context(), files)
	require.NoError(t, err)
	assert.Equal(t, before, files, "the input was modified")
	return rendered
}

func renderError(t *testing.T, options render.Options, files krm.Files) error {
	t.Helper()
	rendered, err := render.New(options).Render(t.Context(), files)
	require.Error(t, err)
	assert.Nil(t, rendered)
	return err
}

// programs makes shell scripts the only programs on PATH, so that no test reaches a real
// container engine, and returns their folder. The scripts themselves keep the usual PATH.
func programs(t *testing.T, scripts map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, body := range scripts {
		text := "#!/bin/sh\nPATH=/usr/bin:/bin\ncd \"$(dirname \"$0\")\"\n" + body + "\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
	t.Setenv("PATH", dir)
	return dir
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}
