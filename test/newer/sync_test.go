package newer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestARepositoryThatHasNotSyncedHasNoAnswer(t *testing.T) {
	needsTheDouble(t)
	s := env.Together(t)
	s.Begin(nil)
	late := s.At("late", "app")
	finishSync := s.RepoThatSyncsLater("late")
	late.CreateVariant("pv", Spec{ApprovalPolicy: v1alpha1.ApprovalPublish})
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonRepositoryNotSynced), `"late"`)
	assert.Empty(t, late.Revisions())
	late.CreateVariant("brief", Spec{})
	s.NotReady("brief", v1alpha1.ReasonRepositoryNotSynced)
	s.Delete(s.Variant("brief"))
	s.Eventually(func(s *Space) { require.Len(s, s.Variants(), 1, "a variant that has written nothing goes at once") })

	const manifest = `
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: pv}
spec: {upstream: {repo: bp, package: app, workspaceName: v1}, downstream: {repo: late, package: app}}
`
	for _, command := range []string{"approve --variant pv --yes", "rollback --variant pv --yes", "diff --cluster -f -", "edits --cluster -f -"} {
		assert.Contains(t, pkgvar(s, 2, manifest, strings.Fields(command)...), `sync of the Repository "late"`, command)
	}

	_, err := env.Double.Push(s.Namespace, "late", "app", "site", Files{"Kptfile": testenv.Kptfile(), appFile: testenv.App("site", "s")})
	require.NoError(t, err)
	finishSync()
	s.Stalled("pv", v1alpha1.ReasonDownstreamExists)
	assert.Equal(t, lifecycles{porch.Published}, late.Lifecycles())
}
