package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func adopting(spec Spec) Spec {
	spec.AdoptionPolicy = v1alpha1.AdoptExisting
	spec.Labels, spec.Annotations = data{"team": "red"}, data{"note": "adopted"}
	return spec
}

func TestOrphansThenAdopts(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	spec := movingTo("edge")
	spec.DeletionPolicy = v1alpha1.DeletionOrphan
	s.CreateVariant("pv", spec)
	s.Ship("pv")
	remove(s, "pv")
	theirs := s.Revision(s.Draft("a-person"))

	s.CreateVariant("pv", adopting(spec))
	s.Ready("pv")
	s.Still("pv")
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
	assert.Equal(t, []string{"pv", ""}, owners(s), "a draft is not adopted beside a published revision")
	assert.Equal(t, theirs, s.Revision(theirs.Name))
	assert.Equal(t, "red", s.Revisions()[0].Labels["team"])
	assert.Equal(t, "adopted", s.Revisions()[0].Annotations["note"])
	assert.Empty(t, s.Revision("edge.app.main").OwnerReferences)
}

func TestAdoptsADraftWhenNothingIsPublished(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	draft := cloneByHand(s, "by-hand")
	editSize(s, "xl")
	s.CreateVariant("pv", adopting(movingTo("edge")))
	s.Ready("pv")
	assert.Equal(t, []string{"pv"}, owners(s))
	assert.Equal(t, draft.Name, s.Newest().Name)
	assert.Equal(t, "edge", appNamespace(s))
	assert.Equal(t, "xl", app(s)["size"])
}

func TestAForeignDraftStallsUntilItGoes(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	draft := cloneByHand(s, "by-hand")
	s.CreateVariant("pv", movingTo("edge"))
	assert.Contains(t, s.Stalled("pv", v1alpha1.ReasonDownstreamExists), v1alpha1.AdoptExisting)
	assert.Zero(t, s.Writes())

	s.Delete(draft)
	s.Ready("pv")
	assert.Equal(t, []string{"pv"}, owners(s))
}

func TestAStalledVariantLeavesAForeignPackageAloneWhenDeleted(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.Approve(cloneByHand(s, "by-hand").Name)
	s.CreateVariant("pv", movingTo("edge"))
	s.Stalled("pv", v1alpha1.ReasonDownstreamExists)
	remove(s, "pv")
	assert.Zero(t, s.Writes())
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())
}

func TestASecondVariantOnOneTargetStallsUntilTheFirstGoes(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.CreateVariant("first", movingTo("one"))
	s.Ready("first")
	s.CreateVariant("rival", adopting(movingTo("two")))
	assert.Contains(t, s.Stalled("rival", v1alpha1.ReasonDownstreamOwned), "first")
	assert.Equal(t, []string{"PackageVariant.first..0"}, mutatorNames(s))
	s.Still("rival")

	remove(s, "first")
	s.Ready("rival")
	testenv.Expect(s, []string{"rival"}, owners)
	assert.Equal(t, "two", appNamespace(s))
}
