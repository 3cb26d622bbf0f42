package fanout_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/health"
)

// agents are the checked objects by name, and the commits of other packages. A ResourceGroup's name begins with its kind.
type agents struct {
	objects                   map[string]map[string]any
	earlier, later, unordered []string
	err                       error
	trails                    map[string]*health.Trail
	now, planAgainAt          time.Time
}

func (a *agents) Object(kind fanout.CheckedKind, name string) (*unstructured.Unstructured, error) {
	if kind.Kind == "ResourceGroup" {
		name = kind.Kind + " " + name
	}
	if a.objects[name] == nil || a.err != nil {
		return nil, a.err
	}
	return &unstructured.Unstructured{Object: a.objects[name]}, nil
}

func (a *agents) OtherCommits(v1alpha1.Downstream, *v1alpha1.PublishedRevision) (fanout.OtherCommits, error) {
	return fanout.OtherCommits{Earlier: a.earlier, Later: a.later, Unordered: a.unordered}, nil
}

func (a *agents) Trail(_ fanout.CheckedKind, name string, published *v1alpha1.PublishedRevision) *health.Trail {
	if a.trails == nil {
		a.trails = map[string]*health.Trail{}
	}
	key := name + " " + published.Name
	a.trails[key] = cmp.Or(a.trails[key], &health.Trail{})
	return a.trails[key]
}

func (a *agents) Now() time.Time           { return a.now }
func (a *agents) PlanAgainAt(at time.Time) { a.planAgainAt = at }

const commitCheck = `checks: [{apiVersion: v1, kind: ConfigMap, nameExpr: repository.name,
	healthyExpr: "object.data.commit in published.commits", failedExpr: "object.data.state == 'failed'"}]`

// checked is release with further fields of the rollout.
func checked(version, fields string) string {
	return strings.Replace(release(version, "null"), "maxInFlight: null", fields, 1)
}

// run has the agents of repositories report a state at the commit that their children have published.
func (f *fleet) run(repositories, state string) {
	for repository := range strings.FieldsSeq(repositories) {
		f.agentSays(repository, f.children[in(repository)[0]].Status.Published.Commit, state)
	}
}

func (f *fleet) agentSays(repository, commit, state string) {
	f.agents.objects[repository] = map[string]any{"data": map[string]any{"commit": commit, "state": state}}
}

// ship expects the set to write the children of repositories, and has them publish and run the change.
func (f *fleet) ship(repositories string) {
	f.t.Helper()
	require.Equal(f.t, in(repositories), f.step())
	f.publish(in(repositories)...)
	f.run(repositories, "well")
}

// atV2 returns a fleet that ran v1 and whose canary has just published v2.
func atV2(t *testing.T, fields string) *fleet {
	f := newFleet(t, checked("v1", commitCheck), ringed...)
	for _, wave := range []string{"a1", "b1 b2 b3", "c1 c2"} {
		f.ship(wave)
	}
	require.Empty(t, f.step())
	f.edit(checked("v2", fields))
	require.Equal(t, in("a1"), f.step())
	f.publish(in("a1")...)
	return f
}

func TestAWaveWaitsForHealthAtTheNewCommit(t *testing.T) {
	for _, c := range []struct {
		reason, why string
		arrange     func(*fleet)
	}{
		{"health from before the change", "does not meet healthyExpr", func(*fleet) {}},
		{"a missing object", `ConfigMap "a1" does not exist`, func(f *fleet) { delete(f.agents.objects, "a1") }},
		{"an object that lacks a field", "no such key: data", func(f *fleet) { f.agents.objects["a1"] = map[string]any{} }},
		{"a kind that cannot be read", "forbidden", func(f *fleet) { f.run("a1", "well"); f.agents.err = errors.New("forbidden") }},
		{"a commit of unknown order", "does not meet", func(f *fleet) { f.agents.unordered = []string{"x"}; f.agentSays("a1", "x", "well") }},
		{"a revision whose commit is not known", "does not meet", func(f *fleet) {
			f.children["set-a1-app"].Status.Published.Commit = ""
			f.agentSays("a1", "", "well")
		}},
	} {
		f := atV2(t, commitCheck)
		c.arrange(f)
		plan := f.plan()
		assert.Empty(t, plan.Writes, c.reason)
		assert.False(t, plan.Halted, c.reason)
		require.Len(t, plan.Awaiting, 1, c.reason)
		assert.Contains(t, plan.Waiting.Message, "target Repository a1: ", c.reason)
		assert.Contains(t, plan.Waiting.Message, c.why, c.reason)

		f.agents.err, f.agents.later = nil, []string{"later"}
		f.agentSays("a1", "later", "well")
		assert.Equal(t, in("b1 b2 b3"), f.step(), "%s: an agent may run a later commit", c.reason)
	}
}

