package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const (
	siteFile      = "site.yaml"
	siteCondition = "config.injection.ConfigMap.site"
)

var site = dataOf(siteFile)

func TestInjectsAndGates(t *testing.T) {
	s := env.Together(t)
	untouched := Files{"README.md": "# App  \r\n", "chart/_helpers.tpl": "{{- define \"name\" }}:\t{{ end }}"}
	s.Begin(Files{siteFile: point("site", "required"), "other.yaml": point("other", "optional"),
		"README.md": untouched["README.md"], "chart/_helpers.tpl": untouched["chart/_helpers.tpl"]})
	s.Source("east", data{"url": "east"})
	s.CreateVariant("pv", Spec{Injectors: []v1alpha1.Injector{{Kind: new("ConfigMap"), Name: "missing"}, {Name: "east"}}})
	s.Ready("pv")

	draft := s.Newest()
	assert.Equal(t, data{"url": "east"}, site(s))
	assert.Equal(t, "east", s.Doc(siteFile).GetAnnotations()[v1alpha1.InjectedAnnotation])
	assert.Equal(t, []porch.ReadinessGate{{ConditionType: siteCondition}}, draft.Spec.ReadinessGates)
	assert.Equal(t, "ConfigInjected", conditionOf(draft, siteCondition).Reason)
	assert.True(t, publishable(s))
	assert.Subset(t, s.Files(draft.Name), untouched)
	s.Still("pv")
}

func TestFollowsASourceFromBeforeItExistsUntilItIsGone(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{siteFile: point("site", "required")})
	s.CreateVariant("pv", injecting("east"))
	s.Ready("pv")
	assert.Equal(t, "NoResourceSelected", conditionOf(s.Newest(), siteCondition).Reason)
	assert.False(t, publishable(s))

	s.Source("east", data{"url": "one"})
	testenv.Expect(s, data{"url": "one"}, site)
	assert.True(t, publishable(s))

	source := s.Source("east", data{"url": "two"})
	testenv.Expect(s, data{"url": "two"}, site)

	s.Delete(source)
	testenv.Expect(s, "False", func(s *Space) string { return conditionOf(s.Newest(), siteCondition).Status })
	assert.Equal(t, data{"url": "two"}, site(s))
	s.Ready("pv")
}

func TestAChangedSourceOpensADraftOfAPublishedPackage(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{siteFile: point("site", "required")})
	s.Source("east", data{"url": "one"})
	s.CreateVariant("pv", injecting("east"))
	s.Ship("pv")
	s.Source("east", data{"url": "two"})
	testenv.Expect(s, data{"url": "two"}, site)
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
}

func TestBindsInjectionPointsByName(t *testing.T) {
	s := env.Together(t)
	s.Begin(Files{"a.yaml": point("a", "required"), "b.yaml": point("b", "required")})
	s.Source("east", data{"url": "east"})
	s.Source("west", data{"url": "west"})
	s.CreateVariant("pv", Spec{Injectors: []v1alpha1.Injector{{Name: "east", Target: "a"}, {Name: "west", Target: "b"}}})
	s.Ready("pv")
	assert.Equal(t, data{"url": "east"}, dataOf("a.yaml")(s))
	assert.Equal(t, data{"url": "west"}, dataOf("b.yaml")(s))
}

func TestSettlesWhenThePipelineEditsInjectedData(t *testing.T) {
	s := env.Together(t)
	edit := testenv.Starlark("for r in ctx.resource_list['items']:\n  if r['metadata']['name'] == 'site':\n    r['data']['scheme'] = 'https'\n")
	s.Begin(Files{siteFile: point("site", "required"), kptfileName: testenv.Kptfile(edit)})
	s.Source("east", data{"url": "east"})
	s.CreateVariant("pv", injecting("east"))
	s.Ready("pv")
	assert.Equal(t, data{"url": "east", "scheme": "https"}, site(s))
	s.Still("pv")
}
