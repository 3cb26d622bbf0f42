package newer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// pkgvar runs a command in the Space's namespace, and returns what it printed.
func pkgvar(s *Space, wantCode int, stdin string, args ...string) string {
	var out strings.Builder
	args = append(args, "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace)
	code := cli.Run(s.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &out})
	require.Equal(s, wantCode, code, out.String())
	return out.String()
}

func TestASetAndTheCommandsOnV1Alpha2(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.Release("v2", Files{appFile: testenv.App("2", "s")})
	const child, manifest = "all-edge-app", `
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: all}
spec:
  upstream: {repo: bp, package: app, workspaceName: v1}
  targets: [{repositories: [{name: edge}]}]
`
	set := &v1alpha2.PackageVariantSet{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(manifest), set))
	s.Create(set)
	s.Ready(child)
	s.Edit(firstDraft, withSize("xl"))
	s.Recheck(child)
	assert.Contains(t, pkgvar(s, 0, "", "status"), firstDraft)

	pkgvar(s, 0, "", "approve", "all", "--yes")
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())
	assert.EqualValues(t, 1, s.Newest().Spec.Revision)
	s.Await(child, v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Contains(t, pkgvar(s, 1, manifest, "edits", "--cluster", "-f", "-"), "xl")
	pkgvar(s, 0, manifest, "diff", "--cluster", "-f", "-")
	upgraded := strings.Replace(manifest, "workspaceName: v1", "workspaceName: v2", 1)
	assert.Contains(t, pkgvar(s, 1, upgraded, "diff", "--cluster", "-f", "-"), `+  version: "2"`)

	s.Kubectl(upgraded, "apply", "--server-side", "--force-conflicts", "-f", "-")
	testenv.Expect(s, lifecycles{porch.Published, porch.Draft}, (*Space).Lifecycles)
	s.Ready(child)
	pkgvar(s, 0, "", "approve", "all", "--yes")
	s.Await(child, v1alpha1.ConditionPublished, metav1.ConditionTrue, "")
	assert.Equal(t, map[string]string{"version": "2", "size": "xl"}, appData(s))

	pkgvar(s, 0, "", "rollback", "all", "--yes")
	s.Stalled(child, v1alpha1.ReasonRolledBack)
	assert.Equal(t, map[string]string{"version": "1", "size": "xl"}, appData(s))
}

func TestTheCommandsPublishNothingOverAPushThatPorchHides(t *testing.T) {
	needsTheDouble(t)
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", moveTo("two"))
	s.Ship("pv")
	s.Change("pv", moveTo("three"))
	s.Ready("pv")
	require.NoError(t, env.Double.PushToBranch(s.Namespace, "edge", "app", withSize("hot")))

	assert.Contains(t, pkgvar(s, 2, "", "rollback", "--variant", "pv", "--yes"), "edge.app.main has work")
	assert.Contains(t, pkgvar(s, 2, "", "approve", "--variant", "pv", "--yes"), "it lacks work in edge.app.main")
	assert.Equal(t, lifecycles{porch.Published, porch.Published, porch.Draft}, s.Lifecycles())

	s.Recheck("pv")
	s.Ready("pv")
	pkgvar(s, 0, "", "approve", "--variant", "pv", "--yes")
	assert.Equal(t, "hot", appData(s)["size"])
	assert.Equal(t, "three", appNamespace(s))
}
