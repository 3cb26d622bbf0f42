package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/mutate"
)

func TestAHandEditChangesNoBookkeeping(t *testing.T) {
	s := newSite(t, true, pipeline(label), app("v: one", "size: small"), app("v: two", "size: small"))
	s.build()
	s.edit("app.yaml", "size: small", "size: mine")
	edited := s.files()
	assert.Equal(t, engine.Stay, s.build().Action)
	assert.Equal(t, edited, s.files())

	s.upgrade(2)
	s.upgrade(1)
	assert.Equal(t, edited, s.files(), "the way back gives the same bytes")
}

func TestASecondEditOfAFunctionsConfigIsOneEdit(t *testing.T) {
	upstream := with(app("size: small # kpt-set: ${size}"), krm.KptfileName, kptfileWith("{image: 'apply-setters:v0.2.0', configPath: setters.yaml}"))
	s := newSite(t, true, "", with(upstream, "setters.yaml", configMap("setters", "size: s0")))
	s.build()
	kptfile := s.files()[krm.KptfileName]
	for i := range 3 {
		s.edit("setters.yaml", fmt.Sprint("size: s", i), fmt.Sprint("size: s", i+1))
		assert.Empty(t, s.build().Conflicts)
		assert.Equal(t, fmt.Sprint("s", i+1), s.value("app.yaml", "data", "size"))
	}
	assert.Len(t, s.edits(), 1)
	assert.Equal(t, kptfile, s.files()[krm.KptfileName])
}

// One branch of git changes the spec and the other upgrades. The files have both changes, and the Kptfile is one side's.
func TestEitherSideOfAConflictedKptfileBuildsTheRightPackage(t *testing.T) {
	branch := func(spec string, version int) *site {
		s := newSite(t, true, pipeline(label), app("v: one", "size: small"), app("v: two", "size: small"))
		s.build()
		s.edit("app.yaml", "size: small", "size: mine")
		s.setSpec(spec)
		s.upgrade(version)
		return s
	}
	changed := pipeline(prefix) + "packageContext: {data: {zone: north}}"
	want := branch(changed, 2).files()
	for _, side := range []*site{branch(changed, 1), branch(pipeline(label), 2)} {
		s := branch(changed, 2)
		s.write(with(want, krm.KptfileName, side.files()[krm.KptfileName]))
		assert.Empty(t, s.build().Conflicts)
		assert.Equal(t, want, s.files())
	}
}

func TestTheRecordHoldsNoSecret(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		const file = "templated/extra/secret-key.yaml"
		spec := func(more string) string {
			return template("apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {password: hunter2, user: "+more+"}") +
				pipeline(script("if r['kind'] == 'Secret' and not r['stringData']['password'].startswith('sealed'): r['stringData']['password'] = 'sealed%d' % len(r['stringData']['password'])"))
		}
		s := newSite(t, inFolder, spec("ann"), app("size: small"))
		s.build()
		s.edit("app.yaml", "size: small", "size: mine")
		s.publish()
		assert.Empty(t, s.change(spec("bob")).Conflicts)
		assert.Equal(t, []string{"sealed7", "bob"}, []string{s.value(file, "stringData", "password"), s.value(file, "stringData", "user")})

		parsed, err := kptfile.Of(s.files())
		require.NoError(t, err)
		stored, err := record.Read(s.files(), parsed, func() mutate.Applied { return mutate.Applied{} })
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprint(stored.Applied.Resources, stored.Sources, s.files()), "hunter2")
	})
}

func TestALargeRecordLeavesTheKptfile(t *testing.T) {
	inBothShells(t, func(t *testing.T, inFolder bool) {
		large := func(v string) string {
			return template(configMap("extra", "text: "+strings.Repeat("x", 20<<10), "v: "+v, "quota: low"))
		}
		s := newSite(t, inFolder, large("one"), app("a: b"))
		s.build()
		assert.Less(t, len(s.files()[krm.KptfileName]), 2<<10)
		s.edit("templated/extra/configmap-extra.yaml", "low", "high")
		assert.Empty(t, s.change(large("two")).Conflicts)
		assert.Contains(t, s.files()["templated/extra/configmap-extra.yaml"], "v: two\n  quota: high\n")
		s.change("upgrade: {onConflict: upstream}")
		assert.False(t, record.HasFiles(s.files()))
	})
}

