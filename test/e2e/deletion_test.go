package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
			s := together(t)
			shipAndReopen(s, c.policy)
			if c.proposed {
				s.SetLifecycle(s.Newest().Name, porch.Proposed)
			}
			remove(s, "pv")
			assert.Equal(t, c.want, s.Lifecycles())
			assert.Equal(t, make([]string, len(c.want)), owners(s))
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
	s := together(t)
	shipAndReopen(s, "")
	s.SetUnreachable("edge", true)
	awaitHeldDeletion(s)
	s.SetUnreachable("edge", false)
	assertReleased(s)
}

func TestDeletionWaitsForPorch(t *testing.T) {
	s := alone(t)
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
	s := together(t)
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
			s := together(t)
			shipAndReopen(s, c.policy)
			s.Change("pv", func(spec *Spec) { spec.Downstream.Package = "moved" })
			s.Ready("pv")
			assert.Equal(t, "edge", appNamespace(s.At("edge", "moved")))
			assert.Equal(t, c.left, s.Lifecycles())
			assert.NotContains(t, owners(s), "pv")

			s.Change("pv", func(spec *Spec) { spec.Downstream.Package = "app" })
			s.Ready("pv")
			assert.Equal(t, lifecycles{porch.Published, porch.Draft}, s.Lifecycles())
			assert.Equal(t, []string{"pv", "pv"}, owners(s))
			assert.NotContains(t, owners(s.At("edge", "moved")), "pv")
			s.Still("pv")
		})
	}
}

// This is the danger that the other tests guard against, and shows that the harness has it.
func TestWithoutTheFinalizerTheCollectorDestroysEverything(t *testing.T) {
	s := alone(t)
	controller := env.RunController(t)
	shipAndReopen(s, v1alpha1.DeletionOrphan)
	controller.Kill()
	require.NoError(t, s.Client.Patch(s.Context(), s.Variant("pv"), mergePatch(`{"metadata":{"finalizers":null}}`)))
	remove(s, "pv")
	testenv.Expect(s, nil, (*Space).Lifecycles)
}
