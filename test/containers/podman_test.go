//go:build linux

// Package containers tests container functions and the controller's image on a real podman.
// Every image is built from scratch, so nothing is pulled.
//
// Where podman may not raise its limits, name this file in CONTAINERS_CONF:
//
//	[containers]
//	default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
//	[engine]
//	runtime = "runc"
package containers

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const root = "../.."

func needPodman(t *testing.T) {
	t.Helper()
	if os.Getenv("PKGVAR_TEST_CONTAINERS") == "" {
		t.Skip("make containers runs this test")
	}
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s\n%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

// build returns the name of a new image, which lasts as long as the test.
func build(t *testing.T, folder string, flags ...string) string {
	t.Helper()
	image := "localhost/pkgvar-test:" + strings.ToLower(rand.Text())
	run(t, "podman", append(append([]string{"build", "--pull=never", "--network=none", "--layers=false", "--tag", image}, flags...), folder)...)
	t.Cleanup(func() { run(t, "podman", "rmi", "--force", image) })
	return image
}

// containersOf returns the ids of an image's containers, running or not.
func containersOf(t *testing.T, image string) string {
	t.Helper()
	return run(t, "podman", "ps", "--all", "--quiet", "--filter", "ancestor="+image)
}
