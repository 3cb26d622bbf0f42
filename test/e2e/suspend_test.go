package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestSuspendStopsAllWrites(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{siteFile: point("site", "required")})
	s.CreateVariant("pv", injecting("east"))
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) { spec.Suspend, spec.Pipeline = true, movingTo("edge").Pipeline })
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	writes := s.Writes()
	s.Source("east", data{"url": "east"})
	s.Delete(s.Newest())
	s.Change("pv", moveTo("later"))
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	assert.Empty(t, s.Revisions())
	assert.Equal(t, writes, s.Writes())

	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
	s.Ready("pv")
	assert.Equal(t, "later", appNamespace(s))
	assert.Equal(t, data{"url": "east"}, site(s))
}

func TestSuspendHoldsADeletion(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, "")
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.Delete(s.Variant("pv"))
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	assert.Equal(t, []string{"pv", "pv"}, owners(s))

	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
	assertReleased(s)
}
