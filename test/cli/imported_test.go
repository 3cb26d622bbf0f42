package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/testfiles"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestAnImportOnPorch(t *testing.T) {
	env.RunController(t)
	dir := testfiles.Dir(t, krm.Files{"v1.2.3.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n"})
	var out strings.Builder
	require.Equal(t, cli.ExitOK, cli.Run(t.Context(), []string{"import", dir + "/app", "--from", dir + "/v1.2.3.yaml"}, cli.Streams{Out: &out, Err: &out}), &out)
	s := env.NewSpace(t)
	s.Begin(testfiles.Read(t, dir+"/app"))
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ready("single")

	assert.NotContains(t, strings.Join(s.Files(s.Newest().Name).Paths(), " "), ".pkgvar.import", "what import keeps stays in the catalog")
	s.Eventually(func(s *testenv.Space) {
		assert.Contains(s, pkgvar(s, nil, "status").out, "Draft  imported from v1.2.3\n")
	})
	s.Still("single")
}
