//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// measureKustomize builds an overlay that sets the namespace for each variant, as many at a time as
// pkgvar builds. It favours kustomize, which writes one file for a variant where pkgvar writes twelve.
func measureKustomize(b *testing.B, variants int) usage {
	kustomize, err := exec.LookPath(cmp.Or(os.Getenv("KUSTOMIZE_BIN"), "kustomize"))
	require.NoError(b, err, "install kustomize, or set KUSTOMIZE_BIN")
	b.Log("kustomize", strings.TrimSpace(new(usage).add(b, exec.Command(kustomize, "version"))))
	dir := b.TempDir()
	releaseBlueprint(b, dir, 1)
	resources := testfiles.Read(b, filepath.Join(dir, "app"))
	delete(resources, krm.KptfileName)
	files := krm.Files{"app/kustomization.yaml": "resources: [" + strings.Join(resources.Paths(), ", ") + "]\n"}
	for i := range variants {
		files[fmt.Sprintf("site-%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../app]\nnamespace: site-%d\n", i)
	}
	testfiles.Write(b, dir, files)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	commands, start := make([]*exec.Cmd, variants), time.Now()
	for i := range commands {
		overlay := filepath.Join(dir, fmt.Sprintf("site-%d", i))
		commands[i] = exec.Command(kustomize, "build", overlay, "--output", filepath.Join(overlay, "built.yaml"))
		group.Go(commands[i].Run)
	}
	require.NoError(b, group.Wait())
	used := usage{variants: variants, wall: time.Since(start)}
	for _, cmd := range commands {
		used.count(cmd.ProcessState)
	}
	require.Equal(b, len(resources), strings.Count(testfiles.Read(b, filepath.Join(dir, "site-7"))["built.yaml"], "namespace: site-7"))
	used.report(b)
	return used
}
