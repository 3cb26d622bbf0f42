package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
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