// reports gives an agent an object in YAML, in which NEW stands for the canary's commit and OLD for the one before.
func (f *fleet) reports(name, object string) *unstructured.Unstructured {
	commit := f.children["set-a1-app"].Status.Published.Commit
	object = strings.NewReplacer("NEW", commit, "SHORT", commit[:7], "OLD", fmt.Sprintf("%040d", 1), "\t", "").Replace(object)
	encoded, err := yaml.YAMLToJSON([]byte(object))
	require.NoError(f.t, err)
	var fields map[string]any
	require.NoError(f.t, json.Unmarshal(encoded, &fields))
	f.agents.objects[name] = fields
	return &unstructured.Unstructured{Object: fields}
}

// canary returns the reason for which the canary of atV2 holds the rollout.
func (f *fleet) canary() string {
	plan := f.plan()
	if plan.Wave > 1 {
		return healthy
	}
	assert.NotContains(f.t, plan.Waiting.Message, "cannot be")
	assert.Equal(f.t, plan.Waiting.Reason == unhealthy, plan.Halted)
	return plan.Waiting.Reason
}

const (
	healthy   = "healthy"
	unhealthy = v1alpha2.ReasonUnhealthy
	awaiting  = v1alpha2.ReasonAwaitingHealth
)

func TestAnExpressionReplacesItsHalfOfTheDefault(t *testing.T) {
	const ready, stalled = `conditions: [{type: Ready, status: "True"}], commit: 'NEW'`, `conditions: [{type: Stalled, status: "True"}]`
	for _, c := range []struct{ healthyExpr, failedExpr, status, want string }{
		{"", "", ready, healthy},
		{"", "", stalled, unhealthy},
		{"false", "", ready, awaiting},
		{"true", "", stalled, unhealthy},
		{"", "false", ready, healthy},
		{"", "true", ready, unhealthy},
		{"", "false", stalled, awaiting},
		{"true", "false", stalled, healthy},
		{"timestamp(object.status.at) > published.time", "", "at: '2026-01-01T00:00:01Z'", healthy},
		{"timestamp(object.status.at) > published.time", "", "at: '2025-12-31T23:59:59Z'", awaiting},
		{"object.status.commit == published.commit", "", "commit: 'NEW'", healthy},
	} {
		f := atV2(t, commitCheck)
		f.set.Spec.Rollout.Checks = []v1alpha2.Check{{APIVersion: "example.com/v1", Kind: "Site", NameExpr: "target.name", HealthyExpr: c.healthyExpr, FailedExpr: c.failedExpr}}
		f.reports("a1", "{status: {"+c.status+"}}")
		assert.Equal(t, c.want, f.canary(), "%+v", c)
	}
}

// withSample is atV2 with the checks of a sample.
func withSample(t *testing.T, name string) *fleet {
	text, err := os.ReadFile("../../config/samples/checks/" + name)
	require.NoError(t, err)
	set, _, _ := strings.Cut(string(text), "\n---\n")
	f := atV2(t, commitCheck)
	f.set.Spec.Rollout.Checks = decode[v1alpha2.PackageVariantSet](t, set).Spec.Rollout.Checks
	return f
}

const healthyGroup = "{status: {resourceStatuses: [{status: Current, sourceHash: 'SHORT'}]}}"

func TestTheSamplesKnowTheirAgents(t *testing.T) {
	for sample, status := range map[string]string{
		"flux.yaml":        `{lastAppliedRevision: "main@sha1:AT", lastAttemptedRevision: "main@sha1:AT", conditions: [{type: Ready, status: "True"}]}`,
		"argocd.yaml":      `{sync: {status: Synced, revision: "AT"}, health: {status: Healthy}}`,
		"config-sync.yaml": `{lastSyncedCommit: "AT"}`,
	} {
		f := withSample(t, sample)
		f.reports("ResourceGroup a1", healthyGroup)
		f.reports("a1", "{status: "+strings.ReplaceAll(status, "AT", "OLD")+"}")
		assert.Equal(t, awaiting, f.canary(), sample)
		f.reports("a1", "{status: "+strings.ReplaceAll(status, "AT", "NEW")+"}")
		assert.Equal(t, healthy, f.canary(), sample)
	}
}

