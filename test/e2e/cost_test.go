package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spent returns the controller's requests to Porch about the namespace during act.
func spent(s *Space, act func()) (byKind map[string]int, total int) {
	before := s.Requests()
	act()
	byKind = map[string]int{}
	for request, n := range s.Requests() {
		if n -= before[request]; n > 0 && !strings.HasPrefix(request, "watch") {
			byKind[request] = n
			total += n
		}
	}
	return byKind, total
}

func TestCostFollowsTheChange(t *testing.T) {
	s := env.Alone(t)
	controller := env.RunController(t)
	s.Begin(nil)
	var names []string
	requests, total := spent(s, func() {
		names = createFleet(s, "edge", 10)
		for _, name := range names {
			s.Ready(name)
		}
	})
	assert.LessOrEqual(t, total, 8*len(names), "to converge: %v", requests)
	if env.Double != nil {
		assert.Zero(t, env.Double.OverlappingWrites(s.Namespace, "edge"), "one writer per repository")
	}
	change := func(namespace string) {
		s.Change(names[0], moveTo(namespace))
		s.Ready(names[0])
	}

	requests, single := spent(s, func() { change("one") })
	assert.LessOrEqual(t, single, 6, "for one change: %v", requests)

	// A change afterwards shows that the controller has had time to react.
	requests, total = spent(s, func() {
		s.At("edge", "unrelated").Publish("v1", nil)
		change("two")
	})
	assert.LessOrEqual(t, total, single, "an unrelated revision costs nothing: %v", requests)

	require.NoError(t, controller.Stop())
	requests, _ = spent(s, func() {
		awaitMetric(s, env.RunController(t), `pkgvar_variants\{state="ready"\} 10`)
	})
	assert.NotContains(t, requests, "get packagerevisionresources", "a restart rereads no package")
	assert.Less(t, requests["get packagerevisions"], len(names))
}
