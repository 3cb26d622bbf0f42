package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestExplainFollowsAChainInACluster(t *testing.T) {
	env.RunController(t)
	s := env.NewSpace(t)
	s.Begin(nil)
	size := func(size string) []v1alpha1.Patch {
		return []v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Name: "app", Kind: "ConfigMap"}, Patch: "data: {size: " + size + "}"}}
	}
	region, site := s.At("edge", "region"), s.At("edge", "site")
	region.CreateVariant("for-region", v1alpha1.PackageVariantSpec{Patches: size("l")})
	region.Ship("for-region")
	site.CreateVariant("for-site", v1alpha1.PackageVariantSpec{
		Upstream: &v1alpha1.Upstream{Repo: "edge", Package: "region", WorkspaceName: "packagevariant-1"}, Patches: size("xl"),
		Pipeline: &v1alpha1.Pipeline{Mutators: []v1alpha1.Function{{
			Name: "move", Image: "ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1", ConfigMap: map[string]string{"namespace": "lima"},
		}}},
	})
	site.Ship("for-site")
	site.Publish("night", krm.Files{testenv.AppFile: strings.Replace(site.Files(site.Newest().Name)[testenv.AppFile], "size: xl", "size: xxl", 1)})
	site.Change("for-site", func(spec *v1alpha1.PackageVariantSpec) { spec.Patches[0].Patch = "data: {size: xl, version: next}" })
	site.Ready("for-site")

	revisions := site.Revisions()
	got := pkgvar(s, nil, "explain", "edge/site", "ConfigMap/app", "--cluster")
	assert.Equal(t, cli.ExitOK, got.code, got.err)
	assert.Regexp(t, `data.size
  bp/app: upstream at app/v1, commit \w{12}: \w+
  edge/region: patch spec.patches\[0\]: l
  edge/site: patch spec.patches\[0\]: xl
  edge/site: edit: xxl
`, got.out)
	assert.Regexp(t, `edge/site: function PackageVariant.for-site.move.0 \(.*\): lima\n`, got.out)
	assert.NotContains(t, got.out, "data.version", "that is only in the draft")
	assert.Contains(t, got.out, "its draft is edge/site@packagevariant-2")

	got = pkgvar(s, nil, "explain", "edge/site@packagevariant-2", "ConfigMap/app", "data.version", "--cluster")
	assert.Contains(t, got.out, "edge/site: patch spec.patches[0]: \"next\"\n", got.err)
	assert.Len(t, site.Revisions(), len(revisions), "it makes no scratch draft")

	assert.Contains(t, pkgvar(s, nil, "explain", "edge/other", "--cluster").err, "there are:\n  bp/app\n  edge/region\n  edge/site\n")
	assert.Contains(t, pkgvar(s, nil, "explain", "edge/site@day", "--cluster").err, "\n  edge/site@night\n")
}