func TestADamagedRecordIsRefused(t *testing.T) {
	s := newSite(t, true, "", app("a: b"))
	s.build()
	s.edit(krm.KptfileName, `{"variant"`, `["variant"`)
	_, err := engine.Build(engine.Request{Variant: s.variant, Current: &engine.Package{Files: s.files()}})
	assert.ErrorContains(t, err, "Kptfile: the annotation "+v1alpha1.RecordAnnotation+" is damaged")
}

func TestAnUpstreamsBookkeepingNeverComesDown(t *testing.T) {
	region := conflicted(t)
	s := newSite(t, false, "", region.files())
	step := s.build()
	assert.False(t, step.CloneSuffices)
	assert.Empty(t, step.Conflicts)
	assert.NotContains(t, s.files()[krm.KptfileName], "merge-conflict")
}

func TestTheRecordOfConflictsIsBounded(t *testing.T) {
	many := func(value string) krm.Files {
		var entries []string
		for i := range 600 {
			entries = append(entries, fmt.Sprintf("key%d: %s%s", i, strings.Repeat("x", 300), value))
		}
		return app(entries...)
	}
	s := newSite(t, true, "", many("base"), many("theirs"))
	s.build()
	s.write(with(s.files(), "app.yaml", strings.ReplaceAll(s.files()["app.yaml"], "xbase", "xmine")))
	s.wanted = 2
	step, err := s.step(s.request())
	require.NoError(t, err)
	require.Len(t, step.Conflicts, 600)
	assert.Regexp(t, `upstream has …x+theirs, local had …x+mine$`, step.Conflicts[0])

	parsed, err := kptfile.Of(s.files())
	require.NoError(t, err)
	assert.Less(t, len(parsed.Conditions[0].Message), 4096)
	assert.Contains(t, parsed.Conditions[0].Message, "and 590 more")
	assert.Less(t, len(parsed.Annotations[v1alpha1.ConflictsAnnotation]), 130<<10)
	again, err := s.step(s.request())
	require.NoError(t, err)
	assert.Equal(t, engine.Stay, again.Action)
	assert.NotEmpty(t, again.Conflicts)
}

func TestAConflictEndsOnlyWhereItsLocalValueIsFound(t *testing.T) {
	thing := func(items string) krm.Files {
		return with(app("a: b"), "t.yaml", "apiVersion: v1\nkind: Thing\nmetadata:\n  name: t\nitems: ["+items+"]\n")
	}
	s := newSite(t, true, "", thing("{name: a, k: s}"), thing("{name: a, k: m}"))
	s.build()
	s.edit("t.yaml", ", k: s", "")
	require.Len(t, s.upgrade(2).Conflicts, 1)
	files := s.files()
	for reason, c := range map[string]struct {
		files krm.Files
		open  int
	}{
		"the field is deleted again":   {replaced(t, files, "t.yaml", ", k: m", ""), 0},
		"a null is not a deletion":     {replaced(t, files, "t.yaml", "k: m", "k: null"), 1},
		"its item has been renamed":    {replaced(t, files, "t.yaml", "name: a", "name: b"), 1},
		"its item is there twice":      {replaced(t, files, "t.yaml", "[", "[{name: a}, "), 1},
		"its file has gone":            {with(files, "t.yaml", ""), 1},
		"the record has been mistyped": {replaced(t, replaced(t, files, "t.yaml", ", k: m", ""), krm.KptfileName, "[{", "[[{"), 1},
	} {
		open, err := record.OpenConflicts(c.files)
		require.NoError(t, err)
		assert.Len(t, record.Unsettled(c.files, open), c.open, reason)
	}
}
