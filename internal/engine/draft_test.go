package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// conflicted has published size: site, and a draft of version 2, which sets another size.
func conflicted(t *testing.T) *site {
	version := func(v, size, line string) krm.Files { return with(app("v: "+v, "size: "+size), "notes.txt", line+"\n") }
	s := newSite(t, false, pipeline(label), version("one", "small", "first"), version("two", "large", "second"))
	s.build()
	s.edit("app.yaml", "size: small", "size: site")
	s.edit("notes.txt", "first", "site")
	s.publish()
	require.Len(t, s.upgrade(2).Conflicts, 2)
	require.Equal(t, "large", s.value("app.yaml", "data", "size"))
	return s
}

func TestTakingAnUpgradeBackGivesThePublishedPackage(t *testing.T) {
	s := conflicted(t)
	published := s.porch().published()
	assert.Equal(t, engine.Revert, s.upgrade(1).Action)
	assert.Equal(t, published, s.files())
}

func TestTakingAnUpgradeBackKeepsWhatPeopleDidToTheDraft(t *testing.T) {
	s := conflicted(t)
	s.write(with(s.files(), "mine.yaml", configMap("mine", "a: b")))
	result := s.upgrade(1)
	assert.Empty(t, result.Conflicts)
	assert.NotNil(t, s.porch().survey().Open)
	assert.Contains(t, s.files()["app.yaml"], "v: one\n  size: site\n")
	assert.Contains(t, s.files(), "mine.yaml")

	s.setSpec(pipeline(label) + "packageContext: {data: {zone: north}}")
	s.build()
	s.setSpec(pipeline(label))
	assert.Contains(t, s.build().Files, "mine.yaml", "the draft is still a person's after we have written it")
}

func TestTakingAChangeOfTheSpecBackClosesTheDraft(t *testing.T) {
	for reason, change := range map[string]string{"a function": pipeline(label), "a context key": "packageContext: {data: {zone: north}}"} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t, false, "", app("a: b"))
			s.build()
			s.publish()
			s.setSpec(change)
			require.Equal(t, engine.Update, s.build().Action)
			s.setSpec("")
			assert.Equal(t, engine.Revert, s.build().Action)
		})
	}
}

func TestOnConflictSettlesOpenConflicts(t *testing.T) {
	for policy, want := range map[string][2]string{"local": {"site", "site\n"}, "upstream": {"large", "second\n"}} {
		for _, touched := range []bool{false, true} {
			t.Run(policy, func(t *testing.T) {
				s := conflicted(t)
				if touched {
					s.edit("app.yaml", "v: two", "v: mine")
				}
				s.setSpec(pipeline(label) + "upgrade: {onConflict: " + policy + "}")
				assert.Empty(t, s.build().Conflicts)
				assert.Equal(t, want, [2]string{s.value("app.yaml", "data", "size"), s.files()["notes.txt"]})
				assert.Equal(t, touched, s.value("app.yaml", "data", "v") == "mine")
				assert.NotContains(t, s.files()[krm.KptfileName], "conflict")
			})
		}
	}
}

func TestAReviewedConflictIsNotRaisedAgain(t *testing.T) {
	s := conflicted(t)
	s.review()
	s.edit("app.yaml", "size: large", "size: agreed")
	s.setSpec(pipeline(label) + "packageContext: {data: {zone: north}}")
	assert.Empty(t, s.build().Conflicts)
	assert.Equal(t, "agreed", s.value("app.yaml", "data", "size"))
}

func TestADraftsOwnValueComesBackFromItsRecord(t *testing.T) {
	s := newSite(t, false, "", app("size: small"), app("size: large"))
	s.build()
	s.edit("app.yaml", "size: small", "size: '007'")
	require.Len(t, s.upgrade(2).Conflicts, 1)
	s.setSpec("upgrade: {onConflict: local}")
	assert.Empty(t, s.build().Conflicts)
	assert.Contains(t, s.files()["app.yaml"], "size: '007'")
}

func TestADraftsOwnSecretIsNeverOverwritten(t *testing.T) {
	secret := func(value string) krm.Files {
		return with(app("a: b"), "secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  key: "+value+"\n")
	}
	s := newSite(t, false, "", secret("one"), secret("two"))
	s.build()
	s.edit("secret.yaml", "key: one", "key: hunter2")
	s.wanted = 2
	_, err := engine.Plan(s.request())
	require.ErrorIs(t, err, engine.ErrLocalChanges)
	assert.NotContains(t, err.Error(), "hunter2")
}

// Each case starts from an open conflict over size, between upstream's large and the site's own value.
func TestConflictsAreWorkedOutFromTheLatestValues(t *testing.T) {
	version := func(v, size string) krm.Files { return app("v: "+v, "size: "+size) }
	for reason, c := range map[string]struct {
		edit, to string
		then     func(*site) *engine.Step
		v, size  string
		conflict string
	}{
		"another edit outlasts taking the upgrade back": {"v: two", "v: mine", func(s *site) *engine.Step { return s.upgrade(1) }, "mine", "site", ""},
		"so does a newer value of the same field":       {"size: large", "size: newer", func(s *site) *engine.Step { return s.upgrade(1) }, "one", "newer", ""},
		"onConflict: local keeps the newer value":       {"size: large", "size: newer", func(s *site) *engine.Step { return s.change("upgrade: {onConflict: local}") }, "two", "newer", ""},
		"the next upgrade has one conflict for it":      {"size: large", "size: newer", func(s *site) *engine.Step { return s.upgrade(3) }, "three", "huge", "upstream has huge, local had newer"},
		"which onConflict: local then settles": {"size: large", "size: newer", func(s *site) *engine.Step {
			s.upgrade(3)
			return s.change("upgrade: {onConflict: local}")
		}, "three", "newer", ""},
		"the local value, put back, ends it": {"size: large", "size: site", (*site).build, "two", "site", ""},
		"an accepted value is no edit any more": {"v: two", "v: two", func(s *site) *engine.Step {
			s.review()
			return s.upgrade(3)
		}, "three", "huge", ""},
	} {
		t.Run(reason, func(t *testing.T) {
			inBothShells(t, func(t *testing.T, inFolder bool) {
				s := newSite(t, inFolder, "", version("one", "small"), version("two", "large"), version("three", "huge"))
				s.build()
				s.edit("app.yaml", "size: small", "size: site")
				s.publish()
				require.Len(t, s.upgrade(2).Conflicts, 1)
				s.edit("app.yaml", c.edit, c.to)
				s.build()

				conflicts := c.then(s).Conflicts

				assert.Equal(t, []string{c.v, c.size}, []string{s.value("app.yaml", "data", "v"), s.value("app.yaml", "data", "size")})
				if c.conflict == "" {
					assert.Empty(t, conflicts)
				} else if assert.Len(t, conflicts, 1) {
					assert.Contains(t, conflicts[0], c.conflict)
				}
			})
		})
	}
}

func TestAFirstDraftsValueComesBackWithItsUpstream(t *testing.T) {
	s := newSite(t, false, "", app("size: small"), app("size: large"))
	s.build()
	s.edit("app.yaml", "size: small", "size: site")
	require.Len(t, s.upgrade(2).Conflicts, 1)
	assert.Empty(t, s.upgrade(1).Conflicts)
	assert.Equal(t, "site", s.value("app.yaml", "data", "size"))
}
