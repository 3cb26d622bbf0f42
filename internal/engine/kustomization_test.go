package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

const (
	kustomizationFile = "kustomization.yaml"
	generate          = "kustomizationPolicy: generate\n"
	ownKustomization  = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: {name: own, annotations: {config.kubernetes.io/local-config: \"true\"}}\n# what we ship\nresources:\n- app.yaml\n"
	templatedFile     = "templated/extra/configmap-extra.yaml"
	generatedFile     = "configmap_made.yaml"
)

var (
	addsExtra = template(configMap("extra", "a: b"))
	generates = pipeline(script("if not [i for i in items if i['metadata']['name'] == 'made']: items.append({'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'made'}})"))
	labelsAll = `{image: "set-labels:v0.1.5", configMap: {team: edge}}`
)

func (s *site) kustomization() (k types.Kustomization) {
	s.Helper()
	require.NoError(s, k.Unmarshal([]byte(s.files()[kustomizationFile])), s.files()[kustomizationFile])
	return k
}

func (s *site) lists(want ...string) {
	s.Helper()
	assert.Equal(s, want, s.kustomization().Resources, s.files()[kustomizationFile])
}

func (s *site) editedFiles() (names []string) {
	for _, edit := range s.edits() {
		names = append(names, edit.File)
	}
	return names
}

// withAndWithoutFunctions runs a test in both shells, on an upstream with no pipeline and on one whose function sees the kustomization.
func withAndWithoutFunctions(t *testing.T, test func(t *testing.T, inFolder bool, upstream krm.Files)) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		t.Run("no functions", func(t *testing.T) { test(t, inFolder, app("a: b")) })
		t.Run("functions", func(t *testing.T) { test(t, inFolder, with(app("a: b"), krm.KptfileName, kptfileWith(labelsAll))) })
	})
}

func TestAGeneratedKustomizationFollowsTheSpecAndLeavesWithThePolicy(t *testing.T) {
	withAndWithoutFunctions(t, func(t *testing.T, inFolder bool, upstream krm.Files) {
		s := newSite(t, inFolder, "", upstream)
		s.build()
		s.publish()
		without := content(t, s.files())
		for _, c := range []struct {
			spec string
			want []string
		}{
			{generate, []string{"app.yaml"}},
			{generate + addsExtra + generates, []string{"app.yaml", generatedFile, templatedFile}},
			{generate + generates, []string{"app.yaml", generatedFile}},
			{generate, []string{"app.yaml"}},
		} {
			assert.Empty(t, s.change(c.spec).Conflicts)
			s.publish()
			s.lists(c.want...)
			assert.Empty(t, s.edits())
			fresh := newSite(t, inFolder, c.spec, upstream)
			fresh.build()
			assert.Equal(t, fresh.files()[kustomizationFile], s.files()[kustomizationFile])
		}
		s.change("")
		assert.Equal(t, without, content(t, s.files()))
	})
}

func TestAGeneratedKustomizationFollowsTheSitesFiles(t *testing.T) {
	withAndWithoutFunctions(t, func(t *testing.T, inFolder bool, upstream krm.Files) {
		s := newSite(t, inFolder, generate, upstream, with(upstream, "new.yaml", configMap("new", "a: b")))
		s.build()
		s.publish()
		first := s.files()

		s.write(with(with(s.files(), "a-mine.yaml", configMap("mine", "a: b")), "app.yaml", ""))
		assert.Equal(t, engine.Update, s.build().Action)
		s.lists("a-mine.yaml")
		assert.Equal(t, []string{"a-mine.yaml", "app.yaml"}, s.editedFiles())
		s.publish()

		s.write(with(s.files(), "app.yaml", first["app.yaml"]))
		s.build()
		s.lists("a-mine.yaml", "app.yaml")
		assert.Empty(t, s.upgrade(2).Conflicts)
		s.lists("a-mine.yaml", "app.yaml", "new.yaml")

		s.edit("new.yaml", "annotations:\n", "annotations:\n    config.kubernetes.io/local-config: \"true\"\n")
		s.build()
		s.lists("a-mine.yaml", "app.yaml")
	})
}

func TestWhatThePolicyKeepsIsPutBackAndNamed(t *testing.T) {
	withAndWithoutFunctions(t, func(t *testing.T, inFolder bool, upstream krm.Files) {
		s := newSite(t, inFolder, generate+addsExtra, upstream)
		s.build()
		want := s.files()[kustomizationFile]
		s.edit(kustomizationFile, "- app.yaml\n", "- gone.yaml\n")
		assert.Equal(t, []string{"kustomization.yaml: took out gone.yaml", "kustomization.yaml: listed app.yaml"}, s.build().Notes)
		assert.Equal(t, want, s.files()[kustomizationFile])

		s.write(with(s.files(), kustomizationFile, ""))
		assert.Equal(t, []string{"put back what the spec sets: kustomization.yaml: generated"}, s.build().Notes)
		assert.Equal(t, want, s.files()[kustomizationFile])
	})
}

