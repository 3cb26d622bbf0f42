//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	peerVariants, overlaySample = 1000, 100
	// runs is how often each row is measured. The best counts.
	runs = 3
)

const peerSet = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: s}
spec:
  upstream: {repo: catalog, package: app}
  targets:
  - repositories: [{name: edge, packageNames: [%s]}]
    template: {pipeline: {mutators: [{image: "set-namespace:v0.4.1", configMapExprs: [{key: namespace, valueExpr: "target.package + '-n%d'"}]}]}, %s}
`

const peerConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: r%d\n  namespace: base\ndata:\n  a: %s\n  size: small\n"

// patchAndImage is the same text in a template and in a kustomization.
const patchAndImage = `patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app-0, namespace: app}, spec: {replicas: 7}}"}], ` +
	`images: [{name: example.com/app, newTag: mine}]`

var patchedValues = []string{"replicas: 7", "example.com/app:mine"}

// peers is one package of ten resources, with a set and with overlays that give each site a namespace.
type peers struct {
	binary, kustomize, dir string
	// overlay is empty, or patchAndImage.
	overlay string
	changes int
}

// BenchmarkBesideKustomize times 1,000 variants beside kustomize, which is KUSTOMIZE_BIN or else on the PATH.
// It works in /dev/shm if there is one, since a shared disk moves the figures by half. Run it with -benchtime 1x.
func BenchmarkBesideKustomize(b *testing.B) {
	binary := buildBinary(b)
	if _, err := os.Stat("/dev/shm"); err == nil {
		b.Setenv("TMPDIR", "/dev/shm")
	}
	row := func(p *peers, name, action string, atLeast float64, change func(*testing.B), want ...string) {
		b.Run(name, func(b *testing.B) {
			// The two take turns, since a shared machine's speed drifts.
			var ours, kustomize []usage
			for range runs {
				change(b)
				ours, kustomize = append(ours, p.build(b, action)), append(kustomize, p.runKustomize(b))
			}
			fastest(ours).report(b)
			b.ReportMetric(fastest(kustomize).wallEach(), "kustomize-ms/variant")
			fastest(ours).compare(b, "kustomize", fastest(kustomize), atLeast)
			requireAll(b, filepath.Join(p.dir, "repos/edge/p7"), append(want, "namespace: p7-n"))
		})
	}
	p := newPeers(b, binary, "")
	b.Log("kustomize", strings.TrimSpace(new(usage).add(b, exec.Command(p.kustomize, "version"))))
	row(p, "create", "created", 10, p.removeSites)
	row(p, "upgrade", "upgraded", 8, p.changeUpstream, "a: release")
	row(p, "spec-change", "updated", 8, p.changeSpec)
	row(p, "edited-upgrade", "upgraded", 4, func(b *testing.B) { p.editSites(b); p.changeUpstream(b) }, "size: large")

	p = newPeers(b, binary, patchAndImage)
	row(p, "create-patched", "created", 8, p.removeSites, patchedValues...)
}

func fastest(measured []usage) usage {
	return slices.MinFunc(measured, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
}

func requireAll(b *testing.B, dir string, texts []string) {
	all := fmt.Sprint(testfiles.Read(b, dir))
	for _, text := range texts {
		require.Contains(b, all, text)
	}
}

func newPeers(b *testing.B, binary, overlay string) *peers {
	kustomize, err := exec.LookPath(cmp.Or(os.Getenv("KUSTOMIZE_BIN"), "kustomize"))
	require.NoError(b, err, "install kustomize, or set KUSTOMIZE_BIN")
	dir, err := os.MkdirTemp("", "bench")
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, os.RemoveAll(dir)) })
	resources := krm.Files{}
	for i := range 10 {
		resources[fmt.Sprintf("r%d.yaml", i)] = fmt.Sprintf(peerConfigMap, i, strings.Repeat("b", 200))
	}
	if overlay != "" {
		resources["r9.yaml"] = fmt.Sprintf(blueprintDeployment, 0, 1)
	}
	for _, folder := range []string{"base", "repos/catalog/app"} {
		testfiles.Write(b, filepath.Join(dir, folder), resources)
	}
	files := krm.Files{
		"base/kustomization.yaml":   "resources: [" + strings.Join(resources.Paths(), ", ") + "]\n",
		"repos/catalog/app/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n",
	}
	for i := range overlaySample {
		files[fmt.Sprintf("overlays/p%d/kustomization.yaml", i)] = fmt.Sprintf("{resources: [../../base], namespace: p%d, %s}\n", i, overlay)
	}
	testfiles.Write(b, dir, files)
	p := &peers{binary: binary, kustomize: kustomize, dir: dir, overlay: overlay}
	p.changeSpec(b)
	return p
}

func (p *peers) build(b *testing.B, action string) usage {
	used := usage{variants: peerVariants}
	out := used.add(b, buildCommand(p.binary, p.dir))
	require.True(b, strings.HasSuffix(out, fmt.Sprintf("%d packages: %[1]d %s\n", peerVariants, action)), "%.2000s", out)
	return used
}

func (p *peers) removeSites(b *testing.B) {
	require.NoError(b, os.RemoveAll(filepath.Join(p.dir, "repos/edge")))
	require.NoError(b, os.Mkdir(filepath.Join(p.dir, "repos/edge"), 0o755))
}

func (p *peers) changeUpstream(b *testing.B) {
	p.changes++
	testfiles.Write(b, p.dir, krm.Files{"repos/catalog/app/r0.yaml": fmt.Sprintf(peerConfigMap, 0, fmt.Sprint("release", p.changes))})
}

func (p *peers) changeSpec(b *testing.B) {
	p.changes++
	names := make([]string, peerVariants)
	for i := range names {
		names[i] = fmt.Sprint("p", i)
	}
	testfiles.Write(b, p.dir, krm.Files{"set.yaml": fmt.Sprintf(peerSet, strings.Join(names, ", "), p.changes, p.overlay)})
}

// editSites edits the resource that upstream changes.
func (p *peers) editSites(b *testing.B) {
	for i := range peerVariants {
		site := filepath.Join(p.dir, fmt.Sprint("repos/edge/p", i))
		testfiles.Write(b, site, krm.Files{"r0.yaml": strings.Replace(testfiles.Read(b, site)["r0.yaml"], "size: small", "size: large", 1)})
	}
}

// runKustomize builds as many overlays at a time as pkgvar builds variants, each with a file for each resource.
func (p *peers) runKustomize(b *testing.B) usage {
	out := filepath.Join(p.dir, "out")
	require.NoError(b, os.RemoveAll(out))
	commands := make([]*exec.Cmd, overlaySample)
	for i := range commands {
		name := fmt.Sprint("p", i)
		require.NoError(b, os.MkdirAll(filepath.Join(out, name), 0o755))
		commands[i] = exec.Command(p.kustomize, "build", filepath.Join(p.dir, "overlays", name), "--output", filepath.Join(out, name))
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := time.Now()
	for _, command := range commands {
		group.Go(command.Run)
	}
	require.NoError(b, group.Wait())
	used := usage{variants: overlaySample, wall: time.Since(start)}
	want := []string{"namespace: p7"}
	if p.overlay != "" {
		want = append(want, patchedValues...)
	}
	requireAll(b, filepath.Join(out, "p7"), want)
	return used
}
