package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

func TestSetsPackageContext(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{PackageContext: &v1alpha1.PackageContext{Data: data{"zone": "on", "id": "007", "gone": "x"}}})
	s.Ready("pv")
	s.Change("pv", func(spec *Spec) {
		delete(spec.PackageContext.Data, "gone")
		spec.PackageContext.RemoveKeys = []string{"gone"}
	})
	s.Ready("pv")

	assert.Equal(t, data{"name": "app", "package-path": "app", "zone": "on", "id": "007"}, dataOf(contextFile)(s))
	text := s.Files(s.Newest().Name)[contextFile]
	assert.Regexp(t, `zone: ["']on["']`, text)
	assert.Regexp(t, `id: ["']007["']`, text)
	s.Still("pv")
}

func TestKeepsUpstreamContextDefaults(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{contextFile: packageContext(data{"region": "eu", "tier": "small"})})
	s.CreateVariant("pv", Spec{PackageContext: &v1alpha1.PackageContext{Data: data{"tier": "large"}}})
	plain := s.At("edge", "plain")
	plain.CreateVariant("plain", Spec{})
	s.Ready("pv")
	s.Ready("plain")
	assert.Subset(t, dataOf(contextFile)(s), data{"name": "app", "region": "eu", "tier": "large"})
	assert.Subset(t, dataOf(contextFile)(plain), data{"name": "plain", "region": "eu", "tier": "small"})
}
