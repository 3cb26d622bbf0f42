package health_test

import (
	"fmt"
	"testing"
)

const rootSyncKind = "RootSync.configsync.gke.io"

func TestConfigSync(t *testing.T) {
	status := func(synced, source, sync, syncing string) string {
		return fmt.Sprintf(`lastSyncedCommit: "%s", source: {commit: %s}, rendering: {errorSummary: {}}, sync: {commit: %s},
			conditions: [{type: Stalled, status: "False"}, {type: Syncing, status: "%s"}]`, synced, source, sync, syncing)
	}
	failing := func(code string) string {
		return ", errors: [{code: '" + code + "', errorMessage: refused}], errorSummary: {totalCount: 1}"
	}
	web := func(fields string) string {
		return "| resourceStatuses: [{kind: Service, status: Current, sourceHash: bbbbbbb}, {kind: Deployment, name: web, " + fields + "}]"
	}
	synced, well := status("NEW", "NEW", "NEW", "False"), web("status: Current, sourceHash: bbbbbbb")
	for _, kind := range []string{rootSyncKind, "RepoSync.configsync.gke.io"} {
		expect(t, kind, []situation{
			{"cannot apply the commit", status("OLD", "NEW", "NEW"+failing("2009"), "False") + well, "failed: refused"},
			{"applied, and a Deployment is not up yet", synced + web("status: InProgress, sourceHash: bbbbbbb, reconcile: Pending"), `waiting: Deployment "web", which is InProgress`},
			{"applied, and a Deployment never comes up", synced + web("status: Failed, sourceHash: bbbbbbb"), `failed: Deployment "web"`},
			{"applied, and the wait for a Deployment ran out", synced + web("status: InProgress, sourceHash: bbbbbbb, reconcile: Timeout"), "failed"},

			{"just created", "", "waiting"},
			{"synced", synced + well, "healthy"},
			{"synced, with an object pruned", synced + web("status: NotFound, strategy: Delete"), "healthy"},
			{"synced before the change", status("OLD", "OLD", "OLD", "False") + well, "waiting"},
			{"failed before the change", status("", "NEW", "OLD"+failing("2009"), "False") + well, "waiting"},
			{"cannot parse it", status("OLD", "NEW"+failing("1021"), "OLD", "False"), "failed"},
			{"applying it", status("OLD", "NEW", "NEW", "True") + well, "no news"},
			{"applying it again", status("NEW", "NEW", "NEW", "True") + web("status: Unknown"), "no news"},
			{"git is down", status("NEW", "NEW"+failing("2004"), "NEW", "False") + well, "no news: refused"},
			{"no ResourceGroup", synced, "waiting: no ResourceGroup"},
			{"a Deployment that was well before the change", synced + web("status: Current, sourceHash: aaaaaaa"), "no news"},
			{"a Deployment that failed before the change", synced + web("status: Failed, sourceHash: aaaaaaa"), "no news"},
			{"a ResourceGroup of another generation", synced + well + ", observedGeneration: -1", "no news"},
			{"Stalled", `conditions: [{type: Stalled, status: "True", reason: Deployment}]`, "failed"},
		})
	}
}
