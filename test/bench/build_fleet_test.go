//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const fleetSet = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: fleet
spec:
  upstream: {repo: catalog, package: app, track: latest}
  targets:
  - repositorySelector:
      matchExpressions: [{key: blueprints, operator: DoesNotExist}]
    template:
      downstream:
        packageExpr: repository.name
      pipeline:
        mutators:
        - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
          configMapExprs: [{key: namespace, valueExpr: repository.name}]
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: catalog
  labels: {blueprints: "true"}
`

const blueprintDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: app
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
        image: example.com/app:%[2]d
        ports:
        - containerPort: 8080
`

const blueprintService = `apiVersion: v1
kind: Service
metadata:
  name: app-%[1]d
  namespace: app
spec:
  selector:
    app: app-%[1]d
  ports:
  - port: 80
    targetPort: 8080
`

const blueprintConfigMap = `apiVersion: v1
kind: ConfigMap
metadata:
  name: app-%d
  namespace: app
data:
  version: "%d"
  log-level: info
`

// releaseBlueprint tags app/vN in a checkout: three Deployments, three Services and four ConfigMaps.
func releaseBlueprint(b *testing.B, checkout string, version int) {
	files := krm.Files{krm.KptfileName: "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"}
	for i := range 3 {
		files[fmt.Sprintf("deployment-%d.yaml", i)] = fmt.Sprintf(blueprintDeployment, i, version)
		files[fmt.Sprintf("service-%d.yaml", i)] = fmt.Sprintf(blueprintService, i)
	}
	for i := range 4 {
		files[fmt.Sprintf("config-%d.yaml", i)] = fmt.Sprintf(blueprintConfigMap, i, version)
	}
	testfiles.Write(b, filepath.Join(checkout, "app"), files)
	testfiles.Commit(b, checkout, "Release", fmt.Sprintf("app/v%d", version))
}

// newFleet returns a folder with set.yaml, and in repos the catalog and an empty repository for each variant.
func newFleet(b *testing.B, variants int) string {
	dir := testfiles.Dir(b, krm.Files{"set.yaml": fleetSet})
	releaseBlueprint(b, filepath.Join(dir, "repos/catalog"), 1)
	for i := range variants {
		require.NoError(b, os.Mkdir(filepath.Join(dir, "repos", fmt.Sprintf("site-%d", i)), 0o755))
	}
	return dir
}
