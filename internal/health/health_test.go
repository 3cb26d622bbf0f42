package health_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/pkgvar/pkgvar/internal/health"
)

var (
	published = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	change    = health.Change{Commits: []string{commit("b")}, Earlier: []string{commit("a")}, Time: published}

	// words stand for commits and times. No revision shows PUSH and OTHER. LATE is after the grace.
	words = strings.NewReplacer("OLD", commit("a"), "NEW", commit("b"), "PUSH", commit("c"), "OTHER", commit("d"), "\t", "",
		"BEFORE", "'2026-01-01T11:59:00Z'", "AFTER", "'2026-01-01T12:01:00Z'", "LATE", "'2026-01-01T12:11:00Z'")

	stateNames = map[health.State]string{health.Waiting: "waiting", health.NoNews: "no news", health.Healthy: "healthy", health.Failed: "failed"}
)

func commit(digit string) string { return strings.Repeat(digit, 40) }

// object takes the inside of a status in YAML's flow style.
func object(t *testing.T, status string) *unstructured.Unstructured {
	encoded, err := yaml.YAMLToJSON([]byte(words.Replace("{status: {" + status + "}}")))
	require.NoError(t, err)
	var fields map[string]any
	require.NoError(t, json.Unmarshal(encoded, &fields))
	return &unstructured.Unstructured{Object: fields}
}

// read takes a status, and after "|" that of an inventory.
func read(t *testing.T, kind, statuses string) health.Report {
	status, ofInventory, hasInventory := strings.Cut(statuses, "|")
	var inventory *unstructured.Unstructured
	if hasInventory {
		inventory = object(t, ofInventory)
	}
	report, err := health.Read(schema.ParseGroupKind(kind), object(t, status), inventory)
	require.NoError(t, err)
	return report
}

// situation wants a state, which may be followed by a colon and a part of the cause.
type situation struct{ name, status, want string }

func expect(t *testing.T, kind string, situations []situation) {
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			got := read(t, kind, s.status).Judge(change)
			state, why, _ := strings.Cut(s.want, ": ")
			assert.Equal(t, state, stateNames[got.State], got.Why)
			assert.Contains(t, got.Why, why)
		})
	}
}

func TestAStatusOfTheWrongShapeIsAnError(t *testing.T) {
	for _, kind := range []string{fluxKind, argoKind, rootSyncKind} {
		_, err := health.Read(schema.ParseGroupKind(kind), object(t, "conditions: Ready"), nil)
		assert.Error(t, err, kind)
	}
}
