package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/test/testenv"
)

func TestStatus(t *testing.T) {
	env.RunController(t)
	t.Run("shows a tree with what blocks each part", showsATree)
	t.Run("says which variants are behind", showsWhatIsBehind)
	t.Run("names an override that matches no target", showsUnmatchedOverrides)
	t.Run("says that a draft awaits approval only if approve would take it", agreesWithApprove)
	t.Run("says, as approve does, what a patch masks", showsWhatAPatchMasks)
	t.Run("prints JSON", printsJSON)
	t.Run("does not take an unreachable repository for an empty one", reportsUnreachableRepositories)
}

func showsATree(t *testing.T) {
	s := beginFleet(t, requiredPoint)
	s.At("edge", "north").Ship("all-edge-north")
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{Suspend: true})

	s.Eventually(func(s *testenv.Space) {
		got := pkgvar(s, nil, "status")
		assert.Equal(s, cli.ExitOK, got.code, got.err)
		assert.Regexp(s, `^set NS/all  Ready  2/2 ready, 1 published  release 1 RollingOut
├─ variant all-edge-north  Published  edge/north  from bp.app.v1  runs app/v1
│  └─ revision edge.north.packagevariant-1  Published  v1
└─ variant all-edge-south  Ready  edge/south  from bp.app.v1
   └─ revision edge.south.packagevariant-1  Draft
        Gated: config.injection.ConfigMap.point is False: .+
variant NS/single  Suspended  edge/app
  Suspended: spec.suspend is true
$`, strings.ReplaceAll(got.out, s.Namespace, "NS"))
	})
	assert.NotContains(t, pkgvar(s, nil, "status", "all").out, "single")
	assert.NotContains(t, pkgvar(s, nil, "status", "--variant", "single").out, "set ")
}

func showsWhatIsBehind(t *testing.T) {
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("single", v1alpha1.PackageVariantSpec{Upstream: &v1alpha1.Upstream{Repo: "bp", Package: "app"}})
	s.Ship("single")
	s.Release("v2", map[string]string{testenv.AppFile: testenv.App("2", "s")})
	s.Recheck("single")
	assert.Regexp(t, `edge/app  from bp.app.main  runs \S+\n.*Behind: the head of the branch main has moved`, pkgvar(s, nil, "status").out)
}

func showsUnmatchedOverrides(t *testing.T) {
	s := beginFleet(t, nil)
	s.Kubectl("", "patch", "packagevariantset", "all", "--type=merge", "-p", `{"spec":{"overrides":[{"repositories":[{"name":"egde"}]}]}}`)
	s.Eventually(func(s *testenv.Space) {
		assert.Contains(s, pkgvar(s, nil, "status").out, "UnmatchedOverride: spec.overrides[0] matches no target")
	})
	assert.Contains(t, pkgvar(s, nil, "status", "-o", "json").out, `"unmatchedOverrides"`)
}

func agreesWithApprove(t *testing.T) {
	s := beginFleet(t, nil)
	require.Equal(t, 2, strings.Count(pkgvar(s, nil, "status").out, "AwaitingApproval"))
	s.Kubectl("", "patch", "packagevariantset", "all", "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	assert.Contains(t, pkgvar(s, nil, "approve", "all", "--yes").out, "Nothing to approve")
	got := pkgvar(s, nil, "status").out
	assert.NotContains(t, got, "AwaitingApproval")
	assert.Equal(t, 2, strings.Count(got, "the set all is suspended"))
}

func showsWhatAPatchMasks(t *testing.T) {
	s := env.NewSpace(t)
	s.Begin(nil)
	s.CreateVariant("pv", v1alpha1.PackageVariantSpec{Patches: []v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Name: "app", Kind: "ConfigMap"}, Patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {size: mine}}"}}})
	shipped(s)
	s.Release("v2", map[string]string{testenv.AppFile: testenv.App("2", "huge")})
	moveToVersion(s, "2")
	s.Ready("pv")
	const note = `masks upstream at .*size.*: upstream changed it to "?huge`
	assert.Regexp(t, note, pkgvar(s, nil, "status").out)
	assert.Regexp(t, note, pkgvar(s, nil, "approve", "--variant", "pv", "--yes").out)
}

func printsJSON(t *testing.T) {
	s := beginFleet(t, nil)

	got := pkgvar(s, nil, "status", "-l", "ring=canary", "-o", "json")

	var status struct {
		Sets []struct{ Variants json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(got.out), &status), got.err)
	require.Len(t, status.Sets, 1)
	assert.JSONEq(t, `[{"namespace": "`+s.Namespace+`", "name": "all-edge-north", "state": "Ready",
		"upstream": {"name": "bp.app.v1", "revision": 1, "workspaceName": "v1", "commit": "`+s.Revision("bp.app.v1").Status.SelfLock.Git.Commit+`"},
		"downstream": {"repo": "edge", "package": "north"},
		"revisions": [{"name": "edge.north.packagevariant-1", "lifecycle": "Draft",
			"blockers": [{"reason": "AwaitingApproval", "message": "every gate is True"}]}]}]`, string(status.Sets[0].Variants))
}

func reportsUnreachableRepositories(t *testing.T) {
	s := beginFleet(t, nil)
	s.SetUnreachable("edge", true)
	t.Cleanup(func() { s.SetUnreachable("edge", false) })

	s.Eventually(func(s *testenv.Space) {
		got := pkgvar(s, nil, "status")
		assert.Equal(s, cli.ExitError, got.code)
		assert.Contains(s, got.out, "variant all-edge-north")
		assert.Contains(s, got.err, northDraft)
	})
	assert.Equal(t, cli.ExitError, pkgvar(s, nil, "approve", "all", "--yes").code)
}

func TestStatusWithNoController(t *testing.T) {
	s := env.NewSpace(t)
	assert.Contains(t, pkgvar(s, nil, "status").err, "No sets or variants found")

	s.CreateVariant("single", v1alpha1.PackageVariantSpec{Downstream: &v1alpha1.Downstream{Repo: "edge", Package: "a\x1b[2J"}})
	elsewhere := env.NewSpace(t)

	assert.Contains(t, pkgvar(elsewhere, nil, "status", "-A").out, "variant "+s.Namespace+"/single  Reconciling  edge/a\\x1b[2J\n  NotChecked: ")
}
