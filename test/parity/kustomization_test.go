package parity

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const (
	generate = "\n  kustomizationPolicy: generate"
	// addsTwo adds one resource by a template, and one by a function. Its other function sees the kustomization too.
	addsTwo = `
  resources: [{name: extra, template: "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}"}]
  pipeline:
    mutators:
    - {image: "set-namespace:v0.4.1", configMap: {namespace: edge}}
    - image: "starlark:v0.4.3"
      configMap:
        source: |
          items = ctx.resource_list['items']
          [] if [r for r in items if r['kind'] == 'ServiceAccount'] else items.append({'apiVersion': 'v1', 'kind': 'ServiceAccount', 'metadata': {'name': 'made', 'namespace': 'edge'}})
`
	templated = "templated/extra/configmap-extra.yaml"
	generated = "edge/serviceaccount_made.yaml"
)

func (w twin) lists(want ...string) {
	w.t.Helper()
	w.Eventually(func(s *testenv.Space) {
		var k types.Kustomization
		require.NoError(s, k.Unmarshal([]byte(s.Files(s.Newest().Name)["kustomization.yaml"])))
		assert.Equal(s, want, k.Resources)
	})
}

func TestBothShellsGenerateTheSameKustomization(t *testing.T) {
	both := newTwin(t, "app", nil)
	both.apply(variant("v1", "app", generate+addsTwo))
	both.lists(testenv.AppFile, generated, templated)

	// It has the namespace already, because only Porch renders an edit as it is made.
	both.change(func(files krm.Files) {
		files["mine.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: mine\n  namespace: edge\n"
	})
	both.lists(testenv.AppFile, generated, "mine.yaml", templated)
	both.Ship("v")

	both.release("v2", krm.Files{"new.yaml": testenv.ConfigMap("new", map[string]string{"a": "b"})})
	both.apply(variant("v2", "app", generate))
	both.lists(testenv.AppFile, "mine.yaml", "new.yaml")
	both.Ship("v")

	both.apply(variant("v2", "app", ""))
	assert.NotContains(t, both.built(), "kustomization.yaml")
}

func TestBothShellsUpdateAPackagesOwnKustomization(t *testing.T) {
	both := newTwin(t, "app", krm.Files{"kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n- " + testenv.AppFile + "\n"})
	both.apply(variant("v1", "app", addsTwo))
	both.lists(testenv.AppFile, templated)
	both.Ship("v")

	both.apply(variant("v1", "app", ""))
	both.lists(testenv.AppFile)
}
