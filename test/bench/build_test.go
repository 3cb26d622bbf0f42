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
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// The goals that the benchmarks hold pkgvar to, besides those of each row.
const (
	minOverKptLoop = 20
	maxPeakMiB     = 512
	maxCostGrowth  = 1.5
)

const kptLoopSample = 20

// usage is what a number of variants cost.
type usage struct {
	variants  int
	wall, cpu time.Duration
	peakMiB   float64
}

func (u usage) wallEach() float64 { return u.wall.Seconds() * 1000 / float64(u.variants) }
func (u usage) cpuEach() float64  { return u.cpu.Seconds() * 1000 / float64(u.variants) }

// add runs a program to its end, counts what it used, and returns its output.
func (u *usage) add(b *testing.B, cmd *exec.Cmd) string {
	b.Helper()
	start := time.Now()
	out, err := cmd.CombinedOutput()
	u.wall += time.Since(start)
	require.NoError(b, err, "%s: %.2000s", cmd, out)
	u.count(cmd.ProcessState)
	return string(out)
}

func (u *usage) count(ended *os.ProcessState) {
	u.cpu += ended.UserTime() + ended.SystemTime()
	peak := float64(ended.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // bytes there, KiB elsewhere
	}
	u.peakMiB = max(u.peakMiB, peak)
}

func (u usage) report(b *testing.B) {
	b.ReportMetric(float64(u.wall), "ns/op")
	b.ReportMetric(u.wallEach(), "ms/variant")
	b.ReportMetric(u.cpuEach(), "cpu-ms/variant")
	b.ReportMetric(u.peakMiB, "peak-MiB")
}

// BenchmarkBuild measures the pkgvar binary on fleets with a repository for each variant, from a tagged catalog
// on disk, against a loop of kpt. That is KPT_BIN, or else on the PATH. Run it with -benchtime 1x.
func BenchmarkBuild(b *testing.B) {
	binary := buildBinary(b)
	var loop, thousand usage
	b.Run("kpt-loop", func(b *testing.B) { loop = measureKptLoop(b) })
	b.Run("create-1000", func(b *testing.B) {
		thousand = measureBuild(b, binary, newFleet(b, 1000), 1000, "created")
		thousand.compare(b, "kpt-loop", loop, minOverKptLoop)
	})
	dir := newFleet(b, 10_000)
	for version, action := range []string{"created", "upgraded", "unchanged"} {
		b.Run(action+"-10000", func(b *testing.B) {
			if action == "upgraded" {
				releaseBlueprint(b, filepath.Join(dir, "repos/catalog"), version+1)
			}
			large := measureBuild(b, binary, dir, 10_000, action)
			if action == "created" && thousand.variants > 0 {
				assert.LessOrEqual(b, large.cpuEach()/thousand.cpuEach(), maxCostGrowth, "growth of the cost of a variant")
			}
		})
	}
}

// compare holds a run to a multiple of another tool's speed, if that was measured.
func (u usage) compare(b *testing.B, tool string, other usage, atLeast float64) {
	if other.variants > 0 {
		b.ReportMetric(other.wallEach()/u.wallEach(), "x-"+tool)
		assert.GreaterOrEqual(b, other.wallEach()/u.wallEach(), atLeast, "speed-up over %s", tool)
	}
}

func buildBinary(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "pkgvar")
	out, err := exec.Command("go", "build", "-o", binary, "../../cmd/pkgvar").CombinedOutput()
	require.NoError(b, err, "%s", out)
	return binary
}

func buildCommand(binary, dir string) *exec.Cmd {
	return exec.Command(binary, "build", "-f", filepath.Join(dir, "set.yaml"), "--repos", filepath.Join(dir, "repos"))
}

func measureBuild(b *testing.B, binary, dir string, variants int, action string) usage {
	used := usage{variants: variants}
	out := used.add(b, buildCommand(binary, dir))
	require.True(b, strings.HasSuffix(out, fmt.Sprintf("%d packages: %d %s\n", variants, variants, action)), "%.2000s", out)
	built := testfiles.Read(b, filepath.Join(dir, "repos/site-7"))
	require.Contains(b, built["site-7/deployment-0.yaml"], "namespace: site-7", "the function ran")
	used.report(b)
	assert.LessOrEqual(b, used.peakMiB, float64(maxPeakMiB), "peak memory in MiB")
	return used
}

// measureKptLoop favours kpt: its repository is local, and its function is cat, which needs no
// container and does no work.
func measureKptLoop(b *testing.B) usage {
	kpt, err := exec.LookPath(cmp.Or(os.Getenv("KPT_BIN"), "kpt"))
	require.NoError(b, err, "install kpt, or set KPT_BIN")
	dir := b.TempDir()
	releaseBlueprint(b, filepath.Join(dir, "catalog.git"), 1)
	var used usage
	run := func(args ...string) string {
		cmd := exec.Command(kpt, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "KPT_CACHE_DIR="+filepath.Join(dir, "cache"))
		return used.add(b, cmd)
	}
	b.Log("kpt", strings.TrimSpace(run("version")))
	for i := range kptLoopSample + 1 {
		name := fmt.Sprintf("site-%d", i)
		run("pkg", "get", "--for-deployment", "file://"+dir+"/catalog.git/app@app/v1", name)
		kptfile := testfiles.Read(b, filepath.Join(dir, name))[krm.KptfileName]
		testfiles.Write(b, filepath.Join(dir, name), krm.Files{krm.KptfileName: kptfile + "pipeline:\n  mutators:\n  - exec: cat\n"})
		require.Contains(b, run("fn", "render", "--allow-exec", name), "Successfully executed 1 function")
		if i == 0 {
			used = usage{variants: kptLoopSample} // The first pass only fills kpt's cache.
		}
	}
	used.report(b)
	return used
}
