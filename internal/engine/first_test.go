package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

func TestAFirstRevisionRunsThePipelineOnceOnTheVariantsInputs(t *testing.T) {
	demand := script("if 'zone' not in [i for i in items if i['metadata']['name'] == 'kptfile.kpt.dev'][0]['data']: fail('no zone')")
	s := newSite(t, true, "packageContext: {data: {zone: north}}", with(app("a: b"), krm.KptfileName, kptfileWith(demand, prefix)))
	assert.False(t, s.build().CloneSuffices)
	assert.Equal(t, 1, s.renders)
	assert.Equal(t, "acme-app", s.value("app.yaml", "metadata", "name"))
}

func TestTheContextComesDownWithItsCommentsButNotItsNamespace(t *testing.T) {
	context := configMap("kptfile.kpt.dev", "name: example", "namespace: theirs", "# Where the store is", "zone: north", "brand: 7 # a number")
	s := newSite(t, true, "", with(app("a: b"), "package-context.yaml", context))
	s.build()
	assert.Contains(t, s.files()["package-context.yaml"], "  package-path: site\n  # Where the store is\n  zone: north\n  brand: \"7\" # a number\n")
	assert.NotContains(t, s.files()["package-context.yaml"], "theirs")
}

func TestASubpackageKeepsOnlyAContextThatItReads(t *testing.T) {
	files := app("a: b")
	for _, name := range []string{"reads", "ignores"} {
		files[name+"/Kptfile"], files[name+"/package-context.yaml"] = kptfileHead, configMap("kptfile.kpt.dev", "name: "+name)
		files[name+"/map.yaml"] = configMap(name, "a: b")
	}
	files["reads/Kptfile"] = kptfileWith("{image: 'set-namespace:v0.4.1', configPath: package-context.yaml}")
	s := newSite(t, true, "", files)
	s.build()
	assert.Equal(t, "reads", s.value("reads/map.yaml", "metadata", "namespace"))
	assert.NotContains(t, s.files(), "ignores/package-context.yaml")
}

func TestTheVariantChangesWhatOnlyTheRenderMakes(t *testing.T) {
	makeNamespace := script("if not [i for i in items if i['kind'] == 'Namespace']: items.append({'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': 'made'}})")
	version := func(v string) krm.Files {
		return with(app("v: "+v, "size: small"), krm.KptfileName, kptfileWith(prefix, makeNamespace))
	}
	s := newSite(t, false, "namespaceLabels: [{labels: {team: red}}]", version("one"), version("two"))
	first := s.build()
	assert.Equal(t, 1, s.porch().writes)
	assert.False(t, first.CloneSuffices)
	assert.Equal(t, "acme-app", s.value("app.yaml", "metadata", "name"), "the pipeline ran once")
	assert.Equal(t, "red", s.value("namespace_made.yaml", "metadata", "labels", "team"))

	s.edit("app.yaml", "size: small", "size: mine")
	edits, err := engine.Edits(s.request())
	require.NoError(t, err)
	assert.Equal(t, []engine.Edit{{Kind: engine.Changed, File: "app.yaml", Resource: "ConfigMap base/app", Field: "data.size", Clean: "small", Local: "mine"}}, edits)
}
