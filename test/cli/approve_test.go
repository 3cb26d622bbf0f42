package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

const northDraft = "edge.north.packagevariant-1"

func TestApprove(t *testing.T) {
	env.RunController(t)
	t.Run("asks, then publishes a set and nothing else", approvesASet)
	t.Run("holds back a gated draft", holdsGatedDrafts)
	t.Run("holds back the draft of a variant that is not Ready", holdsDraftsOfUnreadyVariants)
	t.Run("refuses a draft that changed after its diff", refusesChangedDrafts)
	t.Run("refuses a draft that was overtaken after its diff", refusesOvertakenDrafts)
	t.Run("holds back a proposal that lacks the latest change", holdsStaleProposals)
	t.Run("holds back what the set no longer wants", holdsWhatTheSetTookBack)
	t.Run("refuses a draft whose set was suspended after its diff", refusesDraftsOfSuspendedSets)
	t.Run("publishes nothing that it could not show", publishesNothingUnshown)
	t.Run("needs a selection that matches", needsASelection)
}

func lifecycle(s *testenv.Space, pkg string) porch.Lifecycle {
	return s.At("edge", pkg).Newest().Spec.Lifecycle
}

// yesAfter answers yes to the question, once something else has happened.
type yesAfter func()

func (meanwhile yesAfter) Read(p []byte) (int, error) {
	meanwhile()
	return copy(p, "yes\n"), io.EOF
}

func approvesASet(t *testing.T) {
	s := beginFleet(t, nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ready("single")
	s.At("edge", "south").SetLifecycle("edge.south.packagevariant-1", porch.Proposed)

	declined := pkgvar(s, strings.NewReader("n\n"), "approve", "all")
	assert.Equal(t, cli.ExitDifference, declined.code, declined.err)
	assert.Contains(t, declined.out, "+++ b/edge/north/app.yaml\n")
	assert.Contains(t, declined.err, "Publish 2 drafts")
	unanswered := pkgvar(s, strings.NewReader(""), "approve", "all")
	assert.Equal(t, cli.ExitError, unanswered.code)
	assert.Contains(t, unanswered.err, "--yes")
	require.Equal(t, porch.Draft, lifecycle(s, "north"))

	accepted := pkgvar(s, strings.NewReader("Y\r\n"), "approve", "all")
	assert.Equal(t, cli.ExitOK, accepted.code, accepted.err)
	assert.Contains(t, accepted.out, "Published 2 of 2 drafts.")
	assert.Equal(t, porch.Published, lifecycle(s, "north"))
	assert.Equal(t, porch.Published, lifecycle(s, "south"))
	assert.Equal(t, porch.Draft, lifecycle(s, "app"))

	byHand := s.At("edge", "north").Draft("by-hand")
	assert.Equal(t, result{out: "Nothing to approve.\n"}, pkgvar(s, nil, "approve", "all", "--yes"))
	assert.Equal(t, porch.Draft, s.Revision(byHand).Spec.Lifecycle)
}

func holdsGatedDrafts(t *testing.T) {
	s := beginFleet(t, requiredPoint)
	s.Source("site", map[string]string{"zone": "north"})
	s.Eventually(func(s *testenv.Space) { assert.True(s, testenv.Publishable(s.Revision(northDraft))) })
	s.Recheck("all-edge-north")

	got := pkgvar(s, nil, "approve", "all", "--yes")

	assert.Equal(t, cli.ExitOK, got.code, got.err)
	assert.Contains(t, got.out, "held edge.south.packagevariant-1\n  Gated: config.injection.ConfigMap.point is False")
	assert.Equal(t, porch.Published, lifecycle(s, "north"))
	assert.Equal(t, porch.Draft, lifecycle(s, "south"))
}

func holdsDraftsOfUnreadyVariants(t *testing.T) {
	s := beginFleet(t, nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ready("single")
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Upstream.WorkspaceName = "v9" })
	s.NotReady("single", v1alpha1.ReasonUpstreamNotFound)

	got := pkgvar(s, nil, "approve", "--variant", "single", "--yes")

	assert.Contains(t, got.out, "held edge.app.packagevariant-1\n  UpstreamNotFound: ")
	assert.Equal(t, porch.Draft, lifecycle(s, "app"))
}

func refusesChangedDrafts(t *testing.T) {
	s := beginFleet(t, nil)

	got := pkgvar(s, yesAfter(func() { s.Write(northDraft, krm.Files{"late.yaml": testenv.ConfigMap("late", nil)}) }), "approve", "all")

	assert.Equal(t, cli.ExitError, got.code)
	assert.Contains(t, got.err, northDraft+": it changed after its diff was shown")
	assert.Equal(t, porch.Draft, lifecycle(s, "north"))
	assert.Equal(t, porch.Published, lifecycle(s, "south"))
}

