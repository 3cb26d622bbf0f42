package e2e

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/api/v1alpha2"
	"github.com/pkgvar/pkgvar/test/testenv"
)

var ourMetrics = regexp.MustCompile(`(?m)^pkgvar_.*$`)

// awaitMetric waits for a line of the controller's metrics that matches pattern as a whole.
func awaitMetric(s *Space, controller *testenv.Controller, pattern string) {
	s.Eventually(func(s *Space) {
		text, err := controller.Metrics()
		require.NoError(s, err)
		assert.True(s, regexp.MustCompile("(?m)^"+pattern+"$").MatchString(text), "no %s in %v", pattern, ourMetrics.FindAllString(text, -1))
	})
}

func TestMetricsAndLogs(t *testing.T) {
	s := env.Alone(t)
	controller := env.RunController(t)
	const content = "text-of-a-package"
	s.Begin(Files{siteFile: point("site", "required"), appFile: testenv.App(content, "s")})
	s.Source("east", data{"url": content})
	s.CreateVariant("sound-variant", injecting("east"))
	s.At("edge", "other").CreateVariant("broken-variant", Spec{AdoptionPolicy: "maybe"})
	s.Ready("sound-variant")
	s.Stalled("broken-variant", v1alpha1.ReasonValidationError)

	awaitMetric(s, controller, `pkgvar_variants\{state="ready"\} 1`)
	awaitMetric(s, controller, `pkgvar_variants\{state="stalled"\} 1`)
	awaitMetric(s, controller, `pkgvar_queue_depth 0`)
	awaitMetric(s, controller, `pkgvar_queue_wait_seconds_count [1-9]\d*`)
	awaitMetric(s, controller, `pkgvar_time_to_ready_seconds_count 1`)
	awaitMetric(s, controller, `pkgvar_porch_requests_total\{resource="packagerevisions",result="success",verb="create"\} 1`)
	set := &v1alpha2.PackageVariantSet{ObjectMeta: metav1.ObjectMeta{Name: "invalid"}}
	s.Create(set)
	awaitMetric(s, controller, `pkgvar_set_state\{set="invalid",set_namespace="`+s.Namespace+`",state="stalled"\} 1`)
	text, err := controller.Metrics()
	require.NoError(t, err)
	assert.NotContains(t, text, "sound-variant", "no label per variant")
	alerts, err := os.ReadFile("../../config/prometheus/alerts.yaml")
	require.NoError(t, err)
	alerted := regexp.MustCompile(`pkgvar_\w+`).FindAllString(string(alerts), -1)
	require.NotEmpty(t, alerted)
	for _, name := range alerted {
		assert.Regexp(t, "(?m)^"+name+"[{ ]", text, "a sample alert reads this metric")
	}

	require.NoError(t, s.Client.Delete(s.Context(), set))
	s.Eventually(func(s *Space) {
		text, err := controller.Metrics()
		require.NoError(s, err)
		assert.NotContains(s, text, `set="invalid"`)
	})
	remove(s, "broken-variant")
	awaitMetric(s, controller, `pkgvar_variants\{state="stalled"\} 0`)
	require.NoError(t, controller.Stop())
	assert.Contains(t, controller.Log(), "sound-variant")
	assert.NotContains(t, controller.Log(), content)
}
