package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func TestAPatchAppendsOnceThroughEditsChangesAndUpgrades(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		version := func(v string) krm.Files {
			return with(with(app("v: "+v, "size: small"), "list.yaml", "apiVersion: example.com/v1\nkind: Args\nmetadata:\n  name: args\nargs:\n- first\n"), krm.KptfileName, kptfileWith(prefix))
		}
		spec := func(arg string) string {
			return `patches: [{target: {name: args}, patch: "[{op: add, path: /args/-, value: ` + arg + `}]"}]`
		}
		s := newSite(t, inFolder, spec("north"), version("one"), version("two"))
		assert.False(t, s.build().CloneSuffices)
		assert.Empty(t, s.edits())
		s.publish()
		s.edit("app.yaml", "size: small", "size: mine")
		assert.Empty(t, s.change(spec("south")).Conflicts)
		assert.Empty(t, s.upgrade(2).Conflicts)
		assert.Contains(t, s.files()["list.yaml"], "- first\n- south\n")
		assert.Equal(t, 1, strings.Count(s.files()["list.yaml"], "south"))
		assert.Equal(t, "mine", s.value("app.yaml", "data", "size"))

		s.change("")
		assert.NotContains(t, s.files()["list.yaml"], "south")
	})
}

func TestAStepNamesWhatAPatchMasksAndWhatThePipelineOverwrites(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		version := func(size string) krm.Files {
			return with(app("size: "+size, "mode: a"), krm.KptfileName, kptfileWith(script("r['data']['mode'] = 'forced'")))
		}
		s := newSite(t, inFolder, `patches: [{target: {name: app}, patch: "data: {size: big, mode: b}"}]`, version("small"), version("tiny"))
		assert.Contains(t, s.build().Notes, "the pipeline overwrites what a patch or image sets: app.yaml: ConfigMap base/app: data.mode")
		s.publish()
		assert.Contains(t, s.upgrade(2).Notes, "a patch or image masks upstream at app.yaml: ConfigMap base/app: data.size: upstream changed it to tiny")
		assert.Equal(t, "big", s.value("app.yaml", "data", "size"))
	})
}

func TestTheRecordHoldsNoValueThatAPatchGivesASecret(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		spec := func(value string) string {
			return `patches: [{target: {name: s}, patch: "stringData: {a: ` + value + `}"}, {target: {kind: Secret}, patch: "[{op: add, path: /stringData/b, value: ` + value + `2}]"}]`
		}
		s := newSite(t, inFolder, spec("hunter"), with(app("size: small"), "s.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"))
		s.build()
		parsed, err := kptfile.Of(s.files())
		require.NoError(t, err)
		// With no files and no spec, no value can be filled in.
		stored, err := record.Read(krm.Files{}, parsed, func() mutate.Applied { return mutate.Applied{} })
		require.NoError(t, err)
		text, err := json.Marshal(stored.Applied)
		require.NoError(t, err)
		assert.Contains(t, string(text), "stringData")
		assert.NotContains(t, string(text), "hunter")

		s.publish()
		s.edit("app.yaml", "size: small", "size: mine")
		assert.Empty(t, s.change(spec("rotated")).Conflicts)
		assert.Equal(t, "rotated2", s.value("s.yaml", "stringData", "b"))
		assert.Len(t, s.edits(), 1)
	})
}

func TestAPatchThatThePipelineOverwritesIsNamedUntilItLeaves(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		upstream := with(app("mode: a", "host: a", "size: a"), krm.KptfileName, kptfileWith(script("r['data']['mode'] = 'forced'\nr['data']['host'] += '.local'")))
		spec := func(data string) string { return `patches: [{target: {name: app}, patch: "data: {` + data + `}"}]` }
		s := newSite(t, inFolder, spec("mode: b, host: b, size: b"), upstream)
		overwritten := []string{"the pipeline overwrites what a patch or image sets: app.yaml: ConfigMap base/app: data.mode"}
		first := s.build()
		assert.Equal(t, overwritten, first.OverwrittenNotes())
		assert.Contains(t, first.Notes, "the pipeline changes what a patch or image sets: app.yaml: ConfigMap base/app: data.host")

		s.renders = 0
		assert.Equal(t, overwritten, s.build().Notes)
		assert.Zero(t, s.renders)
		assert.Equal(t, overwritten, s.change(spec("mode: null")).OverwrittenNotes(), "what a patch removes may come back")
		assert.Empty(t, s.change(spec("size: b")).Notes)
	})
}

func TestAnItemThatUpstreamRemovesAndAPatchNamesIsMasked(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers:\n  - {name: web, image: web}\n"
	s := newSite(t, true, `patches: [{target: {name: p}, patch: "spec: {containers: [{name: web}, {name: old, workingDir: /site}]}"}]`,
		with(app("a: b"), "pod.yaml", pod+"  - {name: old, image: old}\n"), with(app("a: b"), "pod.yaml", pod))
	s.build()
	assert.Equal(t, []string{"a patch or image masks upstream at pod.yaml: Pod p: spec.containers[name=old]: upstream removed it"}, s.upgrade(2).Notes)
}

func TestPatchesWhenTheBaseIsGone(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		const list = "apiVersion: example.com/v1\nkind: Args\nmetadata:\n  name: args\nargs:\n- first\n"
		spec := func(arg, zone string) string {
			return `patches: [{target: {name: args}, patch: "[{op: add, path: /args/-, value: ` + arg + `}]"}]` + "\npackageContext: {data: {zone: " + zone + "}}\n"
		}
		s := newSite(t, inFolder, spec("north", "a"), with(app("size: small"), "list.yaml", list), with(app("size: tiny"), "list.yaml", list))
		s.build()
		s.publish()
		s.edit("app.yaml", "size: small", "size: mine")
		s.lost = true

		assert.Empty(t, s.change(spec("north", "b")).Conflicts, "the rest of the spec may change")
		assert.Equal(t, "b", s.value("package-context.yaml", "data", "zone"))
		assert.Equal(t, 1, strings.Count(s.files()["list.yaml"], "north"))
		assert.Equal(t, "mine", s.value("app.yaml", "data", "size"))

		before := s.files()
		for _, other := range []string{spec("south", "b"), "packageContext: {data: {zone: b}}"} {
			s.setSpec(other)
			_, err := s.step(s.request())
			require.ErrorContains(t, err, "cannot change without the upstream revision")
			assert.Equal(t, before, s.files())
		}

		s.setSpec(spec("south", "b") + "upgrade: {strategy: force-delete-replace}")
		s.upgrade(2)
		assert.Contains(t, s.files()["list.yaml"], "- first\n- south\n")
		assert.NotContains(t, s.files()["list.yaml"], "north")
	})
}