func TestAnIntervalOfFluxCallsForNoPlan(t *testing.T) {
	f := withSample(t, "flux.yaml")
	ready := func(status string) *unstructured.Unstructured {
		return f.reports("a1", `{status: {lastAppliedRevision: "NEW", lastAttemptedRevision: "NEW", conditions: [{type: Ready, status: "`+status+`"}]}}`)
	}
	kind := f.compiledKinds()[0].GroupVersionKind
	for before, other := range map[string]string{"True": "False", "False": "True"} {
		ready(before)
		readings := f.plan().Readings
		assert.False(t, readings.AlteredBy(kind, "a1", ready("Unknown")), before)
		assert.True(t, readings.AlteredBy(kind, "a1", ready(other)), before)
	}
}

func TestReadingsCoverTheResourceGroup(t *testing.T) {
	f := withSample(t, "config-sync.yaml")
	kinds := f.compiledKinds()
	syncing := `{status: {lastSyncedCommit: "NEW", conditions: [{type: Syncing, status: "%s"}]}}`
	f.reports("a1", fmt.Sprintf(syncing, "True"))
	f.reports("ResourceGroup a1", strings.Replace(healthyGroup, "Current", "InProgress", 1))
	readings := f.plan().Readings
	assert.False(t, readings.AlteredBy(kinds[1].GroupVersionKind, "a1", f.reports("ResourceGroup a1", healthyGroup)))
	assert.True(t, readings.AlteredBy(kinds[1].GroupVersionKind, "a1", f.reports("ResourceGroup a1", strings.Replace(healthyGroup, "Current", "Failed", 1))))

	f.set.Spec.Rollout.Checks[0].HealthyExpr = "true"
	assert.Len(t, f.compiledKinds(), 1, "a check that has its own expression needs no right to read ResourceGroups")
}

func (f *fleet) compiledKinds() []fanout.CheckedKind {
	compiled, errs := fanout.Compile(f.set)
	require.Empty(f.t, errs)
	return compiled.KindsByCheck()[0]
}

func TestAnExpressionSeesACommitThatNoRevisionShows(t *testing.T) {
	f := atV2(t, commitCheck)
	f.agents.now = f.now
	readings := f.plan().Readings
	f.agentSays("a1", strings.Repeat("a", 40), "well")
	assert.True(t, readings.AlteredBy(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}, "a1", &unstructured.Unstructured{Object: f.agents.objects["a1"]}))
	assert.Contains(t, f.plan().Waiting.Message, "counts if the agent is still at it after 2026-01-01T00:10:00Z")
	require.Equal(t, f.now.Add(health.Grace), f.agents.planAgainAt)

	f.agents.now = f.agents.planAgainAt
	assert.Equal(t, in("b1 b2 b3"), f.step())
}

func TestAFailedCheckHaltsUntilAFix(t *testing.T) {
	f := atV2(t, commitCheck+", maxInFlight: 2")
	f.run("a1", "well")
	f.ship("b1 b2")
	f.run("b2", "failed")
	plan := f.plan()
	assert.Empty(t, plan.Writes)
	assert.True(t, plan.Halted)
	assert.Equal(t, `target Repository b2: ConfigMap "b2" meets failedExpr`, plan.Failing[0].Message)

	f.edit(checked("v3", commitCheck+", maxInFlight: 2"))
	f.ship("a1")
	require.Equal(t, in("b2 b1"), f.step(), "the sick site gets the fix first")
	f.report(in("b2"), v1alpha1.ReasonDraft, v1alpha1.ConditionReady)
	assert.False(t, f.plan().Halted, "the health of what it still runs does not count against the fix")
}

func TestAChildIsInFlightUntilItIsHealthy(t *testing.T) {
	f := atV2(t, commitCheck+", maxInFlight: 1")
	f.run("a1", "well")
	f.publish(f.step()...)
	assert.Empty(t, f.step())
	f.run("b1", "well")
	assert.Equal(t, in("b2"), f.step())
}

