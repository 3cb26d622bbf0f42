package fanout

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/health"
)

// HealthSource gives checks what they read.
type HealthSource interface {
	// Object returns a whole object, which is only read, or nil if there is none.
	Object(kind CheckedKind, name string) (*unstructured.Unstructured, error)
	// OtherCommits returns the commits that published a git repository's other revisions.
	OtherCommits(downstream v1alpha1.Downstream, published *v1alpha1.PublishedRevision) (OtherCommits, error)
	// Trail returns the same trail for as long as an object is checked for the same revision.
	Trail(kind CheckedKind, name string, published *v1alpha1.PublishedRevision) *health.Trail
	// Now returns the time. It is called for as long as the plan's Readings are in use.
	Now() time.Time
	// PlanAgainAt asks for a plan at a time when a verdict may change with no event.
	PlanAgainAt(time.Time)
}

// OtherCommits are the commits of a git repository by their order relative to a revision.
type OtherCommits struct {
	Earlier, Later []string
	// Unordered are the latest of those packages whose order is not known.
	Unordered []string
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
	return slices.ContainsFunc(r.byObject[objectName{kind, name}], func(old reading) bool {
		found := old.judge(object)
		// Flux is no news at every interval, which leaves a pass or a failure as it is.
		stands := found.outcome == unread && (old.verdict.outcome == passed || old.verdict.outcome == failed)
		return found != old.verdict && !stands
	})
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
	others, err := e.source.OtherCommits(*m.spec.Downstream, published.PublishedRevision)
	if err != nil {
		return verdict{unread, err.Error()}
	}
	commits := append([]string{published.Commit, published.BranchCommit}, others.Later...)
	if seenRunning {
		commits = append(commits, others.Unordered...)
	}
	commits = slices.DeleteFunc(commits, func(commit string) bool { return commit == "" })
	published.change = health.Change{Commits: commits, Earlier: others.Earlier, Time: published.Time.Time}
	for _, c := range e.checks {
		if found := e.run(c, published, m.variables, seenRunning); found.outcome > worst.outcome {
			worst = verdict{found.outcome, fmt.Sprintf("target %s: %s", m.target, found.why)}
		}
	}
	return worst
}

// agentObjects are a check's object and its agent's inventory, in the order of check.kinds. A missing one is nil.
type agentObjects [2]*unstructured.Unstructured

func (e examiner) run(c *check, published publication, variables map[string]any, seenRunning bool) verdict {
	name, err := c.name.text(variables)
	if err != nil {
		return verdict{awaited, fmt.Sprintf("%s: %v", c.at.Child("nameExpr"), err)}
	}
	var objects agentObjects
	for i, kind := range c.kinds() {
		if objects[i], err = e.source.Object(kind, name); err != nil {
			return verdict{unread, fmt.Sprintf("%s: %v", c.at, err)}
		}
	}
	trail := e.source.Trail(c.kind, name, published.PublishedRevision)
	judge := func(objects agentObjects) (_ verdict, due time.Time) {
		if objects[0] == nil {
			return verdict{awaited, "does not exist"}, due
		}
		report, err := health.Read(c.kind.GroupKind(), objects[0], objects[1])
		if err != nil {
			return verdict{awaited, "cannot be read: " + err.Error()}, due
		}
		followed := published
		followed.change, due = trail.Follow(report, published.change, seenRunning, e.source.Now())
		found := c.judge(objects[0], report, followed, variables)
		if found.outcome == awaited && !due.IsZero() {
			found.why += "; a commit that no revision shows counts if the agent is still at it after " + due.UTC().Format(time.RFC3339)
		}
		return found, due
	}
	found, due := judge(objects)
	if due.After(e.source.Now()) {
		e.source.PlanAgainAt(due)
	}
	// Two changes may alter a verdict together that neither alters alone, so each is kept.
	var latest sync.Mutex
	for i, kind := range c.kinds() {
		key := objectName{kind.GroupVersionKind, name}
		e.readings.byObject[key] = append(e.readings.byObject[key], reading{found, func(object *unstructured.Unstructured) verdict {
			latest.Lock()
			defer latest.Unlock()
			objects[i] = object
			again, _ := judge(objects)
			return again
		}})
	}
	return verdict{found.outcome, fmt.Sprintf("%s %q %s", c.kind.Kind, name, found.why)}
}
