package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// shipAndReopen leaves the variant "pv" with a published revision and a draft.
func shipAndReopen(s *Space, policy v1alpha1.DeletionPolicy) {
	s.Begin(nil)
	s.CreateVariant("pv", Spec{DeletionPolicy: policy})
	s.Ship("pv")
	s.Change("pv", moveTo("edge"))
	s.Ready("pv")
	require.Equal(s, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
}

func TestDeletionNeverDestroysAPublishedRevision(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		policy   v1alpha1.DeletionPolicy
		proposed bool
		want     lifecycles
	}{
		"a draft goes by default": {want: lifecycles{porch.DeletionProposed}},
		"a proposal goes too":     {policy: v1alpha1.DeletionDelete, proposed: true, want: lifecycles{porch.DeletionProposed}},
		"orphan only lets go":     {policy: v1alpha1.DeletionOrphan, want: lifecycles{porch.Published, porch.Draft}},
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			shipAndReopen(s, c.policy)
			if c.proposed {
				s.SetLifecycle(s.Newest().Name, porch.Proposed)
			}
			remove(s, "pv")
			assert.Equal(t, c.want, s.Lifecycles())
			assert.Equal(t, c.want[0], s.Revision("edge.app.main").Spec.Lifecycle, "the branch head")
			for _, revision := range s.Revisions() {
				assert.Empty(t, revision.OwnerReferences)
			}
		})
	}
}

// awaitHeldDeletion deletes the variant "pv" and waits until it reports that it cannot clean up.
func awaitHeldDeletion(s *Space) {
	s.Delete(s.Variant("pv"))
	s.NotReady("pv", "")
	assert.Contains(s, s.Variant("pv").Finalizers, v1alpha1.Finalizer)
}

func assertReleased(s *Space) {
	testenv.Expect(s, nil, (*Space).Variants)
	testenv.Expect(s, lifecycles{porch.DeletionProposed}, (*Space).Lifecycles)
	assert.Equal(s, []string{""}, owners(s))
}

func TestDeletionWaitsForGit(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, "")
	s.SetUnreachable("edge", true)
	awaitHeldDeletion(s)
	s.SetUnreachable("edge", false)
	assertReleased(s)
}

func TestDeletionWaitsForPorch(t *testing.T) {
	s := env.Alone(t)
	controller := env.RunController(t)
	shipAndReopen(s, "")
	require.NoError(t, env.StopPorch())
	t.Cleanup(func() { require.NoError(t, env.StartPorch()) })
	awaitHeldDeletion(s)

	require.NoError(t, env.StartPorch())
	assertReleased(s)
	s.At("edge", "next").CreateVariant("next", movingTo("edge"))
	s.Ready("next")
	assert.True(t, controller.Running(), "it outlives Porch's restart")
}

func TestAnUnregisteredRepositoryDoesNotBlockDeletion(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, "")
	edge := &porch.Repository{}
	s.Get("edge", edge)
	s.Delete(edge)
	remove(s, "pv")
	s.Repo("edge")
	s.Eventually(func(s *Space) { assert.Contains(s, s.Lifecycles(), porch.Published) })
}

func TestMovingDownstreamAndBackReclaimsThePackage(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		policy v1alpha1.DeletionPolicy
		left   lifecycles
	}{
		"delete": {v1alpha1.DeletionDelete, lifecycles{porch.DeletionProposed}},
		"orphan": {v1alpha1.DeletionOrphan, lifecycles{porch.Published, porch.Draft}},
	} {
		t.Run(reason, func(t *testing.T) {
			s := env.Together(t)
			shipAndReopen(s, c.policy)
			s.Change("pv", func(spec *Spec) { spec.Downstream.Package = "moved" })
			s.Ready("pv")
			assert.Equal(t, "edge", appNamespace(s.At("edge", "moved")))
			assert.Equal(t, c.left, s.Lifecycles())
			assert.NotContains(t, owners(s), "pv")

			s.Change("pv", func(spec *Spec) { spec.Downstream.Package = "app" })
			s.Ready("pv")
			assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
			assert.Equal(t, porch.Published, s.Revision("edge.app.main").Spec.Lifecycle)
			assert.Equal(t, []string{"pv", "pv"}, owners(s))
			assert.NotContains(t, owners(s.At("edge", "moved")), "pv")
			s.Still("pv")
		})
	}
}

func TestTheCollectorSparesWhatAVariantLeftUnreleased(t *testing.T) {
	s := env.Alone(t)
	controller := env.RunController(t)
	shipAndReopen(s, v1alpha1.DeletionOrphan)
	// This is the danger, and shows that the harness has it.
	unanchored := s.At("edge", "unanchored").NewRevision("draft", testenv.CloneTask("bp.app.v1"))
	unanchored.OwnerReferences = []metav1.OwnerReference{*metav1.GetControllerOf(s.Newest())}
	controller.Kill()
	s.Create(unanchored)

	require.NoError(t, s.Client.Patch(s.Context(), s.Variant("pv"), mergePatch(`{"metadata":{"finalizers":null}}`)))
	remove(s, "pv")
	testenv.Expect(s.At("edge", "unanchored"), nil, (*Space).Lifecycles)
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())

	env.RunController(t)
	s.CreateVariant("pv", Spec{AdoptionPolicy: v1alpha1.AdoptExisting})
	s.Ready("pv")
}

func TestNoDeletionIsProposedWhileTheNamespaceIsDeleted(t *testing.T) {
	s := env.Together(t)
	shipAndReopen(s, v1alpha1.DeletionDelete)
	// Nothing empties a namespace here, so the test takes its kinds in turn.
	require.NoError(t, env.Client.Delete(s.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}))
	s.Delete(s.Variant("pv"))
	s.NotReady("pv", v1alpha1.ReasonTerminating)
	assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())

	s.Delete(&porch.Repository{ObjectMeta: metav1.ObjectMeta{Name: "edge"}})
	testenv.Expect(s, nil, (*Space).Variants)
}
