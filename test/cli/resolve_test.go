package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestResolveSettlesADraftsConflictsOneByOne(t *testing.T) {
	env.RunController(t)
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ship("single")
	s.Publish("site", krm.Files{testenv.AppFile: testenv.App("mine", "xl")})
	s.Release("v2", krm.Files{testenv.AppFile: testenv.App("2", "m")})
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Upstream.WorkspaceName = "v2" })
	assert.Contains(t, s.Stalled("single", v1alpha1.ReasonMergeConflict), "pkgvar resolve")

	pkgvar(s, nil, "resolve", "--cluster", "--take", "local", "--field", "data.size", "--yes")
	listed := pkgvar(s, nil, "resolve", "--cluster").out
	assert.Equal(t, []bool{true, false}, []bool{strings.Contains(listed, "data.version"), strings.Contains(listed, "data.size")}, listed)

	got := pkgvar(s, nil, "resolve", "--cluster", "--take", "upstream", "--yes")
	require.Equal(t, cli.ExitOK, got.code, got.err)
	s.Ready("single")
	s.Still("single")
	assert.Equal(t, map[string]string{"version": "2", "size": "xl"}, s.Doc(testenv.AppFile).GetDataMap())
	assert.NotContains(t, s.Files(s.Newest().Name)[krm.KptfileName], v1alpha1.MergeConflictGate)
}

func TestResolveWritesNoUnreleasedDataIntoALaterWave(t *testing.T) {
	env.RunController(t)
	s := env.NewSpace(t)
	s.Begin(nil)
	s.Repo("canary", func(r *porch.Repository) { r.Labels = map[string]string{"ring": "canary"} })
	source := func(url string) {
		s.Source("shared", map[string]string{"k": testenv.ConfigMap("site", map[string]string{"url": url})})
	}
	source("released")
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
upstream: {repo: bp, package: app, track: latest}
targets:
- repositories: [{name: canary}, {name: edge}]
  template: {resources: [{name: site, configMapRef: {name: shared, key: k}}]}
rollout: {waves: [{matchLabels: {ring: canary}}]}
`), &set.Spec))
	s.Create(set)
	canary, edge := s.At("canary", "app"), s.At("edge", "app")
	canaryGets := func(text string) {
		canary.Eventually(func(s *testenv.Space) { assert.Contains(s, fmt.Sprint(s.Files(s.Newest().Name)), text) })
	}
	canary.Ship("all-canary-app")
	edge.Ship("all-edge-app")
	edge.Publish("site", krm.Files{testenv.AppFile: testenv.App("mine", "s")})
	s.Release("v2", krm.Files{testenv.AppFile: testenv.App("second", "s")})
	canaryGets("second")
	canary.Ship("all-canary-app")
	s.Stalled("all-edge-app", v1alpha1.ReasonMergeConflict)
	source("untried")
	canaryGets("untried")

	got := pkgvar(s, nil, "resolve", "--cluster", "--take", "local", "--yes")
	require.Equal(t, cli.ExitOK, got.code, got.err)
	s.Ready("all-edge-app")
	assert.Equal(t, "mine", edge.Doc(testenv.AppFile).GetDataMap()["version"])
	assert.NotContains(t, fmt.Sprint(edge.Files(edge.Newest().Name)), "untried")

	edits := pkgvar(s, strings.NewReader(s.Kubectl("", "get", "packagevariant", "all-edge-app", "-o", "yaml")), "edits", "-f", "-", "--cluster")
	assert.Contains(t, edits.out, "data.version", edits.err)
	assert.NotContains(t, edits.out, "url")
}
