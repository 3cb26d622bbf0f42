//go:build linux

package containers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/render"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n    name: a\ndata:\n    seen: REPORT # by the function\n    folded: >\n        a\n          b\n"

func TestContainerFunctions(t *testing.T) {
	needPodman(t)
	// pkgvar prefers docker, which does not have these images.
	shadow := t.TempDir()
	require.NoError(t, os.Symlink("/bin/false", filepath.Join(shadow, "docker")))
	t.Setenv("PATH", shadow+":"+os.Getenv("PATH"))
	t.Setenv("PKGVAR_TEST_TOKEN", "hunter2")
	t.Setenv("CGO_ENABLED", "0")
	folder := t.TempDir()
	run(t, "go", "build", "-o", folder, "./testdata/function")
	renderWith := func(t *testing.T, task string, options render.Options) (krm.Files, error) {
		testfiles.Write(t, folder, krm.Files{"Dockerfile": fmt.Sprintf("FROM scratch\nCOPY function /\nENTRYPOINT [\"/function\", %q]\n", task)})
		image := build(t, folder)
		rendered, err := render.New(options).Render(t.Context(), krm.Files{
			"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: a}\npipeline: {mutators: [{image: '" + image + "'}]}\n",
			"cm.yaml": configMap,
		})
		assert.Empty(t, containersOf(t, image), "a container is left")
		return rendered, err
	}

	t.Run("it runs as nobody, with no network and none of the environment", func(t *testing.T) {
		rendered, err := renderWith(t, "report", render.Options{})
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(configMap, "REPORT", `user 65534, interfaces [lo], token ""`, 1), rendered["cm.yaml"])
	})
	t.Run("a failure has its exit code, results and stderr", func(t *testing.T) {
		_, err := renderWith(t, "fail", render.Options{})
		require.ErrorContains(t, err, "exit status 3\n  [error]: no limits set\n  stderr: ")
		assert.ErrorContains(t, err, "see the policy")
	})
	t.Run("the time limit removes the container", func(t *testing.T) {
		_, err := renderWith(t, "hang", render.Options{Timeout: 5 * time.Second})
		assert.ErrorContains(t, err, "stopped at the time limit of 5s")
	})
}
