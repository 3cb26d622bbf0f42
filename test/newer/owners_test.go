package newer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func deleteVariant(s *Space) {
	s.Delete(s.Variant("pv"))
	testenv.Expect(s, nil, (*Space).Variants)
}

func TestDeletionProposesWhatIsPublishedAndLeavesPorchsOwner(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", movingTo("one"))
	s.Ship("pv")
	s.Change("pv", moveTo("two"))
	s.Ready("pv")
	assert.ElementsMatch(t, []string{v1alpha1.Kind, "PackageVariantAnchor", "Repository"}, ownerKinds(s, firstDraft))
	if controller := metav1.GetControllerOf(s.Object(firstDraft)); controller != nil {
		assert.Equal(t, "Repository", controller.Kind)
	}

	deleteVariant(s)
	assert.Equal(t, lifecycles{porch.DeletionProposed}, s.Lifecycles())
	assert.Equal(t, []string{"Repository"}, ownerKinds(s, firstDraft))
	assert.Equal(t, porch.DeletionProposed, s.Object("edge.app.main").Spec.Lifecycle, "or the package would stay on its branch")
}

func TestAnOrphanedPackageIsTakenBackWithNoNewDraft(t *testing.T) {
	s := onV1Alpha2(t, nil)
	spec := movingTo("one")
	spec.DeletionPolicy = v1alpha1.DeletionOrphan
	s.CreateVariant("pv", spec)
	s.Ship("pv")
	deleteVariant(s)
	assert.Equal(t, []string{"Repository"}, ownerKinds(s, firstDraft))

	s.CreateVariant("stranger", spec)
	s.Stalled("stranger", v1alpha1.ReasonDownstreamExists)
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	assert.Contains(t, ownerKinds(s, firstDraft), v1alpha1.Kind)
	assert.Equal(t, lifecycles{porch.Published}, s.Lifecycles())

	spec.AdoptionPolicy = v1alpha1.AdoptExisting
	s.CreateVariant("rival", spec)
	s.Stalled("rival", v1alpha1.ReasonDownstreamOwned)
}

func TestObjectsThatOutliveTheirRepositoryAreLetGo(t *testing.T) {
	s := onV1Alpha2(t, nil)
	s.CreateVariant("pv", Spec{})
	s.Ship("pv")
	repository := &porch.Repository{ObjectMeta: metav1.ObjectMeta{Name: "edge"}}
	s.Delete(repository)
	s.NotReady("pv", v1alpha1.ReasonRepositoryNotFound)
	deleteVariant(s)

	var object porch.RevisionObject
	require.NoError(t, client.IgnoreNotFound(s.Client.Get(s.Context(), client.ObjectKey{Name: firstDraft}, &object)))
	for _, owner := range object.OwnerReferences {
		assert.Equal(t, "Repository", owner.Kind)
	}
	assert.NotEqual(t, porch.DeletionProposed, object.Spec.Lifecycle)
}

// The garbage collector never comes to an anchored object, so a foreground deletion of the Repository would wait for ever.
func TestAnAnchoredRevisionDoesNotBlockTheDeletionOfItsRepository(t *testing.T) {
	s := onV1Alpha2(t, nil)
	adopted := s.Publish("mine", Files{appFile: testenv.App("mine", "s")})
	spec := movingTo("one")
	spec.AdoptionPolicy = v1alpha1.AdoptExisting
	s.CreateVariant("pv", spec)
	s.Ready("pv")
	for _, name := range []string{adopted, firstDraft} {
		assert.ElementsMatch(t, []string{v1alpha1.Kind, "PackageVariantAnchor", "Repository"}, ownerKinds(s, name))
		for _, owner := range s.Object(name).OwnerReferences {
			assert.Nil(t, owner.BlockOwnerDeletion, "%s blocks its %s", name, owner.Kind)
		}
	}
}
