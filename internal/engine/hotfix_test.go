package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// upgrading has published version 1, and has a draft of version 2.
func upgrading(t *testing.T) *site {
	s := newSite(t, false, pipeline(label), app("v: one", "size: small"), app("v: two", "size: small"))
	s.build()
	s.publish()
	s.upgrade(2)
	return s
}

func TestAHotfixIsMergedIntoTheOpenDraft(t *testing.T) {
	for how, fix := range map[string]func(*porchStore, krm.Files){
		"published": func(p *porchStore, files krm.Files) { p.hotfix(files) },
		"pushed":    func(p *porchStore, files krm.Files) { p.moveHead("pushed", files) },
	} {
		t.Run(how, func(t *testing.T) {
			s := upgrading(t)
			s.write(with(s.files(), "mine.yaml", configMap("mine", "a: b")))
			fix(s.porch(), replaced(t, s.porch().published(), "app.yaml", "size: small", "size: hot"))
			step := s.build()
			assert.Empty(t, step.Conflicts)
			assert.Equal(t, how == "pushed", step.HasHotfix)
			assert.Contains(t, s.files()["app.yaml"], "v: two\n  size: hot\n")
			assert.Contains(t, s.files(), "mine.yaml")

			s.upgrade(1)
			assert.Contains(t, s.files()["app.yaml"], "v: one\n  size: hot\n")
		})
		t.Run(how+", and wins a conflict whatever the policy", func(t *testing.T) {
			s := upgrading(t)
			fix(s.porch(), replaced(t, s.porch().published(), "app.yaml", "v: one", "v: hot"))
			conflicts := s.change(pipeline(label) + "upgrade: {onConflict: upstream}").Conflicts
			require.Len(t, conflicts, 1)
			assert.Contains(t, conflicts[0], "published has hot, draft had two")
			assert.Equal(t, "hot", s.value("app.yaml", "data", "v"))
		})
	}
}

func TestAPushGetsADraftOfItsOwn(t *testing.T) {
	s := newSite(t, false, pipeline(prefix), app("size: small"))
	s.build()
	s.publish()
	s.porch().moveHead("pushed", replaced(t, s.files(), "app.yaml", "size: small", "size: hot"))
	s.porch().writes = 0
	assert.Equal(t, engine.Update, s.build().Action)
	assert.Equal(t, 1, s.porch().writes)
	assert.Equal(t, []string{"acme-app", "hot"}, []string{s.value("app.yaml", "metadata", "name"), s.value("app.yaml", "data", "size")})
}

func TestAHotfixThatWasPublishedOverComesBack(t *testing.T) {
	s := upgrading(t)
	s.porch().hotfix(replaced(t, s.porch().published(), "app.yaml", "size: small", "size: hot"))
	s.publish()
	require.Equal(t, "small", s.value("app.yaml", "data", "size"))
	assert.True(t, s.build().HasHotfix)
	assert.Contains(t, s.files()["app.yaml"], "v: two\n  size: hot\n")
}

func TestADraftThatCannotTakeAPushInSaysSo(t *testing.T) {
	s := upgrading(t)
	s.porch().moveHead("pushed", with(s.porch().published(), "app.yaml", configMap("app", "a: [b")))
	_, err := engine.Plan(s.request())
	require.ErrorIs(t, err, engine.ErrHotfix)
	assert.ErrorContains(t, err, "app.yaml")
}

func TestAResourceThatAHotfixAddedGoesThroughTheDraftsPipeline(t *testing.T) {
	s := newSite(t, false, "", app("size: small"))
	s.build()
	s.publish()
	s.change(pipeline(prefix))
	s.porch().moveHead("pushed", with(s.porch().published(), "fix.yaml", configMap("fix", "a: b")))
	assert.Empty(t, s.build().Conflicts)
	assert.Equal(t, "acme-fix", s.value("fix.yaml", "metadata", "name"))
}

func TestARevisionOnAnotherUpstreamLeavesTheDraftOnItsOwn(t *testing.T) {
	upgradedTo := func(version int) *site {
		s := newSite(t, false, pipeline(label), app("v: one", "size: small"), app("v: two", "size: small"), app("v: three", "size: small"))
		s.build()
		s.publish()
		s.upgrade(version)
		return s
	}
	s := upgradedTo(3)
	s.porch().hotfix(replaced(t, upgradedTo(2).files(), "app.yaml", "size: small", "size: hot"))
	assert.Empty(t, s.build().Conflicts)
	assert.Contains(t, s.files()["app.yaml"], "v: three\n  size: hot\n")
}
