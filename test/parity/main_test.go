// Package parity checks pkgvar build and pkgvar diff --cluster against the controller. Like the
// end-to-end tests it runs on the Porch double, or on the real Porch when PORCH_BIN is set.
package parity

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	os.Exit(testenv.Main(m, &env, testenv.Options{}))
}

var startController = sync.OnceValues(func() (*testenv.Controller, error) { return env.StartController() })

func newSpace(t *testing.T) *testenv.Space {
	t.Helper()
	t.Parallel()
	controller, err := startController()
	require.NoError(t, err)
	s := env.NewSpace(t)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the controller's log:\n" + controller.LogAbout(s.Namespace))
		}
	})
	return s
}

// pkgvar runs a command on input, and returns its exit code and all of its output.
func pkgvar(s *testenv.Space, input string, args ...string) (int, string) {
	var out strings.Builder
	code := cli.Run(s.Context(), append(args, "-f", "-"), cli.Streams{In: strings.NewReader(input), Out: &out, Err: &out})
	return code, out.String()
}

func diffCluster(s *testenv.Space, input string, args ...string) (int, string) {
	return pkgvar(s, input, append(args, "diff", "--cluster", "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace)...)
}

// variant returns the variant v, from a workspace of bp/app to a package of edge.
func variant(workspace, pkg, fields string) string {
	return fmt.Sprintf("apiVersion: config.porch.kpt.dev/v1alpha1\nkind: PackageVariant\nmetadata: {name: v}\nspec:\n"+
		"  upstream: {repo: bp, package: app, workspaceName: %s}\n  downstream: {repo: edge, package: %s}%s\n", workspace, pkg, fields)
}
