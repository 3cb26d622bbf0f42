package render_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: # kpt-merge: old/app-%[1]d
  name: app-%[1]d
  namespace: old
  annotations:
    internal.kpt.dev/upstream-identifier: apps|Deployment|old|app-%[1]d
spec:
  replicas: 2
  selector:
    matchLabels:
      app: app-%[1]d
  template:
    metadata:
      labels:
        app: app-%[1]d
    spec:
      containers:
      - name: app
        image: example.com/app:v1
`

// BenchmarkRender renders ten Deployments with one function that changes each of them.
func BenchmarkRender(b *testing.B) {
	packages := map[string]krm.Files{
		"set-namespace": {"Kptfile": kptfile(setNamespace)},
		"set-labels":    {"Kptfile": kptfile(`{image: "set-labels:v0.2.0", configMap: {team: blue}}`)},
		"starlark":      withScript(onKind("Deployment", "r['spec']['replicas'] = 3")),
	}
	for name, files := range packages {
		for i := range 10 {
			files[fmt.Sprintf("app-%d.yaml", i)] = fmt.Sprintf(deployment, i)
		}
		b.Run(name, func(b *testing.B) {
			renderer := render.New(render.Options{})
			b.ReportAllocs()
			for b.Loop() {
				rendered, err := renderer.Render(b.Context(), files)
				require.NoError(b, err)
				require.NotEqual(b, files["app-0.yaml"], rendered["app-0.yaml"])
			}
		})
	}
}
