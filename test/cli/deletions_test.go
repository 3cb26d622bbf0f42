package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/cli/cluster"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestDeletions(t *testing.T) {
	env.RunController(t)
	t.Run("shows, asks, and deletes only what variants left", deletesWhatVariantsLeft)
	t.Run("takes only a named set's packages", deletesASetsPackages)
	t.Run("refuses a package that is wanted again meanwhile", sparesAWantedPackage)
	t.Run("refuses a package of which a proposal is withdrawn meanwhile", sparesAWithdrawnProposal)
	t.Run("the shipped roles suffice, and a viewer changes nothing", rolesSuffice)
}

// decommission publishes edge/app from a variant, and deletes the variant.
func decommission(s *testenv.Space) {
	variant := s.CreateVariant("single", v1alpha1.PackageVariantSpec{})
	s.Ship("single")
	s.Delete(variant)
	s.Eventually(func(s *testenv.Space) { require.NotContains(s, s.Variants(), "single") })
}

func awaitingDeletion(s *testenv.Space, args ...string) (packages []string) {
	var status cluster.Status
	require.NoError(s, json.Unmarshal([]byte(pkgvar(s, nil, append([]string{"status", "-o", "json"}, args...)...).out), &status))
	for _, deletion := range status.AwaitingDeletion {
		packages = append(packages, deletion.Repo+"/"+deletion.Package)
	}
	return packages
}

func deletesWhatVariantsLeft(t *testing.T) {
	s := beginFleet(t, nil)
	s.At("edge", "north").Ship("all-edge-north")
	decommission(s)
	// People's own proposals: in a package that has its variant, and in one that never had any.
	s.At("edge", "north").SetLifecycle(northDraft, porch.DeletionProposed)
	retired := s.At("bp", "retired").Publish("v1", nil)
	s.SetLifecycle(retired, porch.DeletionProposed)

	assert.Equal(t, []string{"edge/app"}, awaitingDeletion(s))
	assert.Empty(t, awaitingDeletion(s, "--variant", "all-edge-north"))
	assert.Contains(t, pkgvar(s, nil, "status").out, "run: pkgvar approve --deletions -n "+s.Namespace+"\n├─ revision edge.app.packagevariant-1  DeletionProposed  v1\n└─ revision edge.app.main")

	declined := pkgvar(s, strings.NewReader("n\n"), "approve", "--deletions")
	assert.Equal(t, cli.ExitDifference, declined.code, declined.err)
	assert.Contains(t, declined.err, "Delete 2 revisions of 1 package")
	assert.Equal(t, cli.ExitError, pkgvar(s, nil, "approve", "--deletions", "--yes", "-l", "ring=canary").code)
	require.Equal(t, []porch.Lifecycle{porch.DeletionProposed}, s.Lifecycles())

	accepted := pkgvar(s, strings.NewReader("y\n"), "approve", "--deletions")
	assert.Equal(t, cli.ExitOK, accepted.code, accepted.err)
	assert.Contains(t, accepted.out, "Deleted 2 of 2 revisions.")
	assert.Empty(t, s.Lifecycles())
	assert.Equal(t, porch.DeletionProposed, s.Revision(retired).Spec.Lifecycle)
	assert.Equal(t, porch.DeletionProposed, s.Revision(northDraft).Spec.Lifecycle)
	assert.Equal(t, porch.Draft, lifecycle(s, "south"), "it publishes nothing")
	assert.Equal(t, result{out: "Nothing awaits deletion.\n"}, pkgvar(s, nil, "approve", "--deletions", "--yes"))
}

func deletesASetsPackages(t *testing.T) {
	s := beginFleet(t, nil)
	s.At("edge", "north").Ship("all-edge-north")
	decommission(s)
	s.Kubectl("", "patch", v1alpha2.Kind, "all", "--type=json", "-p", `[{"op": "remove", "path": "/spec/targets/0"}]`)
	testenv.Expect(s, []string{"all-edge-south"}, (*testenv.Space).Variants)

	assert.Equal(t, []string{"edge/north"}, awaitingDeletion(s, "all"))
	assert.Equal(t, cli.ExitOK, pkgvar(s, nil, "approve", "--deletions", "all", "--yes").code)
	assert.Equal(t, []string{"edge/app"}, awaitingDeletion(s))
}

func sparesAWantedPackage(t *testing.T) {
	s := beginFleet(t, nil)
	decommission(s)
	got := pkgvar(s, yesAfter(func() { s.CreateVariant("again", v1alpha1.PackageVariantSpec{Suspend: true}) }), "approve", "--deletions")
	assert.Equal(t, cli.ExitError, got.code)
	assert.Contains(t, got.err, "edge/app: the variant again wants it")
	assert.Len(t, s.Revisions(), 1)
	assert.Empty(t, awaitingDeletion(s))
}

func sparesAWithdrawnProposal(t *testing.T) {
	s := beginFleet(t, nil)
	decommission(s)
	got := pkgvar(s, yesAfter(func() { s.SetLifecycle("edge.app.main", porch.Published) }), "approve", "--deletions")
	assert.Equal(t, cli.ExitError, got.code)
	assert.Contains(t, got.err, "edge.app.main no longer awaits deletion")
	assert.Len(t, s.Revisions(), 1)
}

func rolesSuffice(t *testing.T) {
	s := beginFleet(t, nil)
	decommission(s)
	s.Kubectl("", "apply", "-k", "../../config/people")
	for _, person := range []string{"viewer", "approver"} {
		s.Kubectl("", "create", "rolebinding", person, "--clusterrole=pkgvar-"+person, "--user="+person)
		s.Eventually(func(s *testenv.Space) { require.Equal(s, cli.ExitOK, pkgvar(s, nil, "status", "--as", person).code) })
	}
	for _, command := range [][]string{{"approve", "all", "--yes"}, {"approve", "--deletions", "--yes"}} {
		refused := pkgvar(s, nil, append(command, "--as", "viewer")...)
		assert.Contains(t, refused.err, "forbidden")
		done := pkgvar(s, nil, append(command, "--as", "approver")...)
		assert.Equal(t, cli.ExitOK, done.code, done.err)
	}
	assert.Equal(t, porch.Published, lifecycle(s, "north"))
	assert.Empty(t, s.Lifecycles())
}
