package health_test

import (
	"fmt"
	"testing"
)

const argoKind = "Application.argoproj.io"

func argo(revision, sync, health, operation string) string {
	return fmt.Sprintf(`sync: {status: %s, revision: "%s"}, health: {status: %s}, operationState: {%s}`, sync, revision, health, operation)
}

func TestArgoCD(t *testing.T) {
	comparisonError := func(revision, since, message string) string {
		return argo(revision, "Unknown", "Healthy", "phase: Succeeded") +
			fmt.Sprintf(`, conditions: [{type: ComparisonError, lastTransitionTime: %s, message: "%s"}]`, since, message)
	}
	const badFiles, deployed = "Failed to load target state: kustomize build failed", ", history: [{revision: 'OLD'}, {revision: 'NEW'}]"
	expect(t, argoKind, []situation{
		{"has seen the commit, not applied it", argo("NEW", "OutOfSync", "Healthy", "phase: Succeeded"), "waiting: OutOfSync"},
		{"the sync failed", argo("NEW", "OutOfSync", "Degraded", "phase: Failed, message: refused, syncResult: {revision: 'NEW'}"), "failed: refused"},
		{"not yet reconciled", "", "waiting"},
		{"a hook is being ended", argo("NEW", "Synced", "Healthy", "phase: Terminating"), "waiting: Terminating"},
		{"cannot load the manifests", comparisonError("main", "AFTER", badFiles), "failed: kustomize build failed"},
		{"several sources", `sync: {status: Synced, revisions: [1.2.3, "OTHER", "NEW"]}, health: {status: Healthy}`, "healthy"},

		{"Healthy", argo("NEW", "Synced", "Healthy", "phase: Succeeded, syncResult: {revision: 'NEW'}"), "healthy"},
		{"Healthy before the change", argo("OLD", "Synced", "Healthy", "phase: Succeeded"), "waiting"},
		{"several sources before the change", `sync: {status: Synced, revisions: ["OTHER", "OLD"]}, health: {status: Healthy}`, "waiting"},
		{"Degraded before the change", argo("NEW", "OutOfSync", "Degraded", "phase: Failed, syncResult: {revision: 'OLD'}"), "waiting"},
		{"a sync that failed at once", argo("NEW", "OutOfSync", "Healthy", "phase: Error, startedAt: AFTER"), "failed"},
		{"one that did so before the change", argo("NEW", "OutOfSync", "Healthy", "phase: Error, startedAt: BEFORE"), "waiting"},
		{"a hook failed", argo("NEW", "Synced", "Healthy", "phase: Failed, syncResult: {revision: 'NEW'}"), "failed"},
		{"running hooks", argo("NEW", "Synced", "Healthy", "phase: Running"), "waiting"},
		{"trying a sync again", argo("NEW", "OutOfSync", "Healthy", "phase: Running, retryCount: 1"), "no news"},
		{"healing drift", argo("NEW", "OutOfSync", "Healthy", "phase: Running") + deployed, "no news"},
		{"Progressing", argo("NEW", "Synced", "Progressing", "phase: Succeeded"), "waiting: Progressing"},
		{"Degraded", argo("NEW", "Synced", "Degraded", "phase: Succeeded"), "failed"},
		{"Degraded, and drifting", argo("NEW", "OutOfSync", "Degraded", "phase: Succeeded") + deployed, "failed"},
		{"cannot load the manifests of a commit", comparisonError("NEW", "BEFORE", badFiles), "failed"},
		{"could not load them before the change", comparisonError("main", "BEFORE", badFiles), "waiting"},
		{"its repo server is down", comparisonError("main", "AFTER", "rpc error: code = Unavailable"), "no news"},
		{"its cluster is offline", comparisonError("NEW", "AFTER", "Failed to load live state: timeout"), "no news"},
	})
}
