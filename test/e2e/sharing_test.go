package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestASecondNamespaceStallsOnOnePackageInGit(t *testing.T) {
	red := env.Together(t)
	red.Begin(nil)
	red.CreateVariant("pv", movingTo("red"))
	red.Ship("pv")
	var edge porch.Repository
	red.Get("edge", &edge)

	blue := env.NewSpace(t)
	blue.Repo("bp", testenv.Blueprints)
	blue.Release("v1", Files{appFile: testenv.App("1", "s")})
	blue.Repo("edge", func(r *porch.Repository) { r.Spec.Git = edge.Spec.Git })
	blue.CreateVariant("newcomer", adopting(movingTo("blue")))
	assert.Contains(t, blue.Stalled("newcomer", v1alpha1.ReasonDownstreamOwned), red.Namespace+"/pv")
	assert.Zero(t, blue.Writes())
	red.Still("pv")

	blue.Change("newcomer", func(spec *Spec) { spec.Downstream.Package = "other" })
	blue.Ready("newcomer")
	remove(blue, "newcomer")
	assert.Equal(t, lifecycles{porch.Published}, red.Lifecycles())
}
