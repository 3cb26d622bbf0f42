package health

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// Grace is how long an agent may take to fetch a change. Until then, a commit that is new to it may be from just before.
const Grace = 10 * time.Minute

// whereabouts are the commits that a status names.
type whereabouts struct {
	now []string
	// history is the agent's own, oldest first.
	history []visit
	// lastRun is when the agent last looked at its source, or zero if it does not say.
	lastRun time.Time
}

type visit struct {
	commits []string
	began   time.Time
}

// order is where a commit lies relative to a change.
type order int

const (
	before order = iota
	// unsure is a commit that the agent took up after the change was published, without having shown the change.
	unsure
	after
)

// Trail follows one agent from commit to commit, to place those that no revision shows: a push, a deletion, or a
// publication from another namespace. An agent follows a branch, and a branch only goes forward.
// A Trail is for one change. Its zero value is ready, and it is safe for concurrent use.
type Trail struct {
	mu     sync.Mutex
	orders map[string]order
	// next is the order of a commit that the agent has not named yet.
	next order
}

// Follow notes where an agent is, and returns the change with the commits that are inferred to hold it. If another
// will count once the grace is over, due is that time. seenRunning says that the agent is known to have had the change.
func (t *Trail) Follow(report Report, change Change, seenRunning bool, now time.Time) (_ Change, due time.Time) {
	agent := report.whereabouts()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.orders == nil {
		t.begin(agent.history, change, seenRunning)
	}
	t.note(agent.now, change)
	t.next = max(t.next, unsure)

	// An agent that has stopped would not have fetched the change, however long the wait.
	if !agent.lastRun.IsZero() {
		now = agent.lastRun
	}
	graceEnds := change.Time.Add(Grace)
	for _, commit := range slices.Sorted(maps.Keys(t.orders)) {
		switch order := t.orders[commit]; {
		case order == before || slices.Contains(change.Commits, commit) || slices.Contains(change.Earlier, commit):
		case order == after || !change.Time.IsZero() && !now.Before(graceEnds):
			change.inferred = append(change.inferred, commit)
		case !change.Time.IsZero() && slices.Contains(agent.now, commit):
			due = graceEnds
		}
	}
	return change, due
}

// begin makes up for what happened before the first look, as while the controller was down.
func (t *Trail) begin(history []visit, change Change, seenRunning bool) {
	t.orders = map[string]order{}
	if seenRunning {
		t.next = after
		return
	}
	for _, past := range history {
		if change.precedes(past.began) {
			t.next = max(t.next, unsure)
		}
		t.note(past.commits, change)
	}
}

func (t *Trail) note(commits []string, change Change) {
	arrives := t.next != after && overlap(commits, change.Commits)
	if arrives {
		for commit := range t.orders {
			t.orders[commit] = before
		}
	}
	for _, commit := range commits {
		if _, known := t.orders[commit]; !known {
			t.orders[commit] = t.next
		}
	}
	if arrives {
		t.next = after
	}
}
