package sets

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/cli"
	"github.com/pkgvar/pkgvar/internal/record"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/test/testenv"
)

// agentCheck reads a ConfigMap in which a site's agent says what it runs, and how that goes.
const agentCheck = `apiVersion: v1, kind: ConfigMap, nameExpr: "'agent-' + repository.name",
	healthyExpr: "object.data.commit in published.commits",
	failedExpr: "object.data.commit in published.commits && object.data.state == 'failed'"`

func checkedSpec(release, rollout, template string) string {
	return fmt.Sprintf("upstream: {repo: bp, package: app, workspaceName: %s}, rollout: {%s, checks: [{%s}], %s}, %s", release, waves, agentCheck, rollout, overRings(template))
}

func (s *space) release(version string) {
	s.Release("v"+version, krm.Files{testenv.AppFile: testenv.App(version, "s")})
}

// run waits until sites have published a version of the app, and has their agents report a state at that commit.
func (s *space) run(sites, version, state string) {
	s.t.Helper()
	for site := range strings.FieldsSeq(sites) {
		var commit string
		s.At(site, "app").Eventually(func(s *testenv.Space) {
			newest := s.Newest()
			require.Equal(s, porch.Published, newest.Spec.Lifecycle)
			require.Contains(s, s.Files(newest.Name)[testenv.AppFile], `version: "`+version+`"`)
			commit = newest.Commit()
			require.NotEmpty(s, commit)
		})
		s.Source("agent-"+site, map[string]string{"commit": commit, "state": state})
	}
}

func (s *space) pkgvar(args ...string) string {
	s.t.Helper()
	var out strings.Builder
	code := cli.Run(s.Context(), append(args, "--kubeconfig", env.Kubeconfig(), "-n", s.Namespace), cli.Streams{Out: &out, Err: &out})
	require.Equal(s, cli.ExitOK, code, out.String())
	return out.String()
}

func TestASickSiteHaltsTheRolloutUntilARollbackAndAFix(t *testing.T) {
	t.Parallel()
	require.NoError(t, env.AllowPublishing())
	s := begin(t, "--allow-publish")
	const first, second, third = "a1 a2", "b1 b2 b3 b4", "c1 c2 c3 c4 c5 c6"
	const all = first + " " + second + " " + third
	s.rings(all)
	start := func(version string) { s.apply(checkedSpec("v"+version, "", "approvalPolicy: publish")) }
	rollOut := func(version string) {
		start(version)
		s.run(all, version, "well")
		s.await(v1alpha2.ReasonReconciled, "12 published")
	}
	for _, version := range []string{"2", "3", "4"} {
		s.release(version)
	}
	rollOut("1")
	rollOut("2") // Every site now has a revision that a rollback could take it to.
	// A rollback has marks of its own in its Kptfile.
	content := func(site string) krm.Files {
		files, err := record.Content(s.Files(s.At(site, "app").Newest().Name))
		require.NoError(t, err)
		return files
	}
	earlier := map[string]krm.Files{}
	for site := range strings.FieldsSeq(all) {
		earlier[site] = content(site)
	}
	expectThirdUntouched := func() {
		s.recheck()
		for site := range strings.FieldsSeq(third) {
			assert.EqualValues(t, 2, s.Variant(childIn(site)).Generation, site)
			assert.Equal(t, []porch.Lifecycle{porch.Published, porch.Published}, s.At(site, "app").Lifecycles(), site)
		}
	}

	start("3")
	s.await(v1alpha2.ReasonRollingOut, "wave 1", `ConfigMap "agent-a1" does not meet healthyExpr`)
	s.run(first+" b1 b2 b3", "3", "well")
	s.await(v1alpha2.ReasonRollingOut, "wave 2", "target Repository b4")
	s.run("b2", "3", "failed")
	s.await(v1alpha2.ReasonRolloutHalted, "wave 2", `target Repository b2: ConfigMap "agent-b2" meets failedExpr`)
	s.run("b4", "3", "well")
	testenv.Expect(s.Space, 3, func(s *testenv.Space) int32 { return readSet(s).Status.Rollout.Waves[1].Healthy })
	expectThirdUntouched()
	assert.Contains(t, s.pkgvar("status", "set"), "wave 2  Halted  4/4 updated, 4 published, 3 healthy, 1 failing")

	s.pkgvar("rollback", "set", "--yes")
	for site := range strings.FieldsSeq(first + " " + second) {
		s.NotReady(childIn(site), v1alpha1.ReasonRolledBack)
		assert.Equal(t, earlier[site], content(site), site)
	}
	s.run(first+" "+second, "2", "well")
	s.await(v1alpha2.ReasonRolloutHalted, v1alpha1.ReasonRolledBack)
	expectThirdUntouched()

	rollOut("4")
	assert.Zero(t, s.status().CurrentWave)
	assert.Len(t, s.At("b2", "app").Revisions(), 5)
	assert.Len(t, s.At("c1", "app").Revisions(), 3)
}

