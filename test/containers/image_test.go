//go:build linux

package containers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// buildController builds the repository's Dockerfile. In place of the Go image it takes an empty
// one, with this machine's shell, Go and caches mounted.
func buildController(t *testing.T) string {
	run(t, "go", "mod", "download")
	paths := strings.Split(run(t, "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE"), "\n")
	base := build(t, testfiles.Dir(t, krm.Files{"Dockerfile": fmt.Sprintf(
		"FROM scratch\nWORKDIR /tmp\nENV PATH=%s/bin:/bin GOMODCACHE=%s GOCACHE=%s GOPROXY=off GOTOOLCHAIN=local HOME=/tmp\n", paths[0], paths[1], paths[2])}))
	flags := []string{"--build-arg", "GO_IMAGE=" + base, "--volume", paths[2] + ":" + paths[2]}
	for _, folder := range []string{"/bin", "/lib", "/lib64", "/usr", paths[0], paths[1]} {
		if _, err := os.Stat(folder); err == nil {
			flags = append(flags, "--volume", folder+":"+folder+":ro")
		}
	}
	return build(t, root, flags...)
}

// launcher runs the image as config/manager does, on the host's network to reach its loopback.
// The image's own user must be able to read the kubeconfig.
const launcher = `#!/bin/sh
install -m 644 "$KUBECONFIG" %[1]q
exec podman run --rm --pull=never --network=host --read-only --cap-drop=ALL --security-opt=no-new-privileges \
  --volume %[1]q:/kubeconfig:ro --env KUBECONFIG=/kubeconfig %[2]q "$@"
`

func TestControllerImage(t *testing.T) {
	needPodman(t)
	image, folder := buildController(t), t.TempDir()
	script := filepath.Join(folder, "controller")
	require.NoError(t, os.WriteFile(script, fmt.Appendf(nil, launcher, filepath.Join(folder, "kubeconfig"), image), 0o755))
	t.Setenv("PKGVAR_CONTROLLER_BIN", script)
	env, err := testenv.Start(testenv.Options{AlwaysDouble: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, env.Stop()) })
	controller := env.RunController(t)

	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("pv", v1alpha1.PackageVariantSpec{Pipeline: testenv.Mutators(testenv.SetNamespace("edge"))})
	s.Ready("pv")

	status, err := os.ReadFile("/proc/" + run(t, "podman", "inspect", "--format", "{{.State.Pid}}", containersOf(t, image)) + "/status")
	require.NoError(t, err)
	assert.NotContains(t, string(status), "\nUid:\t0\t", "it runs as root")
	assert.Equal(t, "65532:65532", run(t, "podman", "inspect", "--format", "{{.Config.User}}", containersOf(t, image)))
	assert.NoError(t, controller.Stop())
}
