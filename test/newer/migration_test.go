package newer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// withADraftOverARelease leaves the variant "pv" Ready, with a published revision and a draft.
func withADraftOverARelease(s *Space) {
	spec := movingTo("one")
	spec.Labels = map[string]string{"team": "red"}
	s.CreateVariant("pv", spec)
	s.Ship("pv")
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
}

func expectBothOwned(s *Space) {
	s.Eventually(func(s *Space) {
		require.Equal(s, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
		for _, revision := range s.Revisions() {
			assert.True(s, plan.OwnedBy(&revision, s.Variant("pv").UID), revision.Name)
		}
	})
	s.Ready("pv")
	assert.Equal(s, "red", s.Newest().Labels["team"])
	s.Still("pv")
}

func TestAVariantWaitsForAMigrationAndTakesItsRevisionsBack(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	withADraftOverARelease(s)
	files := s.Files(s.Newest().Name)

	s.Migrate("edge", true)
	assert.Contains(t, s.NotReady("pv", v1alpha1.ReasonMigrating), "spec.sync.runOnceAt")
	assert.Len(t, s.Variant("pv").Status.Owned[0].Names, 2)
	s.Sync("edge")
	expectBothOwned(s)
	assert.Equal(t, files, s.Files(s.Newest().Name))

	s.Migrate("bp", true)
	s.NotReady("pv", v1alpha1.ReasonMigrating)
	s.Sync("bp")
	s.Ready("pv")
	s.Change("pv", moveTo("three"))
	s.Ready("pv")
	assert.Equal(t, "three", appNamespace(s))
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
}

func TestAVariantTakesItsRevisionsBackOnV1Alpha1(t *testing.T) {
	s := onV1Alpha2(t, nil)
	withADraftOverARelease(s)
	s.Migrate("edge", false)
	expectBothOwned(s)
}

func TestADraftThatFailedOnV1Alpha2IsMendedOnV1Alpha1(t *testing.T) {
	s := onV1Alpha2(t, nil)
	withADraftOverARelease(s)
	s.Change("pv", func(spec *Spec) { spec.Pipeline = failing })
	s.Stalled("pv", v1alpha1.ReasonRenderFailed)
	s.Migrate("edge", false)
	s.Change("pv", moveTo("three"))
	expectBothOwned(s)
	assert.Equal(t, "three", appNamespace(s))
}

func TestADeletionWaitsForAMigrationAndIsThenCarriedOut(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	withADraftOverARelease(s)
	s.Migrate("edge", true)
	s.Delete(s.Variant("pv"))
	s.NotReady("pv", v1alpha1.ReasonMigrating)

	s.Sync("edge")
	testenv.Expect(s, nil, (*Space).Variants)
	assert.Equal(t, lifecycles{porch.DeletionProposed}, s.Lifecycles())
	assert.Equal(t, porch.DeletionProposed, s.Object("edge.app.main").Spec.Lifecycle)
}

func TestADeletionIsCarriedOutAfterAMigrationBack(t *testing.T) {
	s := onV1Alpha2(t, nil)
	withADraftOverARelease(s)
	s.Change("pv", func(spec *Spec) { spec.Suspend = true })
	s.NotReady("pv", v1alpha1.ReasonSuspended)
	s.Migrate("edge", false)
	s.Delete(s.Variant("pv"))
	s.Change("pv", func(spec *Spec) { spec.Suspend = false })
	testenv.Expect(s, nil, (*Space).Variants)
	assert.Equal(t, lifecycles{porch.DeletionProposed}, s.Lifecycles())
}

func TestANewVariantMakesNothingOverAPackageThatHasYetToMigrate(t *testing.T) {
	s := env.Together(t)
	s.Begin(nil)
	s.Publish("mine", Files{appFile: testenv.App("mine", "s")})
	s.Migrate("edge", true)
	s.CreateVariant("pv", Spec{})
	s.NotReady("pv", v1alpha1.ReasonMigrating)
	s.Sync("edge")
	s.Stalled("pv", v1alpha1.ReasonDownstreamExists)
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())
}
