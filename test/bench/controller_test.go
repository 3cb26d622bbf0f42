//go:build linux

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const (
	benchRepositories = 100
	clockTicks        = 100 // a second, in /proc
)

// BenchmarkController takes a fleet from nothing to Ready, on a real kube-apiserver and the Porch double.
func BenchmarkController(b *testing.B) {
	var smallest usage
	for _, variants := range []int{1000, 10000} {
		b.Run(fmt.Sprint(variants), func(b *testing.B) {
			used := convergeFleet(b, variants)
			used.report(b)
			assert.LessOrEqual(b, used.peakMiB, float64(maxPeakMiB))
			if smallest.variants == 0 {
				smallest = used
			}
			assert.LessOrEqual(b, used.wallEach(), smallest.wallEach()*maxCostGrowth, "the time a variant")
		})
	}
}

func convergeFleet(b *testing.B, variants int) usage {
	env, err := testenv.Start(testenv.Options{AlwaysDouble: true, NoRender: true})
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, env.Stop()) })
	// The whole cluster goes at the end, which is far quicker than emptying the namespace.
	space := env.NewSpace(noCleanup{b})
	files := krm.Files{}
	for i := range 9 {
		files[fmt.Sprintf("r%d.yaml", i)] = testenv.ConfigMap(fmt.Sprint("r", i), map[string]string{"a": strings.Repeat("b", 200)})
	}
	space.Begin(files)
	for i := range benchRepositories {
		space.Repo(fmt.Sprint("site", i))
	}
	controller := env.RunController(b)

	start := time.Now()
	var creators errgroup.Group
	creators.SetLimit(4)
	for i := range variants {
		name := fmt.Sprint("app", i)
		creators.Go(func() error {
			return space.Client.Create(b.Context(), &v1alpha1.PackageVariant{
				ObjectMeta: metav1.ObjectMeta{Name: name},
				Spec: v1alpha1.PackageVariantSpec{
					Upstream:   &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v1"},
					Downstream: &v1alpha1.Downstream{Repo: fmt.Sprint("site", i%benchRepositories), Package: name},
					Pipeline:   testenv.Mutators(testenv.SetNamespace(name)),
				},
			})
		})
	}
	require.NoError(b, creators.Wait())
	require.Eventually(b, func() bool {
		metrics, err := controller.Metrics()
		return err == nil && strings.Contains(metrics, fmt.Sprintf("pkgvar_variants{state=\"ready\"} %d\n", variants))
	}, time.Hour, 500*time.Millisecond)

	used := usageOf(b, controller.PID())
	used.variants, used.wall = variants, time.Since(start)
	return used
}

type noCleanup struct{ testing.TB }

func (noCleanup) Cleanup(func()) {}

func usageOf(b *testing.B, pid int) (used usage) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	require.NoError(b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	var user, system, peakKiB int
	_, err = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:13], " "), &user, &system)
	require.NoError(b, err)

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &peakKiB)
	require.NoError(b, err)
	return usage{cpu: time.Duration(user+system) * time.Second / clockTicks, peakMiB: float64(peakKiB) / 1024}
}
