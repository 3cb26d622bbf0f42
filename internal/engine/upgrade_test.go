package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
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
		assert.Equal(t, 1, s.renders)
		assert.Equal(t, "two", s.value("app.yaml", "data", "v"))
		assert.NotContains(t, s.current.Files, "old.yaml")
	})
}

func TestFastForwardNeedsNoDigestToAcceptAFunctionsOutput(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, pipeline(label, prefix)+"upgrade: {strategy: fast-forward}", app("v: one"), app("v: two"), app("v: three"))
		s.build()
		s.publish()
		s.current.Derivation = nil
		s.upgrade(2)
		assert.Equal(t, "acme-app", s.value("app.yaml", "metadata", "name"))

		s.publish()
		s.edit("app.yaml", "v: two", "v: mine")
		s.wanted = 3
		_, err := engine.Build(s.request())
		require.ErrorIs(t, err, upgrade.ErrLocalChanges)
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
				assert.Equal(t, 1, strings.Count(s.current.Files["pod_made.yaml"], "kind: Pod"))
			})
		}
	}
}

func TestAnEditThatTheRenderOverwritesIsReported(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, pipeline(setter), app("size: small"), app("size: small # kpt-set: ${size}"))
		s.build()
		s.edit("app.yaml", "size: small", "size: mine")
		s.publish()
		result := s.upgrade(2)
		assert.Equal(t, []string{"the pipeline overwrites an edit: app.yaml: ConfigMap base/app: data.size: it was mine, and is now large"}, result.Notes)
		assert.True(t, result.Overwrites)
	})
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

func TestWhatAVariantLeftForGoodIsNoEditAndStays(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		version := func(v string) krm.Files {
			files := with(app("v: "+v), "ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team\n  labels: {mesh: 'on', own: package}\n")
			return with(files, "package-context.yaml", configMap("kptfile.kpt.dev", "name: example", "debug: 'yes'"))
		}
		const fastForward = "upgrade: {strategy: fast-forward}\n"
		s := newSite(t, inFolder, fastForward+"packageContext: {data: {zone: north}, removeKeys: [debug]}\nnamespaceLabels: [{labels: {mesh: ''}}]", version("one"), version("two"))
		s.build()
		s.publish()
		s.setSpec(fastForward)
		s.upgrade(2)
		assert.Equal(t, "north", s.value("package-context.yaml", "data", "zone"))
		assert.NotContains(t, s.current.Files["package-context.yaml"], "debug")
		assert.NotContains(t, s.current.Files["ns.yaml"], "mesh")
	})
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

func TestABaseThatCannotBeRenderedIsMergedAsItIs(t *testing.T) {
	s := newSite(t, true, "", app("v: one", "size: small"), app("v: two", "size: small"))
	s.build()
	s.edit("app.yaml", "size: small", "size: mine")
	s.wanted = 2
	request := s.request()
	request.Renderer = nil
	result, err := engine.Build(request)
	require.NoError(t, err)
	assert.Contains(t, result.Files["app.yaml"], "v: two\n  size: mine\n")
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0], "the base cannot be rendered")
}

// laterRenderer gives each result only when it is asked for the second time.
type laterRenderer struct {
	*site
	done map[string]krm.Files
}

var errRendering = errors.New("still rendering")

func (r laterRenderer) Render(files krm.Files) (rendered krm.Files, err error) {
	key := krm.Digest(files)
	if r.done[key] != nil {
		return r.done[key], nil
	}
	r.done[key], err = r.site.Render(files)
	return nil, errors.Join(err, errRendering)
}

func TestARenderMayFinishInALaterPass(t *testing.T) {
	s := newSite(t, false, pipeline(label), with(app("v: one", "size: small"), "old.yaml", configMap("old", "a: b")), app("v: two", "size: small"))
	s.build()
	s.edit("app.yaml", "size: small", "size: mine")
	s.publish()
	s.wanted, s.renders = 2, 0
	atOnce, err := engine.Plan(s.request())
	require.NoError(t, err)
	require.Positive(t, s.renders)

	request := s.request()
	request.Renderer = laterRenderer{s, map[string]krm.Files{}}
	for range s.renders {
		_, err := engine.Plan(request)
		require.ErrorIs(t, err, errRendering)
	}
	later, err := engine.Plan(request)
	require.NoError(t, err)
	assert.Equal(t, atOnce.Files, later.Files)
}

func TestTwinsThatOnlyTheRenderMakesHoldThePackage(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		rename := script("if r['metadata']['name'] == 'example': r['metadata']['name'] = 'lyon'")
		s := newSite(t, inFolder, pipeline(rename), app("a: b"), with(app("a: b"), "theirs.yaml", configMap("example", "a: b")))
		s.build()
		s.store(with(s.current.Files, "mine.yaml", configMap("lyon", "a: c")))
		s.publish()
		conflicts := s.upgrade(2).Conflicts
		require.Len(t, conflicts, 1)
		assert.Contains(t, conflicts[0], "ConfigMap base/lyon: there are two")
	})
}
