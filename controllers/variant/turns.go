package variant

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// maxTurns keeps Porch's controller from falling behind its own writes, when it repeats and undoes its work.
	maxTurns = 16
	// turnLength is how long one wait may keep others from starting.
	turnLength = 10 * time.Second
)

// turns does on v1alpha2 what the work queue's lanes do on v1alpha1: one variant works in a repository, and only so
// many at once. A lane cannot, because it is free again while its variant waits for Porch. The zero value is ready to use.
type turns struct {
	// wake, if set, asks for a pass of a variant whose turn has come.
	wake func(variant types.NamespacedName)

	mu    sync.Mutex
	taken []turn
	line  []turn
}

type turn struct {
	variant, repository types.NamespacedName
	ends                time.Time
}

// take reports whether a variant may start in a repository. If not, it joins the line.
func (t *turns) take(variant types.NamespacedName, repo string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	wanted := turn{variant, types.NamespacedName{Namespace: variant.Namespace, Name: repo}, now.Add(turnLength)}
	t.taken = slices.DeleteFunc(t.taken, func(other turn) bool { return other.variant == variant || !other.ends.After(now) })
	if !wanted.fits(t.taken) {
		if !slices.ContainsFunc(t.line, wanted.isOfSameVariant) {
			t.line = append(t.line, wanted)
		}
		return false
	}
	t.taken, t.line = append(t.taken, wanted), slices.DeleteFunc(t.line, wanted.isOfSameVariant)
	return true
}

// extend starts a variant's turn afresh, if it has one.
func (t *turns) extend(variant types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.IndexFunc(t.taken, turn{variant: variant}.isOfSameVariant); at >= 0 {
		t.taken[at].ends = time.Now().Add(turnLength)
	}
}

// end takes a variant out of its turn or the line, and wakes those that can start now.
func (t *turns) end(variant types.NamespacedName) {
	t.mu.Lock()
	before, ended := len(t.taken)+len(t.line), turn{variant: variant}
	t.taken, t.line = slices.DeleteFunc(t.taken, ended.isOfSameVariant), slices.DeleteFunc(t.line, ended.isOfSameVariant)
	taken, next := len(t.taken), slices.Clone(t.taken)
	for i := 0; i < len(t.line) && len(next) < maxTurns && before > taken+len(t.line); i++ {
		if t.line[i].fits(next) {
			next = append(next, t.line[i])
		}
	}
	t.mu.Unlock()
	for _, due := range next[taken:] {
		if t.wake != nil {
			t.wake(due.variant)
		}
	}
}

func (t turn) isOfSameVariant(other turn) bool { return t.variant == other.variant }

func (t turn) fits(taken []turn) bool {
	return len(taken) < maxTurns && !slices.ContainsFunc(taken, func(other turn) bool { return other.repository == t.repository })
}
