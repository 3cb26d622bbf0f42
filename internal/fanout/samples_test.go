package fanout_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

func sampleChecks(t *testing.T, name string) []v1alpha2.Check {
	text, err := os.ReadFile("../../config/samples/checks/" + name)
	require.NoError(t, err)
	set, _, _ := strings.Cut(string(text), "\n---\n")
	return decode[v1alpha2.PackageVariantSet](t, set).Spec.Rollout.Checks
}

// The statuses have the fields, and the values, that each project's API reference gives.
func TestSampleChecks(t *testing.T) {
	flux := func(applied, attempted, ready, reason, rest string) string {
		return `{observedGeneration: 1, lastAppliedRevision: "main@sha1:` + applied + `", lastAttemptedRevision: "main@sha1:` + attempted + `",
			conditions: [{type: Ready, status: "` + ready + `", reason: ` + reason + `}], ` + rest + `}`
	}
	argo := func(revision, sync, health, operation string) string {
		return `{sync: {status: ` + sync + `, revision: "` + revision + `"}, health: {status: ` + health + `}, operationState: {` + operation + `}}`
	}
	configSync := func(synced, source, sync string) string {
		return `{observedGeneration: 1, lastSyncedCommit: "` + synced + `", source: {` + source + `}, rendering: {errorSummary: {}}, sync: {` + sync + `},
			conditions: [{type: Reconciling, status: "False"}, {type: Stalled, status: "False"}]}`
	}
	const errors = ", errors: [{code: '2009', errorMessage: refused}], errorSummary: {totalCount: 1, errorCountAfterTruncation: 1}"
	for sample, cases := range map[string][]struct{ reason, status, want string }{
		"flux.yaml": {
			{"just created", "{observedGeneration: -1}", awaiting},
			{"Ready before the change", flux("OLD", "OLD", "True", "ReconciliationSucceeded", ""), awaiting},
			{"failed before the change", flux("OLD", "OLD", "False", "HealthCheckFailed", ""), awaiting},
			{"applying it", flux("OLD", "NEW", "Unknown", "Progressing", "history: [{lastReconciledStatus: ReconciliationSucceeded}]"), awaiting},
			{"waiting for a dependency", flux("NEW", "NEW", "False", "DependencyNotReady", ""), awaiting},
			{"Ready", flux("NEW", "NEW", "True", "ReconciliationSucceeded", ""), healthy},
			{"at its next interval", flux("NEW", "NEW", "Unknown", "Progressing", "history: [{lastReconciledStatus: ReconciliationSucceeded}]"), healthy},
			{"trying again", flux("NEW", "NEW", "Unknown", "Progressing", "history: [{lastReconciledStatus: HealthCheckFailed, metadata: {revision: 'main@sha1:NEW'}}]"), unhealthy},
			{"applying a fix", flux("", "NEW", "Unknown", "Progressing", "history: [{lastReconciledStatus: HealthCheckFailed, metadata: {revision: 'main@sha1:OLD'}}]"), awaiting},
			{"at work, with no history", flux("NEW", "NEW", "Unknown", "Progressing", ""), awaiting},
			{"cannot build it", flux("OLD", "NEW", "False", "BuildFailed", ""), unhealthy},
			{"turned sick", flux("NEW", "NEW", "False", "HealthCheckFailed", ""), unhealthy},
		},
		"argocd.yaml": {
			{"just created", "{}", awaiting},
			{"Healthy before the change", argo("OLD", "Synced", "Healthy", "phase: Succeeded"), awaiting},
			{"has seen it", argo("NEW", "OutOfSync", "Healthy", "phase: Succeeded"), awaiting},
			{"Degraded before the change", argo("NEW", "OutOfSync", "Degraded", "phase: Failed, syncResult: {revision: 'OLD'}"), awaiting},
			{"running hooks", argo("NEW", "Synced", "Healthy", "phase: Running"), awaiting},
			{"Progressing", argo("NEW", "Synced", "Progressing", "phase: Succeeded"), awaiting},
			{"Healthy", argo("NEW", "Synced", "Healthy", "phase: Succeeded, syncResult: {revision: 'NEW'}"), healthy},
			{"Degraded", argo("NEW", "Synced", "Degraded", "phase: Succeeded"), unhealthy},
			{"cannot sync it", argo("NEW", "OutOfSync", "Healthy", "phase: Failed, syncResult: {revision: 'NEW'}"), unhealthy},
		},
		"config-sync.yaml": {
			{"just created", "{observedGeneration: 0}", awaiting},
			{"synced before the change", configSync("OLD", "commit: 'OLD'", "commit: 'OLD'"), awaiting},
			{"failed before the change", configSync("", "commit: 'NEW'", "commit: 'OLD'"+errors), awaiting},
			{"syncing it", configSync("OLD", "commit: 'NEW'", "commit: 'NEW'"), awaiting},
			{"synced", configSync("NEW", "commit: 'NEW', errorSummary: {}", "commit: 'NEW', errorSummary: {}"), healthy},
			{"cannot parse it", configSync("OLD", "commit: 'NEW'"+errors, "commit: 'OLD'"), unhealthy},
			{"cannot apply it", configSync("OLD", "commit: 'NEW'", "commit: 'NEW'"+errors), unhealthy},
			{"Stalled", `{conditions: [{type: Stalled, status: "True", reason: Deployment}]}`, unhealthy},
		},
	} {
		for _, c := range cases {
			t.Run(sample+"/"+c.reason, func(t *testing.T) {
				assert.Equal(t, c.want, judge(t, sampleChecks(t, sample), "{metadata: {generation: 1}, status: "+c.status+"}"))
			})
		}
	}
}
