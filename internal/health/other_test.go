package health_test

import "testing"

func TestAnotherKindNeedsEvidenceThatIsNewerThanTheChange(t *testing.T) {
	since := func(condition, at string) string {
		return `conditions: [{type: ` + condition + `, status: "True", lastTransitionTime: ` + at + `}]`
	}
	ready := since("Ready", "BEFORE")
	expect(t, "Site.example.com", []situation{
		{"no status", "", "waiting: healthyExpr"},
		{"the commit, and no condition", "commit: NEW", "waiting: healthyExpr"},
		{"Ready from before", ready, "waiting: healthyExpr"},
		{"Ready with no time", since("Ready", "null"), "waiting: healthyExpr"},
		{"Ready since the change", since("Ready", "AFTER"), "healthy"},
		{"Ready at the commit", ready + ", revision: 'main@sha1:NEW'", "healthy"},
		{"Ready again at the old commit", since("Ready", "AFTER") + ", revision: OLD", "waiting: aaaaaaaa"},
		{"Ready from before, with both commits", ready + ", wanted: NEW, running: OLD", "waiting: healthyExpr"},
		{"Ready since the change, with both commits", since("Ready", "AFTER") + ", running: NEW, previous: OLD", "healthy"},
		{"not Ready", `revision: NEW, conditions: [{type: Ready, status: "False"}]`, "waiting: InProgress"},
		{"Stalled since the change", since("Stalled", "AFTER"), "failed"},
		{"Stalled from before", since("Stalled", "BEFORE"), "waiting"},
		{"still Stalled at the commit", since("Stalled", "BEFORE") + ", revision: NEW", "failed"},
		{"Stalled at the old commit", since("Stalled", "AFTER") + ", revision: OLD", "waiting"},
	})
}
