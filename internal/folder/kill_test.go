//go:build linux || darwin

package folder

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const writerVariable = "LOCALREPO_TEST_WRITES_IN"

// The test runs itself as a process that rewrites a package until it is killed.
func TestAKilledWriterLeavesThePackageOldOrNew(t *testing.T) {
	if dir := os.Getenv(writerVariable); dir != "" {
		rewriteUntilKilled(t, dir)
	}
	dir := testfiles.Dir(t, krm.Files{"edge/README": ""})
	for round := range 20 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
		writer.Env = append(os.Environ(), writerVariable+"="+dir)
		out, err := writer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, writer.Start())
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "written\n", line)
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		require.NoError(t, writer.Process.Kill())
		require.Error(t, writer.Wait())

		left := testfiles.Read(t, filepath.Join(dir, "edge/app"))
		assert.True(t, maps.Equal(left, oldFiles) || maps.Equal(left, newFiles), "round %d left %q", round, left)
	}
}

func rewriteUntilKilled(t *testing.T, dir string) {
	repos := openRepos(t, dir)
	for {
		for _, files := range []krm.Files{oldFiles, newFiles} {
			current, err := repos.Read("edge/app")
			require.NoError(t, err)
			require.NoError(t, repos.Write("edge/app", current, &Package{Files: files}))
		}
		fmt.Println("written")
	}
}
