package health_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/internal/health"
)

func TestACommitThatNoRevisionShows(t *testing.T) {
	const siteKind, early, late = "Site.example.com", time.Minute, 11 * time.Minute
	site := func(at string) string { return `conditions: [{type: Ready, status: "True"}], commit: ` + at }
	fluxAt := func(at string, runs ...string) string {
		return fluxReady(at) + ", history: [" + strings.Join(runs, ",") + "]"
	}
	run := func(at, first, last string) string { return fluxRun(at, "ReconciliationSucceeded", first, last) }
	argoAt := func(at, reconciled, history string) string {
		return argo(at, "Synced", "Healthy", "") + ", reconciledAt: " + reconciled + ", history: [" + history + "]"
	}
	sources := func(ours, theirs string) string {
		return "sync: {status: Synced, revisions: [" + ours + ", " + theirs + "]}, health: {status: Healthy}"
	}
	rootSync := func(fetched string) string {
		return "lastSyncedCommit: PUSH, sync: {commit: PUSH, lastUpdate: LATE}, source: {commit: PUSH, lastUpdate: " + fetched + "} | resourceStatuses: []"
	}
	for _, c := range []struct {
		name, kind  string
		statuses    []string
		seenRunning bool
		elapsed     time.Duration
		want        string
	}{
		{"after the change's own", siteKind, []string{site("OLD"), site("NEW"), site("PUSH")}, false, early, "healthy"},
		{"in place of it, within the grace", siteKind, []string{site("OLD"), site("PUSH")}, false, early, "waiting"},
		{"in place of it, after the grace", siteKind, []string{site("OLD"), site("PUSH")}, false, late, "healthy"},
		{"from before the change", siteKind, []string{site("PUSH"), site("PUSH")}, false, late, "waiting"},
		{"back to one from before the change", siteKind, []string{site("OLD"), site("PUSH"), site("NEW"), site("PUSH")}, false, late, "waiting"},
		{"back to an earlier revision", siteKind, []string{site("NEW"), site("OLD")}, true, late, "waiting"},
		{"a restart after it was seen to run the change", siteKind, []string{site("PUSH")}, true, early, "healthy"},

		{"Flux's history has the change", fluxKind, []string{fluxAt("PUSH", run("PUSH", "AFTER", "AFTER"), run("NEW", "AFTER", "AFTER"))}, false, early, "healthy"},
		{"Flux took it up after the change", fluxKind, []string{fluxAt("PUSH", run("PUSH", "AFTER", "LATE"))}, false, late, "healthy"},
		{"Flux has not run since", fluxKind, []string{fluxAt("PUSH", run("PUSH", "AFTER", "AFTER"))}, false, late, "waiting"},
		{"Flux goes on applying an earlier one", fluxKind, []string{fluxAt("PUSH", run("PUSH", "BEFORE", "LATE"))}, false, late, "waiting"},
		{"Flux applies an earlier one with new values", fluxKind, []string{fluxAt("PUSH", run("PUSH", "AFTER", "LATE"), run("PUSH", "BEFORE", "BEFORE"))}, false, late, "waiting"},
		{"Flux fails at a later one", fluxKind, []string{fluxReady("NEW"), flux("NEW", "PUSH", "False", "BuildFailed")}, false, early, "failed"},

		{"Argo CD deployed the change", argoKind, []string{argoAt("PUSH", "AFTER", "{revision: NEW}")}, false, early, "healthy"},
		{"Argo CD deployed it after the change", argoKind, []string{argoAt("PUSH", "LATE", "{revision: PUSH, deployStartedAt: AFTER}")}, false, late, "healthy"},
		{"Argo CD is pinned to an earlier one", argoKind, []string{argoAt("PUSH", "LATE", "{revision: PUSH, deployStartedAt: BEFORE}")}, false, late, "waiting"},
		{"only another source has moved", argoKind, []string{sources("OLD", "PUSH"), sources("OLD", "OTHER")}, false, late, "waiting"},

		{"Config Sync fetched it after the change", rootSyncKind, []string{rootSync("AFTER")}, false, late, "healthy"},
		{"Config Sync applies an earlier one again", rootSyncKind, []string{rootSync("BEFORE")}, false, late, "waiting"},
	} {
		var trail health.Trail
		var got health.Verdict
		for _, status := range c.statuses {
			report := read(t, c.kind, status)
			followed, _ := trail.Follow(report, change, c.seenRunning, published.Add(c.elapsed))
			got = report.Judge(followed)
		}
		assert.Equal(t, c.want, stateNames[got.State], "%s: %s", c.name, got.Why)
	}
}

// An agent polls a branch on which pushes surround the change, and reports each commit a while after it has fetched it.
func TestAnAgentPassesOnlyWithTheChangeAndAlwaysInTheEnd(t *testing.T) {
	const changeAt, minutes = 30, 70
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		poll, lag := 1+random.IntN(5), random.IntN(5)
		heads := make([]int, minutes) // the minute at which the head of each minute was made
		for minute := 1; minute < minutes; minute++ {
			if heads[minute] = heads[minute-1]; minute == changeAt || minute < changeAt+5 && random.IntN(3) == 0 {
				heads[minute] = minute
			}
		}
		change := health.Change{Commits: []string{fmt.Sprintf("%040d", changeAt)}, Time: published}
		var trail health.Trail
		var passes bool
		for minute := changeAt; minute < minutes; minute++ {
			runs := heads[(minute-lag)/poll*poll]
			report := read(t, fluxKind, fluxReady(fmt.Sprintf("%040d", runs)))
			followed, _ := trail.Follow(report, change, false, published.Add(time.Duration(minute-changeAt)*time.Minute))
			passes = report.Judge(followed).State == health.Healthy
			require.False(t, passes && runs < changeAt, "seed %d, minute %d", seed, minute)
		}
		require.True(t, passes, "seed %d", seed)
	}
}
