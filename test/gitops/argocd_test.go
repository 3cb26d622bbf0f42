package gitops_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// argoSettings returns the data of argocd-cm, built as an operator does: with config/argocd as a component.
func argoSettings(t *testing.T) map[string]string {
	t.Helper()
	dir := testfiles.Dir(t, krm.Files{
		"kustomization.yaml": "resources: [argocd-cm.yaml]\ncomponents: [pkgvar]\n",
		"argocd-cm.yaml":     "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: kept}}\n",
	})
	require.NoError(t, os.CopyFS(filepath.Join(dir, "pkgvar"), os.DirFS(filepath.Join(env.Root, "config", "argocd"))))
	out, err := env.Kubectl("", "kustomize", dir)
	require.NoError(t, err, out)
	var settings corev1.ConfigMap
	require.NoError(t, yaml.Unmarshal([]byte(out), &settings))
	require.Equal(t, "argocd-cm", settings.Name)
	return settings.Data
}

func TestTheComponentAddsACheckForBothKinds(t *testing.T) {
	assert.Equal(t, map[string]string{
		"url": "kept",
		"resource.customizations.health.config.porch.kpt.dev_PackageVariant":    healthScript(t),
		"resource.customizations.health.config.porch.kpt.dev_PackageVariantSet": healthScript(t),
	}, argoSettings(t))
}

func healthScript(t require.TestingT) string {
	script, err := os.ReadFile(filepath.Join(env.Root, "config", "argocd", "health.lua"))
	require.NoError(t, err)
	return string(script)
}

// argoHealth runs the health check as Argo CD does: on the global obj, with the base library only.
func argoHealth(t require.TestingT, object *unstructured.Unstructured) (status, message string) {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	require.NoError(t, state.DoString(healthScript(t)))
	result, ok := state.Get(-1).(*lua.LTable)
	require.True(t, ok, "the check returns a table")
	return lua.LVAsString(result.RawGetString("status")), lua.LVAsString(result.RawGetString("message"))
}

// toLua converts decoded JSON.
func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	default:
		return lua.LNil
	}
	return table
}
