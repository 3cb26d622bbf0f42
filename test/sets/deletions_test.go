package sets

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestMassDeletionWaitsForItsCommand(t *testing.T) {
	t.Parallel()
	s := begin(t)
	packages := func(names string) {
		s.apply("targets: [{repositories: [{name: edge, packageNames: [" + names + "]}], template: {deletionPolicy: orphan}}]")
	}
	run := func(command string) {
		output, err := env.Kubectl("", strings.Fields(command)[1:]...)
		require.NoError(t, err, output)
	}
	packages("a, b, c, d, e, f, g")
	s.await(v1alpha2.ReasonReconciled)
	s.At("edge", "g").Ship("set-edge-g")

	packages("a, z")
	first := s.await(v1alpha2.ReasonDeletionHeld, "maxDeletions (5)", "kubectl annotate").HeldDeletions
	assert.Equal(t, []string{"set-edge-b", "set-edge-c", "set-edge-d", "set-edge-e", "set-edge-f", "set-edge-g"}, first.Names)
	s.Ready("set-edge-z")
	s.Eventually(func(s *testenv.Space) {
		assert.True(s, slices.ContainsFunc(s.Events("set"), func(e corev1.Event) bool {
			return e.Reason == v1alpha2.ReasonDeletionHeld && e.Type == corev1.EventTypeWarning
		}))
	})

	packages("z")
	second := s.await(v1alpha2.ReasonDeletionHeld, "deletion of 7").HeldDeletions
	run(first.Command)
	s.recheck()
	require.Equal(t, second, s.status().HeldDeletions, "the command of another list confirms nothing")

	run(second.Command)
	s.expectChildren("set-edge-z")
	assert.Nil(t, s.await(v1alpha2.ReasonReconciled).HeldDeletions)
	assert.Equal(t, []porch.Lifecycle{porch.Published}, s.At("edge", "g").Lifecycles(), "the deletion policy holds")
}

func TestEmptiedSelectorIsHeldAcrossARestart(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.repo("east", "fleet", "a")
	s.apply("targets: [{repositorySelector: {matchLabels: {fleet: a}}}]")
	s.await(v1alpha2.ReasonReconciled)
	before := s.Variant("set-east-app")

	s.controller.Kill()
	s.Kubectl("", "label", "repository", "east", "fleet-")
	s.start()
	s.await(v1alpha2.ReasonDeletionHeld, "spec.targets[0] matches nothing")
	s.recheck()
	s.Kubectl("", "label", "repository", "east", "fleet=a")
	s.await(v1alpha2.ReasonReconciled)
	assert.Equal(t, before.UID, s.Variant("set-east-app").UID)
}

func TestATargetThatComesBackTakesItsPackageBack(t *testing.T) {
	t.Parallel()
	s := begin(t)
	head := func() porch.Lifecycle { return s.Revision("edge.app.main").Spec.Lifecycle }
	s.apply("targets: [{repositories: [{name: edge, packageNames: [app, other]}]}]")
	s.Ship("set-edge-app")

	s.apply("targets: [{repositories: [{name: edge, packageNames: [other]}]}]")
	s.expectChildren("set-edge-other")
	require.Equal(t, porch.DeletionProposed, head())
	s.CreateVariant("stranger", v1alpha1.PackageVariantSpec{})
	s.Stalled("stranger", v1alpha1.ReasonDownstreamExists)

	s.apply("targets: [{repositories: [{name: edge, packageNames: [app, other]}]}]")
	s.await(v1alpha2.ReasonReconciled)
	assert.Equal(t, []porch.Lifecycle{porch.Published}, s.Lifecycles())
	assert.Equal(t, porch.Published, head())
}

func TestASetThatTracksItsOwnDescendantStalls(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.apply("upstream: {repo: bp, package: app, track: latest}, targets: [{repositories: [{name: edge}]}]")
	s.Ship("set-edge-app")
	s.CreateVariant("back", v1alpha1.PackageVariantSpec{
		Upstream:   &v1alpha1.Upstream{Repo: "edge", Package: "app", Track: v1alpha1.TrackLatest},
		Downstream: &v1alpha1.Downstream{Repo: "bp", Package: "app"},
	})
	assert.Contains(t, s.Stalled("back", v1alpha1.ReasonUpstreamCycle), "back makes bp/app from edge/app, set-edge-app makes edge/app from bp/app")
	s.Stalled("set-edge-app", v1alpha1.ReasonUpstreamCycle)

	s.Change("back", func(spec *v1alpha1.PackageVariantSpec) {
		spec.Upstream.Track, spec.Upstream.Revision = "", v1alpha1.RevisionNumber(1)
	})
	s.Ready("set-edge-app")
}
