package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestKeepsATokenOutOfPackagesAndCleansAnOldLock(t *testing.T) {
	withToken := func(text string) string { return strings.ReplaceAll(text, "://", "://ci:TOKEN@") }
	signIn := func(repository *porch.Repository) { repository.Spec.Git.Repo = withToken(repository.Spec.Git.Repo) }
	s := env.Together(t)
	s.Repo("bp", testenv.Blueprints, signIn)
	s.Repo("edge", signIn)
	s.Release("v1", Files{krm.KptfileName: testenv.Kptfile(), appFile: testenv.App("1", "s")})
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	awaitPublished(s)
	want := s.Files(s.Newest().Name)
	require.NotContains(t, fmt.Sprint(want), "TOKEN")

	old := s.Publish("old", Files{krm.KptfileName: withToken(want[krm.KptfileName])})
	require.Contains(t, s.Files(old)[krm.KptfileName], "TOKEN")
	testenv.Expect(s, lifecycles{porch.Published, porch.Published, porch.Draft}, (*Space).Lifecycles)
	deployed := shipRepair(s)
	assert.NotContains(t, fmt.Sprint(deployed, s.Variant("pv").Status, s.Events("pv")), "TOKEN")
	assert.Equal(t, want[appFile], deployed[appFile])
	assert.Len(t, s.Revisions(), 3)
}
