package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestEditsAPublishedPackageInANewDraft(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	spec := movingTo("one")
	spec.Labels, spec.Annotations = data{"team": "red"}, data{"note": "hello"}
	s.CreateVariant("pv", spec)
	s.Ship("pv")
	s.Still("pv")

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Equal(t, "two", appNamespace(s))
	assert.Equal(t, "edge.app.packagevariant-2", s.Newest().Name)
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
	assert.Equal(t, []string{"pv", "pv"}, owners(s))
	for _, revision := range s.Revisions() {
		assert.Subset(t, revision.Labels, spec.Labels, revision.Name)
		assert.Subset(t, revision.Annotations, spec.Annotations, revision.Name)
	}
}

func TestDoesNotRewriteAPackageWithNothingToChange(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", Spec{})
	s.Ready("pv")
	s.Still("pv")
	assert.True(t, publishable(s))
	assert.Equal(t, 1, s.Writes(), "only the clone: %v", s.Requests())
}

func TestReplacesADraftThatAPersonDeleted(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("edge"))
	s.Ready("pv")
	s.Delete(s.Newest())
	testenv.Expect(s, "edge", appNamespace)
	assert.Equal(t, lifecycles{porch.Draft}, s.Lifecycles())
}

func TestMendsADraftThatLostItsOwner(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	spec := movingTo("edge")
	spec.Labels = data{"team": "red"}
	if env.Double != nil {
		env.Double.LoseOwners(s.Namespace, "edge", 1)
	}
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	testenv.Expect(s, []string{"pv"}, owners)

	require.NoError(t, s.Client.Patch(s.Context(), s.Newest(), mergePatch(`{"metadata":{"ownerReferences":null,"labels":null}}`)))
	// Polling the real Porch during the repair could undo it, so the wait is for its event.
	testenv.Expect(s, true, func(s *Space) bool {
		return slices.ContainsFunc(s.Events("pv"), func(event corev1.Event) bool { return strings.Contains(event.Message, "mended") })
	})
	testenv.Expect(s, []string{"pv"}, owners)
	assert.Equal(t, spec.Labels, s.Newest().Labels)
}

func TestLeavesAPersonsDraftAlone(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	theirs := s.Revision(s.Draft("a-person"))

	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.Equal(t, "two", appNamespace(s))
	assert.Equal(t, []string{"pv", "", "pv"}, owners(s))
	assert.Equal(t, theirs, s.Revision(theirs.Name))

	remove(s, "pv")
	assert.Equal(t, theirs, s.Revision(theirs.Name))
}

func TestKeepsPackagesWithTheSameLastSegmentApart(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	nested := s.At("edge", "team/app")
	s.CreateVariant("flat", movingTo("flat"))
	s.Ready("flat")
	nested.CreateVariant("nested", movingTo("nested"))
	s.Ready("nested")
	s.Still("flat")
	nested.Still("nested")
	assert.Equal(t, "flat", appNamespace(s))
	assert.Equal(t, "nested", appNamespace(nested))
	assert.Equal(t, []string{"nested"}, owners(nested))
}

func TestStallsRatherThanCorruptAFile(t *testing.T) {
	if env.Double == nil {
		t.Skip("only the double takes a file that is not UTF-8 without a git client")
	}
	s := env.Together(t)
	s.Begin(nil)
	_, err := env.Double.Push(s.Namespace, "bp", "app", "v2", Files{kptfileName: testenv.Kptfile(), "logo.png": "\x89PNG"})
	require.NoError(t, err)
	spec := movingTo("edge")
	spec.Upstream = &v1alpha1.Upstream{Repo: "bp", Package: "app", WorkspaceName: "v2"}
	s.CreateVariant("pv", spec)
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonInvalidPackage), "logo.png")
	assert.NotContains(t, s.Requests(), "patch packagerevisionresources")
}
