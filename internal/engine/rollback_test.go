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
	"github.com/pkgvar/pkgvar/pkg/krm"
)

// rollBack publishes a copy of the first revision, as pkgvar rollback does.
func rollBack(s *site) {
	p := s.porch()
	const first = "edge.site.packagevariant-1"
	copied := p.hotfix(p.contents[first])
	copied.Annotations = map[string]string{v1alpha1.RollbackAnnotation: first + "/" + s.variant.Spec.Digest()}
}

func TestARollbackHoldsUntilTheSpecChanges(t *testing.T) {
	s := newSite(t, false, "", app("a: b"))
	s.build()
	s.publish()
	s.change(pipeline(label))
	s.publish()
	rollBack(s)

	held := s.build()
	assert.True(t, held.RolledBack)
	assert.Equal(t, engine.Stay, held.Action)

	assert.False(t, s.change(pipeline(prefix)).RolledBack)
	assert.Equal(t, "acme-app", s.value("app.yaml", "metadata", "name"))
	assert.Empty(t, s.edits(), "what was taken back is no edit")
}

func TestARollbackEndsOurDraftAndGatesAPersons(t *testing.T) {
	for _, worked := range []bool{false, true} {
		s := upgrading(t)
		if worked {
			s.edit("app.yaml", "size: small", "size: mine")
		}
		rollBack(s)
		step := s.build()
		assert.True(t, step.RolledBack)
		assert.Equal(t, worked, s.porch().survey().Open != nil)
		assert.Equal(t, worked, strings.Contains(s.files()[krm.KptfileName], v1alpha1.PendingGate))
		assert.Equal(t, worked, strings.Contains(s.files()["app.yaml"], "mine"))
	}
}

func TestACopyMustBeExact(t *testing.T) {
	marked, err := record.Marked(app("a: b"), map[string]string{v1alpha1.MarkerAnnotation: "uid/name"})
	require.NoError(t, err)
	require.NoError(t, engine.CheckExactCopy(app("a: b"), marked))
	assert.ErrorContains(t, engine.CheckExactCopy(app("a: b"), app("a: c")), "changes app.yaml")
}

func TestARollbackPublishesNoTokenOfAnOldLock(t *testing.T) {
	withToken := func(files krm.Files) krm.Files {
		return with(files, krm.KptfileName, strings.ReplaceAll(files[krm.KptfileName], "bp.git", "https://ci:TOKEN@example.com/bp.git"))
	}
	for _, upstreamIsGone := range []bool{false, true} {
		s := newSite(t, false, "", app("v: one"), app("v: two"))
		s.build()
		s.publish()
		good := s.files()
		s.upgrade(2)
		s.publish()
		edit := engine.PublishedEdit{Before: s.files(), After: with(withToken(s.files()), "mine.yaml", configMap("mine", "a: b"))}
		s.porch().hotfix(edit.After)
		if upstreamIsGone {
			s.versions[0] = nil
		}
		way, err := engine.RollBack(s.request(), engine.Past{
			Good: &engine.Package{Files: withToken(good)}, Edits: func() ([]engine.PublishedEdit, error) { return []engine.PublishedEdit{edit}, nil },
		})
		require.NoError(t, err)
		assert.Equal(t, upstreamIsGone, way.Rendered)
		assert.Contains(t, way.Files["app.yaml"], "v: one")
		assert.Contains(t, way.Files, "mine.yaml")
		assert.NotContains(t, fmt.Sprint(way.Files, way.Notes), "TOKEN")
	}
}
