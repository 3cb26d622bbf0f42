package parity

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func setOf(packages, namespace string) string {
	return `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: fleet}
spec:
  upstream: {repo: bp, package: app, workspaceName: v1}
  targets:
  - repositories: [{name: edge, packageNames: [` + packages + `]}]
    template:
      injectors: [{name: east}]
      pipeline:
        mutators: [{image: "set-namespace:v0.4.1", configMap: {namespace: ` + namespace + `}}]
`
}

func TestDiffClusterPreviewsAChangeToASet(t *testing.T) {
	s := newSpace(t)
	s.Begin(richPackage)
	s.Source("east", map[string]string{"zone": "from-the-cluster"})
	code, out := diffCluster(s, setOf("a, b, c", "one"))
	require.Equal(t, cli.ExitDifference, code, out)
	assert.Contains(t, out, "zone: from-the-cluster")
	assert.Empty(t, s.At("edge", "a").Revisions(), "it only reads")

	s.Kubectl(setOf("a, b, c", "one"), "apply", "-f", "-")
	for _, name := range []string{"a", "b", "c"} {
		s.Ready("fleet-edge-" + name)
	}
	code, out = diffCluster(s, setOf("a, b, c", "one"))
	require.Equal(t, cli.ExitOK, code, out)

	code, out = diffCluster(s, setOf("a, b", "two")+siteSource)
	assert.Equal(t, cli.ExitDifference, code)
	assert.Contains(t, out, "# The same change in 2 packages: edge/a, edge/b\n--- a/edge/a/app.yaml\n")
	assert.Contains(t, out, "zone: a", "an object in the input hides the cluster's")
	assert.Contains(t, out, "3 packages: 2 updated, 1 removed\n")
}

func TestDiffClusterTakesARepositoryFromTheInput(t *testing.T) {
	const notForDeployment = `---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata: {name: edge}
spec: {type: git, deployment: false}
`
	s := newSpace(t)
	const upstreamName = "name: example"
	s.Begin(krm.Files{"package-context.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\ndata:\n  " + upstreamName + "\n"})
	code, out := diffCluster(s, variant("v1", "app", ""))
	require.Equal(t, cli.ExitDifference, code, out)
	require.NotContains(t, out, upstreamName, "a clone into a deployment repository gets a context of its own")

	code, out = diffCluster(s, variant("v1", "app", "")+notForDeployment)
	assert.Equal(t, cli.ExitDifference, code, out)
	assert.Contains(t, out, upstreamName)
}

func TestDiffClusterRefusesWhatTheControllerWould(t *testing.T) {
	s := newSpace(t)
	s.Begin(nil)
	s.Publish("by-hand", krm.Files{testenv.AppFile: testenv.App("0", "s")})
	code, out := diffCluster(s, variant("v1", "app", ""))
	assert.Equal(t, cli.ExitError, code)
	assert.Contains(t, out, "adoptExisting")

	s.SetUnreachable("edge", true)
	code, out = diffCluster(s, variant("v1", "other", ""))
	if env.Double != nil { // The real Porch answers from its cache for a while.
		assert.Equal(t, cli.ExitError, code, "a repository that cannot be reached is not an empty one: %s", out)
	}
}
