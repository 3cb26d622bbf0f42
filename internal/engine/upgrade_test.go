package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

var (
	label  = script("r['metadata']['labels'] = dict(r['metadata'].get('labels', {}), team='red')")
	prefix = script("r['metadata']['name'] = 'acme-' + r['metadata']['name']")
	setter = "{image: 'apply-setters:v0.2.0', configMap: {size: large}}"
)

func generator(condition, version string) string {
	return script("if r['metadata']['name'] == 'app' and r['kind'] == 'ConfigMap' and " + condition + ":\n" +
		"  items.append({'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': 'made'}, 'spec': {'hostname': '" + version + "', 'subdomain': 'one'}})")
}

func TestAnUneditedPackageNeedsOneRenderAndNoBase(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, pipeline(label)+"upgrade: {strategy: fast-forward}", with(app("v: one"), "old.yaml", configMap("old", "a: b")), app("v: two"))
		s.build()
		s.publish()
		s.versions[0], s.renders = nil, 0
		s.upgrade(2)
		assert.Equal(t, map[bool]int{true: 1, false: 0}[inFolder], s.renders, "Porch renders the write")
		assert.Equal(t, "two", s.value("app.yaml", "data", "v"))
		assert.NotContains(t, s.files(), "old.yaml")
	})
}

func TestFastForwardNeedsNoDigestToAcceptAFunctionsOutput(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, pipeline(label, prefix)+"upgrade: {strategy: fast-forward}", app("v: one"), app("v: two"), app("v: three"))
		s.build()
		s.publish()
		s.variant.Status.Seen = nil
		s.upgrade(2)
		assert.Equal(t, "acme-app", s.value("app.yaml", "metadata", "name"))

		s.publish()
		s.edit("app.yaml", "v: two", "v: mine")
		s.wanted = 3
		_, err := engine.Build(s.request())
		require.ErrorIs(t, err, engine.ErrLocalChanges)
		assert.ErrorContains(t, err, "data.v")
	})
}

func TestAValuePinnedByRemovingItsSetterStays(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		const marked = "size: small # kpt-set: ${size}"
		s := newSite(t, inFolder, pipeline(setter), app(marked, "v: one"), app(marked, "v: two"))
		s.build()
		s.edit("app.yaml", " # kpt-set: ${size}", "")
		s.publish()
		s.setSpec(pipeline(strings.Replace(setter, "large", "huge", 1)))
		assert.Empty(t, s.upgrade(2).Notes)
		assert.Equal(t, "large", s.value("app.yaml", "data", "size"))
		assert.Equal(t, "two", s.value("app.yaml", "data", "v"))
	})
}

func TestAnEditOfAGeneratedResourceMergesWithItsNewVersion(t *testing.T) {
	for reason, c := range map[string]struct {
		condition string
		shells    []bool
	}{
		"made only if it is missing":          {"not [i for i in items if i['kind'] == 'Pod']", []bool{true, false}},
		"made on every run, so only a folder": {"True", []bool{true}},
	} {
		for _, inFolder := range c.shells {
			t.Run(reason, func(t *testing.T) {
				version := func(v string) krm.Files {
					return with(app("a: b"), krm.KptfileName, kptfileWith(generator(c.condition, v)))
				}
				s := newSite(t, inFolder, "", version("old"), version("new"))
				s.build()
				s.edit("pod_made.yaml", "subdomain: one", "subdomain: mine")
				s.build()
				s.publish()
				assert.Empty(t, s.upgrade(2).Notes)
				assert.Equal(t, "new", s.value("pod_made.yaml", "spec", "hostname"))
				assert.Equal(t, "mine", s.value("pod_made.yaml", "spec", "subdomain"))
				assert.Equal(t, 1, strings.Count(s.files()["pod_made.yaml"], "kind: Pod"))
			})
		}
	}
}

func TestAFolderKeepsAValueThatEveryRunWouldChange(t *testing.T) {
	s := newSite(t, true, pipeline(prefix), app("v: one"), app("v: two"))
	s.build()
	s.edit("app.yaml", "name: acme-app", "name: acme-mine")
	s.build()
	s.upgrade(2)
	assert.Equal(t, "acme-mine", s.value("app.yaml", "metadata", "name"))
	assert.Equal(t, "two", s.value("app.yaml", "data", "v"))
}

type objects map[string]string

func (o objects) Get(ref v1alpha1.ObjectReference) (*yaml.RNode, error) {
	if o[ref.Name] == "" {
		return nil, nil
	}
	return yaml.Parse(o[ref.Name])
}

func TestInjectedDataOutlastsItsSource(t *testing.T) {
	point := strings.Replace(configMap("site", "url: default"), "data:\n  url", "  annotations: {kpt.dev/config-injection: optional}\ndata:\n  url", 1)
	s := newSite(t, false, "injectors: [{name: east}]", with(app("v: one"), "site.yaml", point), with(app("v: two"), "site.yaml", point))
	s.sources = objects{"east": configMap("east", "url: east")}
	s.build()
	s.publish()
	s.sources = objects{}
	s.upgrade(2)
	assert.Equal(t, "east", s.value("site.yaml", "data", "url"))
}

func TestTwinsThatOnlyTheRenderMakesHoldThePackage(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		pod := func(more string) krm.Files {
			return with(app("a: b"), "pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: web\n"+more)
		}
		rename := script("for c in r.get('spec', {}).get('containers', []):\n  if c['name'] == 'example': c['name'] = 'lyon'")
		s := newSite(t, inFolder, pipeline(rename), pod(""), pod("  - name: example\n    image: theirs\n"))
		s.build()
		s.edit("pod.yaml", "  - name: web\n", "  - name: web\n  - name: lyon\n    image: mine\n")
		s.publish()
		conflicts := s.upgrade(2).Conflicts
		require.Len(t, conflicts, 1)
		assert.Contains(t, conflicts[0], "containers[name=lyon]: there are two")
	})
}

func TestWhatBothAddUnderOneRenderedNameIsOneResource(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		rename := script("if r['metadata']['name'] == 'example': r['metadata']['name'] = 'lyon'")
		s := newSite(t, inFolder, pipeline(rename), app("a: b"), with(app("a: b"), "theirs.yaml", configMap("example", "a: b")))
		s.build()
		s.write(with(s.files(), "mine.yaml", configMap("lyon", "a: c")))
		s.publish()
		conflicts := s.upgrade(2).Conflicts
		require.Len(t, conflicts, 1)
		assert.Contains(t, conflicts[0], "data.a: upstream has b, local had c")
		assert.Equal(t, 1, strings.Count(s.files()["mine.yaml"]+s.files()["theirs.yaml"], "name: lyon"))
	})
}
