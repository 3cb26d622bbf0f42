package fanout

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
)

// HealthSource gives checks what they read.
type HealthSource interface {
	// Object returns a whole object, which is only read, or nil if there is none.
	Object(kind CheckedKind, name string) (*unstructured.Unstructured, error)
	// CommitsAfter returns the commits of a git repository's other packages that were published
	// after a revision, and those of which that is not known.
	CommitsAfter(downstream v1alpha1.Downstream, published *v1alpha1.PublishedRevision) (later, unordered []string, err error)
}

// Readings are the verdicts of a plan's checks. With them, a watch can tell the changes that call
// for a new plan from an agent's heartbeats. They are safe for concurrent use.
type Readings struct {
	byObject map[objectName][]reading
}

type objectName struct {
	kind schema.GroupVersionKind
	name string
}

type reading struct {
	verdict verdict
	judge   func(*unstructured.Unstructured) verdict
}

// AlteredBy reports whether a new state of an object, nil if it is gone, gets another verdict.
func (r *Readings) AlteredBy(kind schema.GroupVersionKind, name string, object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(r.byObject[objectName{kind, name}], func(old reading) bool { return old.judge(object) != old.verdict })
}

// examiner runs the checks of one plan.
type examiner struct {
	checks   []*check
	source   HealthSource
	readings *Readings
}

func newExaminer(checks []*check, source HealthSource) examiner {
	return examiner{checks, source, &Readings{map[objectName][]reading{}}}
}

// examine returns the worst verdict on what a child has published. A target that has been seen to run
// it does not go back, so commits of unknown order count for it: the order is lost in a restart.
func (e examiner) examine(m *member, seenRunning bool) (worst verdict) {
	if len(e.checks) == 0 {
		return verdict{}
	}
	published := publication{PublishedRevision: m.existing.Status.Published}
	if published.PublishedRevision == nil || e.source == nil {
		return verdict{unread, "its published revision is not known yet"}
	}
	later, unordered, err := e.source.CommitsAfter(*m.spec.Downstream, published.PublishedRevision)
	if err != nil {
		return verdict{unread, err.Error()}
	}
	if seenRunning {
		later = slices.Concat(later, unordered)
	}
	published.commits = slices.DeleteFunc(append([]string{published.Commit, published.BranchCommit}, later...), func(commit string) bool { return commit == "" })
	for _, c := range e.checks {
		if found := e.run(c, published, m.variables); found.outcome > worst.outcome {
			worst = verdict{found.outcome, fmt.Sprintf("target %s: %s", m.target, found.why)}
		}
	}
	return worst
}

func (e examiner) run(c *check, published publication, variables map[string]any) verdict {
	name, err := c.name.text(variables)
	if err != nil {
		return verdict{awaited, fmt.Sprintf("%s: %v", c.at.Child("nameExpr"), err)}
	}
	object, err := e.source.Object(c.kind, name)
	if err != nil {
		return verdict{unread, fmt.Sprintf("%s: %v", c.at, err)}
	}
	judge := func(object *unstructured.Unstructured) verdict { return c.judge(object, published, variables) }
	found, key := judge(object), objectName{c.kind.GroupVersionKind, name}
	e.readings.byObject[key] = append(e.readings.byObject[key], reading{found, judge})
	return verdict{found.outcome, fmt.Sprintf("%s %q %s", c.kind.Kind, name, found.why)}
}