func TestASitesEditsOfTheKustomizationSurvive(t *testing.T) {
	withAndWithoutFunctions(t, func(t *testing.T, inFolder bool, upstream krm.Files) {
		s := newSite(t, inFolder, generate, upstream, with(upstream, "new.yaml", configMap("new", "a: b")))
		s.build()
		s.edit(kustomizationFile, "- app.yaml\n", "- app.yaml\n- ../shared\nnamePrefix: edge-\npatches:\n- path: patch.yaml\n")
		s.write(with(s.files(), "patch.yaml", configMap("app", "c: d")))
		s.build()
		s.publish()
		assert.Empty(t, s.upgrade(2).Conflicts)
		s.lists("../shared", "app.yaml", "new.yaml")
		assert.Equal(t, "edge-", s.kustomization().NamePrefix)
		s.publish()

		conflicts := s.change("").Conflicts
		require.Len(t, conflicts, 1, "the edits would leave with the file")
		files, err := engine.Settle(s.request(), map[string]engine.Side{conflicts[0]: engine.TakeLocal})
		require.NoError(t, err)
		s.write(files)
		assert.Empty(t, s.build().Conflicts)
		s.lists("../shared", "app.yaml", "new.yaml")
		assert.Equal(t, "edge-", s.kustomization().NamePrefix)
	})
}

func TestAPackagesOwnKustomizationListsWhatTheVariantAdds(t *testing.T) {
	withAndWithoutFunctions(t, func(t *testing.T, inFolder bool, upstream krm.Files) {
		upstream = with(with(upstream, kustomizationFile, ownKustomization), "optional.yaml", configMap("optional", "a: b"))
		next := with(with(upstream, kustomizationFile, ownKustomization+"- new.yaml\n"), "new.yaml", configMap("new", "a: b"))
		s := newSite(t, inFolder, addsExtra, upstream, next)
		s.build()
		s.lists("app.yaml", templatedFile)
		assert.Empty(t, s.edits())
		s.edit(kustomizationFile, "- app.yaml\n", "- ../shared\n- app.yaml\n")
		s.build()
		s.publish()

		assert.Empty(t, s.upgrade(2).Conflicts)
		s.lists("../shared", "app.yaml", "new.yaml", templatedFile)
		s.publish()
		assert.Empty(t, s.change(generate).Conflicts)
		s.lists("../shared", "app.yaml", "new.yaml")
		assert.Contains(t, s.files()[kustomizationFile], "left-out: optional.yaml")
		s.publish()
		assert.Empty(t, s.change("").Conflicts)
		assert.ElementsMatch(t, []string{"../shared", "app.yaml", "new.yaml"}, s.kustomization().Resources)
		assert.Contains(t, s.files()[kustomizationFile], "# what we ship\nresources:")
		assert.NotContains(t, s.files()[kustomizationFile], "listed-by")
	})
}

func TestTheDefaultPolicyMendsOnlyAKustomizationThatLacksATemplatedResource(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		s := newSite(t, inFolder, addsExtra+generates, with(app("a: b"), kustomizationFile, ownKustomization))
		s.build()
		s.publish()
		s.write(with(s.files(), "mine.yaml", configMap("mine", "a: b")))
		s.build()
		s.lists("app.yaml", templatedFile)

		s.edit(kustomizationFile, "- "+templatedFile+"\n", "")
		assert.Equal(t, engine.Update, s.build().Action)
		s.lists("app.yaml", templatedFile)
	})
}

func TestASiteKeepsTheKustomizationOfItsRegionComplete(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		region := newSite(t, inFolder, generate+addsExtra, app("a: b"))
		region.variant.Name = "region"
		region.build()
		s := newSite(t, inFolder, generates, content(t, region.files()))
		s.build()
		s.lists("app.yaml", generatedFile, templatedFile)
		assert.Empty(t, s.edits())
	})
}

func TestAFunctionMayNotEmptyTheKustomization(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		strips := `{image: 'starlark:v0.4.3', configMap: {source: "[r['metadata']['annotations'].pop('config.porch.kpt.dev/generated-by', '') for r in ctx.resource_list['items']]"}}`
		s := newSite(t, inFolder, generate+pipeline(strips), app("a: b"))
		_, err := s.step(s.request())
		require.ErrorIs(t, err, engine.ErrPipeline)
		assert.ErrorContains(t, err, "kustomization.yaml: a function removes it or its annotations")
	})
}

func TestWhatOnlyASecondRunGeneratesCausesNoEndlessWrites(t *testing.T) {
	t.Parallel()
	late := strings.Replace(generates, "if not [", "if r['metadata'].get('labels') and not [", 1)
	s := newSite(t, false, generate+strings.Replace(late, "]}\n", ", "+labelsAll+"]}\n", 1), app("a: b"))
	s.build()
	s.publish()
	require.Contains(t, s.files(), generatedFile)
	assert.Equal(t, engine.Stay, s.build().Action)
}

func TestAKustomizationNeedsNoRenderer(t *testing.T) {
	t.Parallel()
	s := newSite(t, true, generate+generates, app("a: b"))
	s.noRender = true
	s.build()
	s.lists("app.yaml")
	s.noRender = false
	s.build()
	s.lists("app.yaml", generatedFile)
}