func refusesOvertakenDrafts(t *testing.T) {
	s := beginFleet(t, nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ship("single")
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) {
		spec.Pipeline = testenv.Mutators(testenv.SetNamespace("moved"))
	})
	s.Ready("single")

	got := pkgvar(s, yesAfter(func() {
		// Suspended, the controller does not merge the hotfix into the draft.
		s.Change("single", func(spec *v1alpha1.PackageVariantSpec) { spec.Suspend = true })
		s.Eventually(func(s *testenv.Space) {
			variant := s.Variant("single")
			assert.Equal(s, variant.Generation, variant.Status.ObservedGeneration)
		})
		s.Publish("hotfix", krm.Files{"fix.yaml": testenv.ConfigMap("fix", nil)})
	}), "approve", "--variant", "single")

	assert.Contains(t, got.out, "-  namespace: base\n+  namespace: moved\n")
	assert.Contains(t, got.err, "edge.app.hotfix was published after its diff was shown")
	assert.Contains(t, pkgvar(s, nil, "approve", "--variant", "single", "--yes").out, "Overtaken: it would revert edge.app.hotfix")
	assert.Equal(t, porch.Draft, lifecycle(s, "app"))
}

func holdsStaleProposals(t *testing.T) {
	s := beginFleet(t, nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ready("single")
	s.SetLifecycle(s.Newest().Name, porch.Proposed)
	s.Change("single", func(spec *v1alpha1.PackageVariantSpec) {
		spec.Pipeline = testenv.Mutators(testenv.SetNamespace("moved"))
	})
	s.NotReady("single", v1alpha1.ReasonAwaitingReview)

	assert.Contains(t, pkgvar(s, nil, "approve", "--variant", "single", "--yes").out, "held edge.app.packagevariant-1\n  Stale: ")
	assert.Equal(t, porch.Proposed, lifecycle(s, "app"))
}

func patchSet(s *testenv.Space, spec string) {
	s.Kubectl("", "patch", "packagevariantset", "all", "--type=merge", "-p", `{"spec":`+spec+`}`)
}

func holdsWhatTheSetTookBack(t *testing.T) {
	s := beginFleet(t, nil)
	s.Release("v2", krm.Files{"app.yaml": testenv.App("2", "s")})
	patchSet(s, `{"upstream": {"workspaceName": "v2"}, "rollout": {"maxInFlight": 1}}`)
	testenv.Expect(s, "v2", func(s *testenv.Space) string { return s.Variant("all-edge-north").Spec.Upstream.WorkspaceName })
	s.Ready("all-edge-north")

	got := pkgvar(s, nil, "approve", "all", "--yes")

	assert.Contains(t, got.out, "held edge.south.packagevariant-1\n  Stale: the set all now wants something else")
	assert.Equal(t, porch.Published, lifecycle(s, "north"))
	assert.Equal(t, porch.Draft, lifecycle(s, "south"))
}

func refusesDraftsOfSuspendedSets(t *testing.T) {
	s := beginFleet(t, nil)

	got := pkgvar(s, yesAfter(func() { patchSet(s, `{"suspend": true}`) }), "approve", "all")

	assert.Contains(t, got.err, northDraft+": it is held since its diff was shown: Suspended: the set all is suspended")
	assert.Contains(t, pkgvar(s, nil, "approve", "--variant", "all-edge-north", "--yes").out, "held "+northDraft+"\n  Suspended: ")
	assert.Equal(t, porch.Draft, lifecycle(s, "north"))
}

func publishesNothingUnshown(t *testing.T) {
	s := beginFleet(t, nil)
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())

	args := []string{"approve", "all", "--yes", "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace}
	assert.Equal(t, cli.ExitError, cli.Run(s.Context(), args, cli.Streams{Out: closed, Err: io.Discard}))
	assert.Equal(t, porch.Draft, lifecycle(s, "north"))
}

func needsASelection(t *testing.T) {
	s := beginFleet(t, nil)
	for args, want := range map[string]string{
		"":               "say whose drafts",
		"--selector=":    "say whose drafts",
		"al":             `no PackageVariantSet "al"`,
		"--variant gone": `no PackageVariant "gone"`,
		"-l ring=none":   "no variant in the namespace",
		"-l a=(":         "--selector",
	} {
		got := pkgvar(s, nil, strings.Fields("approve --yes "+args)...)
		assert.Equal(t, cli.ExitError, got.code, args)
		assert.Contains(t, got.err, want)
	}

	assert.Equal(t, cli.ExitOK, pkgvar(s, nil, "approve", "-l", "ring=canary", "--yes").code)
	assert.Equal(t, porch.Published, lifecycle(s, "north"))
	assert.Equal(t, porch.Draft, lifecycle(s, "south"))
}
