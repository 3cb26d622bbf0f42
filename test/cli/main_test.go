// Package cli tests pkgvar's commands against a cluster, and under kpt and kustomize.
package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	// kpt and kustomize run this binary as their function.
	if len(os.Args) > 1 && os.Args[1] == "fn" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	os.Exit(testenv.Main(m, &env, testenv.Options{}))
}

type result struct {
	code     int
	out, err string
}

// pkgvar runs a cluster command in the Space's namespace.
func pkgvar(s *testenv.Space, stdin io.Reader, args ...string) result {
	var out, err strings.Builder
	args = append(args, "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace)
	code := cli.Run(s.Context(), args, cli.Streams{In: stdin, Out: &out, Err: &err})
	return result{code, out.String(), err.String()}
}

// requiredPoint gates every draft until the ConfigMap "site" exists.
var requiredPoint = krm.Files{"point.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: point\n  annotations:\n    kpt.dev/config-injection: required\ndata: {}\n"}

// beginFleet makes the set "all", with a Ready draft of edge/north, a canary, and of edge/south.
func beginFleet(t *testing.T, files krm.Files) *testenv.Space {
	t.Helper()
	t.Parallel()
	s := env.NewSpace(t)
	s.Begin(files)
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
upstream: {repo: bp, package: app, workspaceName: v1}
targets:
- repositories: [{name: edge, packageNames: [north]}]
  template: {labels: {ring: canary}, injectors: [{name: site}]}
- repositories: [{name: edge, packageNames: [south]}]
`), &set.Spec))
	s.Create(set)
	s.Ready("all-edge-north")
	s.Ready("all-edge-south")
	return s
}
