package health_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/health"
)

const fluxKind = "Kustomization.kustomize.toolkit.fluxcd.io"

func flux(applied, attempted, ready, reason string) string {
	return fmt.Sprintf(`lastAppliedRevision: "main@sha1:%s", lastAttemptedRevision: "main@sha1:%s",
		conditions: [{type: Ready, status: "%s", reason: %s}, {type: Reconciling, status: "True"}]`, applied, attempted, ready, reason)
}

func fluxReady(at string) string { return flux(at, at, "True", "ReconciliationSucceeded") }

func fluxRun(at, status, first, last string) string {
	return fmt.Sprintf(`{metadata: {revision: "main@sha1:%s"}, lastReconciledStatus: %s, firstReconciled: %s, lastReconciled: %s}`, at, status, first, last)
}

func TestFlux(t *testing.T) {
	history := func(at, status string) string { return ", history: [" + fluxRun(at, status, "AFTER", "AFTER") + "]" }
	oci := func(origin, attempted, ready, reason string) string {
		return fmt.Sprintf(`lastAppliedRevision: "v1@sha256:1", lastAppliedOriginRevision: "main@sha1:%s", lastAttemptedRevision: "v1@sha256:%s",
			conditions: [{type: Ready, status: "%s", reason: %s}]`, origin, attempted, ready, reason)
	}
	expect(t, fluxKind, []situation{
		{"each interval, with no change", flux("NEW", "NEW", "Unknown", "Progressing"), "no news"},
		{"workloads do not come up", flux("OLD", "NEW", "False", "HealthCheckFailed"), "failed: HealthCheckFailed"},
		{"retry after BuildFailed", flux("OLD", "NEW", "Unknown", "Progressing") + history("OLD", "ReconciliationSucceeded"), "no news"},
		{"its source controller restarts", flux("NEW", "NEW", "False", "ArtifactFailed"), "no news: ArtifactFailed"},
		{"a newer commit arrives during a health check", flux("OLD", "NEW", "False", "HealthCheckCanceled"), "no news"},
		{"OCI source", oci("NEW", "1", "True", "ReconciliationSucceeded"), "healthy"},

		{"just created", "observedGeneration: -1", "waiting: no git commit"},
		{"Ready", fluxReady("NEW"), "healthy"},
		{"Ready before the change", fluxReady("OLD"), "waiting: aaaaaaaa"},
		{"at its interval before the change", flux("OLD", "OLD", "Unknown", "Progressing"), "waiting"},
		{"failed before the change", flux("OLD", "OLD", "False", "HealthCheckFailed"), "waiting: HealthCheckFailed"},
		{"Ready is written before the revision", flux("OLD", "NEW", "True", "ReconciliationSucceeded"), "no news"},
		{"Ready for another spec", fluxReady("NEW") + ", observedGeneration: -1", "no news"},
		{"cannot build it", flux("OLD", "NEW", "False", "BuildFailed"), "failed"},
		{"turned sick", flux("NEW", "NEW", "False", "HealthCheckFailed"), "failed"},
		{"retry after HealthCheckFailed", flux("OLD", "NEW", "Unknown", "Progressing") + history("NEW", "HealthCheckFailed"), "failed"},
		{"applying a fix", flux("", "NEW", "Unknown", "Progressing") + history("OLD", "HealthCheckFailed"), "no news"},
		{"waiting for a dependency", flux("NEW", "NEW", "False", "DependencyNotReady"), "no news"},
		{"Stalled", `conditions: [{type: Stalled, status: "True", reason: AccessDenied}]`, "failed: AccessDenied"},
		{"OCI source before the change", oci("OLD", "1", "True", "ReconciliationSucceeded"), "waiting"},
		{"OCI source at a later artifact", oci("NEW", "2", "Unknown", "Progressing"), "no news"},
		{"OCI source whose workloads do not come up", oci("OLD", "2", "False", "HealthCheckFailed") +
			`, history: [{metadata: {revision: "v1@sha256:2", originRevision: "main@sha1:NEW"}}]`, "failed"},
	})
}

func TestTheStatusesThatFluxWrote(t *testing.T) {
	text, err := os.ReadFile("testdata/flux.yaml")
	require.NoError(t, err)
	var releases []struct {
		Name, Commit string
		Time         time.Time
		Steps        []struct {
			Want   string
			Object map[string]any
		}
	}
	require.NoError(t, yaml.UnmarshalStrict(text, &releases))
	require.NotEmpty(t, releases)
	for _, release := range releases {
		var trail health.Trail
		for i, step := range release.Steps {
			report, err := health.Read(schema.ParseGroupKind(fluxKind), &unstructured.Unstructured{Object: step.Object}, nil)
			require.NoError(t, err)
			change, _ := trail.Follow(report, health.Change{Commits: []string{release.Commit}, Time: release.Time}, false, release.Time)
			got := report.Judge(change)
			assert.Equal(t, step.Want, stateNames[got.State], "%s, step %d: %s", release.Name, i, got.Why)
		}
	}
}
