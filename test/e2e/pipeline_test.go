package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestPrependsNamedFunctions(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{kptfileName: testenv.Kptfile(testenv.Noop("upstream"))})
	s.CreateVariant("pv", Spec{Pipeline: &v1alpha1.Pipeline{
		Mutators:   []v1alpha1.Function{named("ns", testenv.SetNamespace("edge")), testenv.Noop("b")},
		Validators: []v1alpha1.Function{testenv.Noop("v")},
	}})
	s.Ready("pv")

	assert.Equal(t, []string{"PackageVariant.pv.ns.0", "PackageVariant.pv..1", ""}, mutatorNames(s))
	assert.Equal(t, []string{"PackageVariant.pv..0"}, namesOf(s.Pipeline().Validators))
	assert.Equal(t, "edge", appNamespace(s))
	assert.Equal(t, "edge.app.packagevariant-1", s.Newest().Name)
	assert.True(t, publishable(s))
	s.Still("pv")
}

func TestAppendedFunctionsOverrideTheUpstream(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{kptfileName: testenv.Kptfile(testenv.SetNamespace("upstream"))})
	s.CreateVariant("pv", movingTo("edge"))
	s.Ready("pv")
	assert.Equal(t, "upstream", appNamespace(s))

	s.Change("pv", func(spec *Spec) { spec.Pipeline.Position = v1alpha1.Append })
	s.Ready("pv")
	assert.Equal(t, []string{"", "PackageVariant.pv..0"}, mutatorNames(s))
	assert.Equal(t, "edge", appNamespace(s))
}

func TestReplacesAndRemovesItsFunctions(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(named("a", testenv.Noop("a")), named("b", testenv.Noop("b")))})
	s.Ready("pv")

	s.Change("pv", func(spec *Spec) { spec.Pipeline.Mutators = spec.Pipeline.Mutators[1:] })
	s.Ready("pv")
	assert.Equal(t, []string{"PackageVariant.pv.b.0"}, mutatorNames(s))

	s.Change("pv", func(spec *Spec) { spec.Pipeline = nil })
	s.Ready("pv")
	assert.Nil(t, s.Doc(kptfileName).Field("pipeline"))
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
}

func TestADottedVariantNameAddsItsFunctionsOnce(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	const name = "edge.example.com"
	s.CreateVariant(name, movingTo("edge"))
	s.Ready(name)
	s.Still(name)
	assert.Equal(t, []string{"PackageVariant." + name + "..0"}, mutatorNames(s))
}

func TestKeepsTheFunctionsOfAVariantUpTheChain(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	middle := s.At("bp", "middle")
	middle.CreateVariant("first", movingTo("one"))
	middle.Ship("first")
	s.CreateVariant("second", Spec{
		Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "middle", Revision: v1alpha1.RevisionNumber(1)},
		Pipeline: testenv.Mutators(testenv.Noop("a")),
	})
	s.Ready("second")
	assert.Equal(t, []string{"PackageVariant.second..0", "PackageVariant.first..0"}, mutatorNames(s))
	assert.Equal(t, []string{"second"}, owners(s))
	s.Still("second")
}

func TestAnInvalidFunctionStallsBeforeAnythingIsCreated(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	outside := v1alpha1.Function{Image: testenv.Noop("").Image, ConfigPath: "../secret.yaml"}
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(v1alpha1.Function{Name: "neither"}, outside)})

	message := s.Stalled("pv", v1alpha1.ReasonValidationError)
	assert.Contains(t, message, "spec.pipeline.mutators[0]")
	assert.Contains(t, message, "spec.pipeline.mutators[1].configPath")
	assert.Zero(t, s.Writes())

	s.Change("pv", moveTo("edge"))
	s.Ready("pv")
}

func TestAFailedRenderLeavesNothingPublishable(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(testenv.Starlark("fail('no quota')"))})
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonRenderFailed), "function failure")
	for _, revision := range s.Revisions() {
		assert.False(t, testenv.Publishable(&revision), revision.Name)
	}

	s.Change("pv", moveTo("edge"))
	s.Ready("pv")
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
	assert.True(t, publishable(s))
}

func TestAFieldThatPorchDoesNotKnowFailsTheRender(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	conditional := testenv.Noop("a")
	conditional.When = "true"
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(conditional)})
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonRenderFailed), "field when not found")
	assert.False(t, publishable(s))
}