func TestMaxFailures(t *testing.T) {
	for _, c := range []struct {
		limit, sick, want string
	}{{"null", "b1", ""}, {"1", "b1", "c1 c2"}, {"1", "b1 b2", ""}, {"1", "a1 b2", ""}, {"34%", "a1 b2", "c1 c2"}, {"33%", "a1 b2", ""}} {
		f := atV2(t, commitCheck+", maxFailures: "+c.limit)
		f.run("a1", "well")
		f.ship("b1 b2 b3")
		f.run(c.sick, "failed")
		assert.Equal(t, c.want == "", f.plan().Halted, "%+v", c)
		assert.Equal(t, in(c.want), f.step(), "%+v", c)
	}

	f := atV2(t, commitCheck+", maxFailures: 1, maxInFlight: 1")
	f.run("a1", "well")
	f.fail(f.step()...)
	assert.Equal(t, in("b2"), f.step(), "a child that the rollout goes on without frees its place")
}

func TestSoak(t *testing.T) {
	for _, c := range []struct {
		reason   string
		restarts bool
		// blip happens ten minutes into the soak, for one plan.
		blip func(*fleet)
	}{
		{"nothing happens", false, func(*fleet) {}},
		{"a watch is down", false, func(f *fleet) { f.agents.err = errors.New("down") }},
		{"Porch is down", false, func(f *fleet) { f.report(in("a1"), v1alpha1.ReasonError) }},
		{"a restart loses the order of commits", false, func(f *fleet) { f.agents.unordered = []string{"x"}; f.agentSays("a1", "x", "well") }},
		{"the canary fails", true, func(f *fleet) { f.run("a1", "failed") }},
		{"its object goes", true, func(f *fleet) { delete(f.agents.objects, "a1") }},
		{"it publishes again", true, func(f *fleet) { f.children["set-a1-app"].Status.Published.Name = "hotfix" }},
	} {
		f := atV2(t, commitCheck+", soak: 30m")
		f.now = f.now.Add(time.Hour)
		f.run("a1", "well")
		require.Empty(t, f.step(), c.reason)
		end := f.now.Add(30 * time.Minute)
		f.now = f.now.Add(10 * time.Minute)
		c.blip(f)
		require.Empty(t, f.step(), c.reason)
		f.agents.err = nil
		f.publish(in("a1")...)
		f.run("a1", "well")
		require.Empty(t, f.step(), c.reason)
		if c.restarts {
			end = f.now.Add(30 * time.Minute)
		}
		assert.Equal(t, end, f.set.Status.Rollout.Waves[0].SoakEndsAt.Time, c.reason)
		f.now = end.Add(-time.Second)
		require.Empty(t, f.step(), c.reason)
		f.now = end
		f.ship("b1 b2 b3")
		require.Empty(t, f.step(), c.reason)
		f.now = f.now.Add(30 * time.Minute)
		f.ship("c1 c2")
		assert.Zero(t, f.plan().Wave, "%s: the last wave does not soak", c.reason)
	}
}

func TestReadingsTellNewsFromHeartbeats(t *testing.T) {
	f := atV2(t, commitCheck)
	f.run("a1", "well")
	readings, kind := f.plan().Readings, schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	alters := func(name, state string) bool {
		f.run("a1", state)
		return readings.AlteredBy(kind, name, &unstructured.Unstructured{Object: f.agents.objects["a1"]})
	}
	assert.False(t, alters("a1", "still well"))
	assert.False(t, alters("unchecked", "failed"))
	assert.True(t, alters("a1", "failed"))
	assert.True(t, readings.AlteredBy(kind, "a1", nil))
}

func TestMistakesInARollout(t *testing.T) {
	const kind = "apiVersion: v1, kind: ConfigMap, "
	for fields, want := range map[string]string{
		"soak: 1d":                          "spec.rollout.soak",
		"soak: -5m":                         "spec.rollout.soak",
		"maxFailures: -1":                   "spec.rollout.maxFailures",
		"maxFailures: 101%":                 "spec.rollout.maxFailures",
		"checks: [{nameExpr: target.name}]": "spec.rollout.checks[0].kind: Required",
		"checks: [{" + kind + "}]":          "spec.rollout.checks[0].nameExpr: Required",
		"checks: [{" + kind + "nameExpr: object.metadata.name}]":             "undeclared reference to 'object'",
		"checks: [{" + kind + "nameExpr: target.name, failedExpr: '1 + 1'}]": "must return a bool, not int",
		"checks: [{" + kind + "nameExpr: target.name, namespace: A/b}]":      "spec.rollout.checks[0].namespace",
	} {
		assert.ErrorContains(t, fanout.Validate(newSet(t, checked("v1", fields))).ToAggregate(), want)
	}
}
