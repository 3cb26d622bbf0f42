package variantset

import (
	"cmp"

	"github.com/pkgvar/pkgvar/internal/fanout"
	"github.com/pkgvar/pkgvar/internal/health"
)

// trails keeps the trail of each checked object from one plan to the next.
type trails struct {
	// used are those of the present plan, and unused those of earlier plans that it has not asked for yet.
	used, unused map[trailKey]*health.Trail
}

type trailKey struct {
	kind                     fanout.CheckedKind
	object, revision, commit string
}

// forgetUnused is called before each plan, and drops the trails that the last plan did not use.
// A plan that used none, as in an outage, drops nothing.
func (t *trails) forgetUnused() {
	if t.used == nil || len(t.used) > 0 {
		t.used, t.unused = map[trailKey]*health.Trail{}, t.used
	}
}

func (t *trails) get(key trailKey) *health.Trail {
	t.used[key] = cmp.Or(t.used[key], t.unused[key], &health.Trail{})
	return t.used[key]
}
