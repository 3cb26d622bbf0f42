package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/engine/upgrade"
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
	published := s.published.Files
	assert.Equal(t, engine.Revert, s.upgrade(1).Action)
	assert.Equal(t, published, s.current.Files)
}

func TestTakingAnUpgradeBackKeepsWhatPeopleDidToTheDraft(t *testing.T) {
	s := conflicted(t)
	s.store(with(s.current.Files, "mine.yaml", configMap("mine", "a: b")))
	result := s.upgrade(1)
	assert.Empty(t, result.Conflicts)
	assert.True(t, s.current.Draft)
	assert.Contains(t, s.current.Files["app.yaml"], "v: one\n  size: site\n")
	assert.Contains(t, s.current.Files, "mine.yaml")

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
				assert.Equal(t, want, [2]string{s.value("app.yaml", "data", "size"), s.current.Files["notes.txt"]})
				assert.Equal(t, touched, s.value("app.yaml", "data", "v") == "mine")
				assert.NotContains(t, s.current.Files[krm.KptfileName], "conflict")
			})
		}
	}
}

func TestAReviewedConflictIsNotRaisedAgain(t *testing.T) {
	s := conflicted(t)
	s.edit(krm.KptfileName, `status: "False"`, `status: "True"`)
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
	assert.Contains(t, s.current.Files["app.yaml"], "size: '007'")
}

func TestADraftsOwnSecretIsNeverOverwritten(t *testing.T) {
	secret := func(value string) krm.Files {
		return with(app("a: b"), "secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  key: "+value+"\n")
	}
	s := newSite(t, false, "", secret("one"), secret("two"))
	s.build()
	s.edit("secret.yaml", "key: one", "key: hunter2")
	s.wanted = 2
	_, err := engine.Build(s.request())
	require.ErrorIs(t, err, upgrade.ErrLocalChanges)
	assert.NotContains(t, err.Error(), "hunter2")
}