func TestASoakSurvivesARestart(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1")
	s.apply(checkedSpec("v1", "soak: 1h", ""))
	s.At("a1", "app").Ship(childIn("a1"))
	s.await(v1alpha2.ReasonRollingOut, `ConfigMap "agent-a1" does not exist`)
	s.run("a1", "1", "well")
	since := s.await(v1alpha2.ReasonRollingOut, "wave 1 is healthy, and soaks until").Rollout.Waves[0].HealthySince

	s.controller.Kill()
	s.start()
	s.recheck()
	wave := s.await(v1alpha2.ReasonRollingOut, "soaks until").Rollout.Waves[0]
	assert.Equal(t, since, wave.HealthySince)
	assert.Regexp(t, `wave 1  Soaking  1/1 updated, 1 published, 1 healthy  soak ends in 5\dm`, s.pkgvar("status"))
	s.expectChildren(childIn("a1"))

	// Nothing but the end of the soak is left to wake the set.
	soak := time.Since(since.Time) + 2*time.Second
	s.apply(checkedSpec("v1", "soak: "+soak.String(), ""))
	s.expectChildren(childIn("a1"), childIn("b1"))
	assert.False(t, s.Variant(childIn("b1")).CreationTimestamp.Time.Before(since.Add(soak).Truncate(time.Second)))
}

func TestOnlyALaterCommitOfTheRepositoryCounts(t *testing.T) {
	t.Parallel()
	s := begin(t)
	s.rings("a1 b1")
	s.apply(checkedSpec("v1", "", ""))
	s.Ready(childIn("a1"))
	// The drafts are opened in the opposite order to that in which they are published.
	later, earlier := s.At("a1", "later").Draft("w"), s.At("a1", "earlier").Draft("w")
	runs := func(revision string) {
		s.Source("agent-a1", map[string]string{"commit": plan.SelfLock(s.Revision(revision)).Commit, "state": "well"})
	}
	s.Approve(earlier)
	runs(earlier)
	s.At("a1", "app").Ship(childIn("a1"))
	s.Approve(later)
	s.await(v1alpha2.ReasonRollingOut, "does not meet healthyExpr")
	s.expectPins("a1=v1")

	runs(later)
	s.expectPins("a1=v1 b1=v1")
}

func TestChecksHaveTheLimitsOfInjection(t *testing.T) {
	t.Parallel()
	agents := env.NewSpace(t)
	s := begin(t, "--check-namespaces="+agents.Namespace)
	s.rings("a1 b1")
	check := func(fields string) {
		s.apply("rollout: {" + waves + ", checks: [{nameExpr: repository.name, " + fields + "}]}, " + overRings(""))
	}
	for fields, advice := range map[string]string{
		"apiVersion: v1, kind: Secret":                            "reading Secrets is not allowed",
		"apiVersion: v1, kind: Namespace":                         "--cluster-scoped-kinds",
		"apiVersion: apps/v1, kind: DaemonSet":                    `resources: ["daemonsets"]`,
		"apiVersion: v1, kind: ConfigMap, namespace: kube-system": "--check-namespaces",
	} {
		check(fields)
		s.await(v1alpha2.ReasonSourceForbidden, "spec.rollout.checks[0]", advice)
	}

	check("apiVersion: v1, kind: ConfigMap, namespace: " + agents.Namespace)
	s.At("a1", "app").Ship(childIn("a1"))
	s.Source("a1", nil)
	s.await(v1alpha2.ReasonRollingOut, "does not exist")
	agents.Source("a1", nil)
	s.await(v1alpha2.ReasonRollingOut, "give the check a healthyExpr")
	s.expectChildren(childIn("a1"))
	check("apiVersion: v1, kind: ConfigMap, healthyExpr: 'true', namespace: " + agents.Namespace)
	s.expectChildren(childIn("a1"), childIn("b1"))
}
