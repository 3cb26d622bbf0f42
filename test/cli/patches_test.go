package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestAHotfixInAClusterBecomesAPatch(t *testing.T) {
	env.RunController(t)
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{Pipeline: &v1alpha1.Pipeline{Mutators: []v1alpha1.Function{{
		Image: "ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1", ConfigMap: map[string]string{"namespace": "lima"},
	}}}})
	s.Ship("single")
	app := s.Doc(testenv.AppFile)
	want := app.GetDataMap()
	want["size"] = "{{ xl }}"
	app.SetDataMap(want)
	s.Publish("night", krm.Files{testenv.AppFile: app.MustString()})
	s.Ready("single")
	edits := func(args ...string) result {
		variant := s.Kubectl("", "get", "packagevariant", "single", "-n", s.Namespace, "-o", "yaml")
		return pkgvar(s, strings.NewReader(variant), append([]string{"edits", "--cluster", "-f", "-"}, args...)...)
	}

	got := edits("-o", "patches")
	require.Equal(t, result{cli.ExitDifference, got.out, "1 package: 1 edited\n"}, got)
	var printed v1alpha1.PackageVariantSpec
	require.NoError(t, yaml.UnmarshalStrict([]byte(got.out), &printed))
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Patches = printed.Patches })
	s.Ship("single")
	assert.Equal(t, want, s.Doc(testenv.AppFile).GetDataMap())
	assert.Equal(t, result{cli.ExitOK, "1 package: 1 clean\n", ""}, edits())

	other := s.At("edge", "other")
	other.CreateVariant("other", v1alpha1.PackageVariantSpec{Patches: printed.Patches})
	other.Ready("other")
	assert.Equal(t, want, other.Doc(testenv.AppFile).GetDataMap())
}

func TestAPatchFollowsItsConfigMapAndStallsWhenItMatchesNothing(t *testing.T) {
	env.RunController(t)
	s := env.NewSpace(t)
	s.Begin(nil)
	s.Source("patch", map[string]string{"size": "data: {size: l}"})
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{Patches: []v1alpha1.Patch{{
		Target: &v1alpha1.PatchTarget{Name: "app"}, ConfigMapRef: &v1alpha1.ConfigMapKeyReference{Name: "patch", Key: "size"},
	}}})
	s.Ready("single")
	s.Source("patch", map[string]string{"size": "data: {size: xl}"})
	s.Eventually(func(s *testenv.Space) { assert.Equal(s, "xl", s.Doc(testenv.AppFile).GetDataMap()["size"]) })
	s.Ship("single")

	revisions := s.Revisions()
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Patches[0].Target.Name = "gone" })
	assert.Contains(t, s.Stalled("single", ""), `spec.patches[0]: no resource matches the target {"name":"gone"}`)
	assert.Len(t, s.Revisions(), len(revisions))
}
