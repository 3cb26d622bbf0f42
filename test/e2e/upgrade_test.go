package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// shipEdited publishes the variant "pv" with the size xl, set by a person.
func shipEdited(s *Space, spec Spec) {
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	editSize(s, "xl")
	s.Ship("pv")
}

func assertLockedTo(s *Space, upstream string) {
	assert.Equal(s, s.Revision(upstream).Status.SelfLock, s.Newest().Status.UpstreamLock)
}

func TestUpgradeAndDowngradeKeepLocalEdits(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	shipEdited(s, movingTo("edge"))
	releaseApp(s, "v2", "2", "s")

	for _, version := range []string{"2", "1"} {
		s.Change("pv", useRelease("v"+version))
		s.Ready("pv")
		assert.Equal(t, data{"version": version, "size": "xl"}, app(s))
		assert.Equal(t, "edge", appNamespace(s))
		assert.True(t, publishable(s), "what the variant wrote is no conflict")
		assertLockedTo(s, "bp.app.v"+version)
		s.Still("pv")
		s.Ship("pv")
	}
}

func TestUpgradeWithADraftOpen(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Ready("pv")
	s.Write(s.Newest().Name, Files{"mine.yaml": testenv.ConfigMap("mine", data{"a": "b"})})
	releaseApp(s, "v2", "2", "s")
	s.Change("pv", useRelease("v2"))
	s.Ready("pv")

	assert.Equal(t, "2", appVersion(s))
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
	assert.Contains(t, newestFiles(s), "mine.yaml")
	assert.Equal(t, []string{"PackageVariant.pv..0"}, mutatorNames(s))
}

func TestUpgradeWhenUpstreamGainsAPipeline(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Ship("pv")
	s.Release("v2", Files{kptfileName: testenv.Kptfile(testenv.Noop("new"))})
	s.Change("pv", useRelease("v2"))
	s.Ready("pv")
	assert.Equal(t, []string{"PackageVariant.pv..0", ""}, mutatorNames(s))
}

func TestUpgradeKeepsAFunctionAddedByHand(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{kptfileName: testenv.Kptfile(testenv.SetNamespace("one"))})
	s.CreateVariant("pv", Spec{Pipeline: testenv.Mutators(testenv.Noop("variant"))})
	s.Ready("pv")
	mine := testenv.Noop("mine")
	s.Edit(s.Newest().Name, func(files Files) {
		before, _, _ := strings.Cut(files[kptfileName], "pipeline:")
		_, pipeline, _ := strings.Cut(testenv.Kptfile(append(s.Pipeline().Mutators, mine)...), "pipeline:")
		files[kptfileName] = before + "pipeline:" + pipeline
	})
	s.Ship("pv")
	s.Release("v2", Files{kptfileName: testenv.Kptfile(testenv.SetNamespace("two"))})
	s.Change("pv", useRelease("v2"))
	s.Ready("pv")
	assert.Equal(t, []v1alpha1.Function{named("PackageVariant.pv..0", testenv.Noop("variant")), testenv.SetNamespace("two"), mine}, s.Pipeline().Mutators)
}

func TestSwitchesToAnotherUpstreamPackage(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{"old.yaml": testenv.ConfigMap("old", data{"a": "b"})})
	shipEdited(s, Spec{})
	// It has the same revision number and workspace as the first.
	fork := s.At("bp", "fork").Publish("v1", Files{kptfileName: testenv.Kptfile(), appFile: testenv.App("fork", "s")})
	s.Change("pv", func(spec *Spec) { spec.Upstream.Package = "fork" })
	s.Ready("pv")

	assert.Equal(t, data{"version": "fork", "size": "xl"}, app(s))
	assert.NotContains(t, newestFiles(s), "old.yaml")
	assertLockedTo(s, fork)
	s.Still("pv")
}
